import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Tokens } from "../code/Code";
import { lineEvents } from "../code/events";
import { LINE_HEIGHT } from "../code/font";
import { call } from "../core/client";
import type { Assembly, AssemblyRow, Place } from "../core/protocol";
import type { Comparison } from "../state/comparison";
import { Paged } from "../state/paged";
import { type OpenFunction, goToStep } from "../state/position";
import { useLoaded } from "../state/resource";
import { placeField, select, selectedLines } from "../state/selection";
import { onArrows } from "../state/shortcuts";
import { numberParam, setView } from "../state/view";
import { VirtualList } from "../widgets/VirtualList";
import { classes, count } from "../widgets/text";
import { bandOf } from "./rows";

const INFERRED =
  "passlens adds no -g, which can change the code. So each instruction has the line of the machine instruction that it matches.";

interface Props {
  open: OpenFunction;
  shown: Comparison;
  assembly: Assembly;
}

function showSourceOf({ sources: [line] }: AssemblyRow): void {
  setView({ line: line === undefined ? undefined : String(line) }, "replace");
}

export function AssemblyPane({ open, shown: { pair }, assembly }: Props): VNode {
  const { compact } = pair.options;
  const items = useMemo(
    () => assembly.rows.filter(({ kind }) => !compact || kind !== "directive"),
    [assembly, compact],
  );
  const views = useMemo(
    () =>
      new Paged(128, async (start, end) => {
        const lines = items.slice(start, end).map(({ line }) => line);
        const found = await call("lines", { pair, side: "after", lines });
        return lines.map((line) => found.find((view) => view.line === line));
      }),
    [items, pair],
  );
  const source = numberParam("line");
  const isTied = ({ sources }: AssemblyRow) => source !== undefined && sources.includes(source);
  const chosen = selectedLines.value?.after[0];
  const cursor = items.findIndex(({ line }) => line === chosen);
  const first = cursor >= 0 ? cursor : items.findIndex(isTied);
  const reveal = useMemo(() => ({ index: Math.max(0, first) }), [first, open.summary.name]);

  const onKeyDown = onArrows((direction) => {
    const row = items[cursor >= 0 ? cursor + direction : Math.max(0, first)];
    if (!row) return;
    select({ side: "after", line: row.line });
    showSourceOf(row);
  });

  function draw(row: AssemblyRow, index: number): VNode {
    const view = views.at(index);
    if (!view) return <div key={row.line} class="line" />;
    const { onClick, ...hovering } = lineEvents(view);
    const [line] = row.sources;
    const place: Place = { step: assembly.step, side: "after", line: row.line };
    return (
      <div
        key={row.line}
        class={classes(
          "line",
          line !== undefined && bandOf(line),
          isTied(row) && "tied",
          index === cursor && "selected",
        )}
        onClick={(event) => (onClick(event), showSourceOf(row))}
        {...hovering}
      >
        <span class="number" data-number={line} />
        <code class="text">
          <Tokens line={view} />
        </code>
        {index === cursor && row.kind === "instruction" ? (
          <Maker {...{ open, place }} />
        ) : (
          row.elsewhere && <span class="aside" data-text={row.elsewhere} />
        )}
      </div>
    );
  }

  const instructions = items.filter(({ kind }) => kind === "instruction").length;
  const tied = items.filter(isTied).length;
  return (
    <div class="diff">
      <div class="diff-titles">
        <span>
          <span role="status">
            {count(instructions, "instruction")}
            {source && `, ${tied || "none"} from line ${source}`}
          </span>
          {assembly.inferred && <span title={INFERRED}>lines inferred</span>}
        </span>
      </div>
      <VirtualList
        class={classes("listing assembly", compact && "aligned")}
        label="Assembly"
        estimate={() => LINE_HEIGHT}
        {...{ items, draw, reveal, onKeyDown }}
      />
    </div>
  );
}

/** Leads to the last pass that gave the instruction its opcode, or to the printer if none did. */
function Maker({ open, place }: { open: OpenFunction; place: Place }): VNode | null {
  const { value: made } = useLoaded(async (): Promise<Place> => {
    const { events } = await call("lineage", { of: open.of, place });
    const event = events.findLast(
      ({ step, kind }) => step < place.step && (kind === "made" || kind === "lowered"),
    );
    return event ? { step: event.step, side: "after", line: event.after[0]!.line } : place;
  }, [open, place.line]);
  if (!made) return null;
  const go = (event: MouseEvent) => {
    event.stopPropagation();
    goToStep(made.step, placeField(made));
  };
  return (
    <button
      class="link maker"
      title="Inferred from the dumps. It opens the pass, with the whole lineage."
      onClick={go}
    >
      made by {open.steps[made.step]?.pass.id} →
    </button>
  );
}
