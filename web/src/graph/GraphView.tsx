// The Graph tab.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { isChange } from "../code/lines";
import { call } from "../core/client";
import type { Folding, GraphBlock, Shown } from "../core/protocol";
import { SharedControls } from "../diff/Controls";
import { type Comparison, comparison } from "../state/comparison";
import { overlay } from "../state/notes";
import { currentFunction } from "../state/position";
import { useLoaded } from "../state/resource";
import { SIDES, selectedLines } from "../state/selection";
import { useShortcuts } from "../state/shortcuts";
import { solver } from "../state/solver";
import { param, setView } from "../state/view";
import { Empty, IconButton, Select } from "../widgets/controls";
import { count } from "../widgets/text";
import { Drawing } from "./Drawing";
import { Camera } from "./camera";
import { choice, foldAll, unfold } from "./folding";
import { type Box, type Graph, loadGraph, overlaps } from "./model";
import { graphOptions } from "./options";
import { saveAsSvg } from "./save";

/** A graph that fits only below this scale opens on its first change instead. */
const READABLE_SCALE = 0.7;
/** Below this scale, blocks show only their labels. */
const DETAILED_SCALE = 0.3;
/** A block counts as in view when this much of its top is. */
const VISIBLE_TOP = 40;
const ZOOM_STEP = 1.25;
const NOTE_COLUMNS = {
  cells: 14,
  live: 44,
  reaching: 44,
  dominators: 24,
  loops: 14,
  evolution: 44,
};

/** A solver that is being stepped works on the side before. */
function shownSide(): Shown {
  const chosen = [...SIDES, "both" as const].find((side) => side === param("shown"));
  return chosen ?? (param("move") ? "before" : "both");
}

export function GraphControls(): VNode {
  const show = (side: string) => setView({ shown: side });
  useShortcuts({ b: () => show(shownSide() === "before" ? "after" : "before") });
  const options = [
    ["both", "Both sides"],
    ["before", "Before"],
    ["after", "After"],
  ] as const;
  return (
    <>
      <Select label="Side" value={shownSide()} options={options} onChange={show} />
      <SharedControls />
    </>
  );
}

export function GraphView(): VNode | null {
  const [wanted, side, { folding, anchor }] = [comparison.value, shownSide(), choice.value];
  const noteColumns =
    (solver.value ? NOTE_COLUMNS.cells : 0) + (overlay.value ? NOTE_COLUMNS[overlay.value] : 0);
  const { value, error } = useLoaded(
    () =>
      wanted &&
      loadGraph(wanted.pair, side, graphOptions({ noteColumns }), folding).then((graph) => ({
        graph,
        folding,
        anchor,
        shown: wanted,
      })),
    [wanted, side, noteColumns, folding],
  );
  if (error) return <Empty>This graph cannot be drawn. {error}</Empty>;
  return value ? <Canvas {...value} /> : null;
}

/** The label of the block where the solver made its last move. */
function useSolversBlock({ pair }: Graph): string | null | undefined {
  const last = solver.value?.last;
  return useLoaded(async () => {
    if (last?.kind !== "cell") return last?.to;
    return (await call("instructions", { pair, ids: [last.definition] }))[0]?.block;
  }, [pair, last]).value;
}

/** The block that holds the solver's last move or, failing that, the selection. */
function useBlockOfInterest(graph: Graph): GraphBlock | undefined {
  const [solving, lines] = [useSolversBlock(graph), selectedLines.value];
  if (solving) return graph.blocks.find(({ before }) => before?.label === solving);
  if (lines?.pair !== graph.pair) return undefined;
  return graph.blocks.find((block) =>
    SIDES.some((side) => {
      const offset = (lines[side][0] ?? -1) - (block[side]?.firstLine ?? 0);
      return offset >= 0 && offset < (block[side]?.lineCount ?? 0);
    }),
  );
}

interface CanvasProps {
  graph: Graph;
  shown: Comparison;
  folding: Folding;
  anchor?: number;
}

