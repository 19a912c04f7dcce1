import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { FunctionSummary } from "../core/protocol";
import { functionIndex, goToFunction } from "../state/position";
import { Mark, type MarkKind } from "../widgets/Mark";
import { VirtualList } from "../widgets/VirtualList";

export const ITEM_HEIGHT = 24;
/** A list up to this long needs no filter. */
export const SHORT_LIST = 16;

export function markOfFunction({ failed, changed, refused, steps }: FunctionSummary): MarkKind {
  if (failed) return "failed";
  if (changed) return "changed";
  return refused || steps === 0 ? "notRun" : "unchanged";
}

export function Functions({ functions }: { functions: FunctionSummary[] }): VNode {
  const [filter, setFilter] = useState("");
  const current = functionIndex.value;
  const items = useMemo(
    () =>
      [...functions.keys()].filter((index) =>
        functions[index]!.name.toLowerCase().includes(filter.toLowerCase()),
      ),
    [functions, filter],
  );
  const reveal = useMemo(() => ({ index: items.indexOf(current) }), [current, filter]);

  function draw(index: number): VNode {
    const { name } = functions[index]!;
    return (
      <button
        key={index}
        class="item"
        title={name}
        aria-current={index === current}
        onClick={() => goToFunction(index)}
      >
        <Mark kind={markOfFunction(functions[index]!)} />
        <span class="item-name">{name}</span>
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
