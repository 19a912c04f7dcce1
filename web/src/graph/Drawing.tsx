import type { VNode } from "preact";
import { isChange } from "../code/lines";
import type { GraphEdge, GraphLoop } from "../core/protocol";
import { overlay } from "../state/notes";
import { verdicts } from "../state/reasons";
import { edgeKey, solver } from "../state/solver";
import { glyphOf } from "../widgets/Mark";
import { classes } from "../widgets/text";
import { Block } from "./Block";
import { Fold } from "./Fold";
import { foldLoop } from "./folding";
import { type Box, type Graph, factsOf, overlaps } from "./model";

const CORNER_RADIUS = 7;

type Point = [number, number];

interface Props {
  graph: Graph;
  /** What lies outside is left out. */
  region: Box;
  detailed: boolean;
}

export function Drawing({ graph, region, detailed }: Props): VNode {
  return (
    <g class="drawing">
      {graph.loops.map(
        (loop, key) => overlaps(loop, region) && <Loop key={key} {...{ graph, loop }} />,
      )}
      {graph.edges.map(
        (edge, key) =>
          overlaps(boundsOf(edge.points), region) && (
            <Edge key={key} {...{ graph, edge, detailed }} />
          ),
      )}
      {graph.blocks.map(
        (block, index) =>
          overlaps(block, region) &&
          !graph.foldOf.has(index) && <Block key={index} {...{ graph, index, detailed }} />,
      )}
      {graph.folds.map(
        (fold) => overlaps(graph.blocks[fold.blocks[0]!]!, region) && <Fold {...{ graph, fold }} />,
      )}
      {overlay.value === "dominators" && <DominatorTree {...{ graph, region }} />}
    </g>
  );
}

function boundsOf(points: Point[]): Box {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

function roundedPath(points: Point[]): string {
  const near = ([x, y]: Point, [toX, toY]: Point): string => {
    const length = Math.hypot(toX - x, toY - y) || 1;
    const share = Math.min(CORNER_RADIUS / length, 0.5);
    return `${x + (toX - x) * share},${y + (toY - y) * share}`;
  };
  const commands = points.map((point, index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous || !next) return `${previous ? "L" : "M"}${point.join()}`;
    return `L${near(point, previous)}Q${point.join()} ${near(point, next)}`;
  });
  return commands.join("");
}

function Edge(props: { graph: Graph; edge: GraphEdge; detailed: boolean }): VNode | null {
  const { graph, edge, detailed } = props;
  const facts = factsOf(edge, graph.shown);
  const tip = edge.points.at(-1);
  if (!facts || !tip) return null;
  const [from, to] = [graph.blocks[edge.from]?.before?.label, graph.blocks[edge.to]?.before?.label];
  const key = edge.before && from && to && edgeKey(from, to);
  const last = solver.value?.last;
  const marks = classes(
    edge.back && "back",
    isChange(edge.change) && edge.change,
    key && solver.value?.edges.has(key) === false && "unreached",
    last?.kind === "edge" && edgeKey(last.from, last.to) === key && "newest",
  );
  return (
    <g class={`edge ${marks}`}>
      <path class="shaft" d={roundedPath(edge.points)} />
      <path class="tip" d={`M${tip.join()}l-4.5,-8h9z`} />
      {(edge.change === "added" || edge.change === "removed") && (
        <text class="edge-sign" x={tip[0] - 7} y={tip[1] - 8}>
          {edge.change === "added" ? "+" : "−"}
        </text>
      )}
      {detailed && facts.label && (
        <text x={edge.labelAt[0]} y={edge.labelAt[1]}>
          {facts.label}
        </text>
      )}
    </g>
  );
}

function Loop({ graph, loop }: { graph: Graph; loop: GraphLoop }): VNode | null {
  const { x, y, width, height, change } = loop;
  if (change === { before: "added", after: "removed", both: "" }[graph.shown]) return null;
  const header = graph.blocks[loop.header];
  const verdict = verdicts.value.get(header?.before?.label ?? header?.after?.label ?? "");
  return (
    <g class={classes("loop", verdict?.outcome)}>
      <rect {...{ x, y, width, height }} rx={9} />
      <text x={x + 9} y={y + graph.options.lineHeight / 2 + 2}>
        {verdict ? `${glyphOf(verdict.outcome)} ${verdict.label}` : "loop"}
        {isChange(change) && `, ${change}`}
        {verdict && <title>{verdict.message.replaceAll("`", "")}</title>}
      </text>
      <g
        class="fold-loop"
        transform={`translate(${x + width - 24} ${y})`}
        onClick={() => foldLoop(loop.header)}
      >
        <title>Fold this loop</title>
        <path d="M0,0h24v20h-24z" />
        <path d="M7,7h10l-5,7z" />
      </g>
    </g>
  );
}

/** An arc to each block from its immediate dominator. */
function DominatorTree({ graph, region }: Omit<Props, "detailed">): VNode {
  const arcs = graph.blocks.map((block) => {
    const above = graph.blocks[factsOf(block, graph.shown)?.dominator ?? -1];
    if (!above || (above.x === block.x && above.y === block.y)) return null;
    if (!(overlaps(block, region) || overlaps(above, region))) return null;
    const [fromY, toY] = [above.y + above.height - 8, block.y + 12];
    const bend = Math.min(above.x, block.x) - 20 - Math.min(40, Math.abs(toY - fromY) / 8);
    return (
      <g class="dominance">
        <path d={`M${above.x},${fromY}C${bend},${fromY} ${bend},${toY} ${block.x},${toY}`} />
        <circle cx={block.x} cy={toY} r={3.5} />
      </g>
    );
  });
  return <>{arcs}</>;
}
