import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FunctionSummary } from "../core/protocol";
import { bothNames, nameOf } from "../state/names";
import { functionIndex, goToFunction } from "../state/position";
import { Mark, type MarkKind } from "../widgets/Mark";
import { VirtualList } from "../widgets/VirtualList";

export const ITEM_HEIGHT = 24;
/** A list up to this long needs no filter. */
export const SHORT_LIST = 16;

export function markOfFunction({
  extent,
  failed,
  changed,
  refused,
  steps,
}: FunctionSummary): MarkKind {
  if (extent === "listed") return "listed";
  if (failed) return "failed";
  if (changed) return "changed";
  return refused || steps === 0 ? "notRun" : "unchanged";
}

function matches({ name, readable }: FunctionSummary, filter: string): boolean {
  return [name, readable?.full].some((each) => each?.toLowerCase().includes(filter.toLowerCase()));
}

/** A function's index, or the row that folds those of libraries. */
type Item = number | "libraries";

export function Functions({ functions }: { functions: FunctionSummary[] }): VNode {
  const [filter, setFilter] = useState("");
  const [unfolded, setUnfolded] = useState(false);
  const current = functionIndex.value;
  const [own, foreign] = useMemo(() => {
    const found = [...functions.keys()].filter((index) => matches(functions[index]!, filter));
    const of = (library: boolean) => found.filter((index) => functions[index]!.library === library);
    return [of(false), of(true)];
  }, [functions, filter]);
  const isOpen = unfolded || filter !== "" || own.length === 0;
  const items = useMemo((): Item[] => {
    const shown = isOpen ? foreign : foreign.filter((index) => index === current);
    return foreign.length > 0 ? [...own, "libraries", ...shown] : own;
  }, [own, foreign, isOpen, current]);
  const reveal = useMemo(() => ({ index: items.indexOf(current) }), [current, filter]);

  function draw(item: Item): VNode {
    if (item === "libraries") {
      return (
        <button
          key={item}
          class="item folded"
          aria-expanded={isOpen}
          onClick={() => setUnfolded(!isOpen)}
        >
          {isOpen ? "▾" : "▸"} {foreign.length.toLocaleString("en")} from system libraries
        </button>
      );
    }
    const summary = functions[item]!;
    return (
      <button
        key={item}
        class="item"
        title={summary.readable ? bothNames(summary.readable) : summary.name}
        aria-current={item === current}
        onClick={() => goToFunction(item)}
      >
        <Mark kind={markOfFunction(summary)} />
        <span class="item-name">{nameOf(summary)}</span>
      </button>
    );
  }

  return (
    <section class="functions">
      <h2>
        Functions <span class="soft">{functions.length}</span>
      </h2>
      {(functions.length > SHORT_LIST || filter) && (
        <input
          class="field"
          type="search"
          aria-label="Filter functions"
          placeholder="Filter"
          value={filter}
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
      )}
      <VirtualList
        class="items"
        label="Functions"
        estimate={() => ITEM_HEIGHT}
        {...{ items, draw, reveal }}
      />
    </section>
  );
}