function Canvas({ graph, shown, folding, anchor }: CanvasProps): VNode {
  const element = useRef<HTMLDivElement>(null);
  const camera = useMemo(() => new Camera(), []);
  const changed = graph.blocks.filter(({ change }) => isChange(change));
  const visited = useRef(-1);
  const whole = { x: 0, y: 0, width: graph.width, height: graph.height };
  const interest = useBlockOfInterest(graph);

  useLayoutEffect(() => camera.attach(element.current!), []);
  useLayoutEffect(() => {
    const start = interest ?? changed[0] ?? graph.blocks[0];
    const fitsAcross = camera.scaleToFit({ ...whole, height: 1 });
    visited.current = -1;
    if (!start || camera.scaleToFit(whole) >= READABLE_SCALE) camera.show(whole);
    else if (fitsAcross < READABLE_SCALE) camera.show(start, READABLE_SCALE);
    else camera.show({ ...start, x: 0, width: graph.width }, Math.min(fitsAcross, 0.9));
  }, [shown.subject, graph.options.noteColumns, folding.unchanged]);
  // What is folded or unfolded stays where it was on the screen.
  const drawn = useRef(graph);
  useLayoutEffect(() => {
    const [old, now] = [drawn.current, graph].map(({ blocks }) => blocks[anchor ?? -1]);
    const { scale } = camera.pose.peek();
    if (old && now) camera.pan((old.x - now.x) * scale, (old.y - now.y) * scale);
    drawn.current = graph;
  }, [graph]);
  const interestIndex = interest ? graph.blocks.indexOf(interest) : -1;
  useLayoutEffect(() => {
    const fold = graph.foldOf.get(interestIndex);
    const top = interest && { ...interest, y: interest.y + VISIBLE_TOP, height: 0 };
    if (top && !overlaps(top, camera.region)) camera.show(interest, camera.pose.peek().scale);
    if (fold) unfold(fold, interestIndex);
  }, [interestIndex, shown]);

  function goToChange(direction: 1 | -1): void {
    if (changed.length === 0) return;
    visited.current = (Math.max(visited.current + direction, -1) + changed.length) % changed.length;
    camera.show(changed[visited.current]!, Math.max(camera.pose.peek().scale, READABLE_SCALE));
  }

  const [zoomIn, zoomOut] = [() => camera.zoom(ZOOM_STEP), () => camera.zoom(1 / ZOOM_STEP)];
  const isFolded = graph.folds.length > 0;
  const toggleFolds = () => foldAll(!isFolded);
  const fit = () => camera.show(whole);
  const [n, p] = [() => goToChange(1), () => goToChange(-1)];
  useShortcuts({ "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": fit, n, p, z: toggleFolds });

  const name = currentFunction.value?.summary.name ?? "graph";
  const label = `Control-flow graph of ${name}: ${count(graph.blocks.length, "block")}, ${changed.length} changed`;
  return (
    <div class="graph">
      <div ref={element} class="canvas" role="img" aria-label={label} tabIndex={0}>
        <Scene {...{ graph, camera }} />
      </div>
      <div class="graph-tools">
        <IconButton label="Zoom in" onClick={zoomIn}>
          +
        </IconButton>
        <IconButton label="Zoom out" onClick={zoomOut}>
          −
        </IconButton>
        {(isFolded || !folding.unchanged || folding.opened.length > 0) &&
          graph.blocks.length > 1 && (
            <button class="button quiet" onClick={toggleFolds}>
              {isFolded ? "Unfold all" : "Fold unchanged"}
            </button>
          )}
        <button class="button quiet" onClick={fit}>
          Fit
        </button>
        <button class="button quiet" onClick={() => void saveAsSvg(graph, name)}>
          Save SVG
        </button>
      </div>
    </div>
  );
}

/** Grows a region to a coarse grid, so that most moves of the camera draw nothing anew. */
function onGrid({ x, y, width, height }: Box): Box {
  const cell = 2 ** Math.ceil(Math.log2(Math.max(width, height, 1) / 4));
  const [left, top] = [Math.floor(x / cell) * cell, Math.floor(y / cell) * cell];
  const span = (length: number) => (Math.ceil(length / cell) + 1) * cell;
  return { x: left, y: top, width: span(width), height: span(height) };
}

function Scene({ graph, camera }: { graph: Graph; camera: Camera }): VNode {
  const { x, y, scale } = camera.pose.value;
  const region = onGrid(camera.region);
  const detailed = scale >= DETAILED_SCALE;
  const drawing = useMemo(
    () => <Drawing {...{ graph, region, detailed }} />,
    [graph, detailed, region.x, region.y, region.width, region.height],
  );
  return (
    <svg>
      <g transform={`translate(${x} ${y}) scale(${scale})`}>{drawing}</g>
    </svg>
  );
}
