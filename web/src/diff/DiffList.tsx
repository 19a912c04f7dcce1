import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { wrappedHeight } from "../code/font";
import { VirtualList } from "../widgets/VirtualList";
import { classes, count } from "../widgets/text";
import { DiffRow } from "./DiffRow";
import { type Item, type Listing, itemsOf } from "./listing";

const GUTTER_WIDTH = 64;
const FOLD_HEIGHT = 24;

/** A row to unfold and bring into view. Each new object does so once. */
export interface Target {
  row: number;
  always?: boolean;
  /** Marks the row, after a jump that would otherwise be hard to follow. */
  marked?: boolean;
}

interface Props {
  listing: Listing;
  live: boolean;
  target?: Target;
  onTarget: (target: Target) => void;
  onKeyDown?: (event: KeyboardEvent) => void;
}

export function DiffList({ listing, live, target, onTarget, onKeyDown }: Props): VNode {
  const { outline, pair } = listing;
  const unfolded = useMemo(() => new Set<number>(), [listing]);
  const [, redraw] = useState({});
  const holding =
    target && outline.folds.find(({ start, end }) => start <= target.row && target.row < end);
  if (holding && !target.always) unfolded.add(holding.start);
  const items = useMemo(() => itemsOf(outline, unfolded), [outline, unfolded.size]);
  const reveal = useMemo(
    () => target && { index: Math.max(0, items.indexOf(target.row)), always: target.always },
    [target],
  );

  function estimate(item: Item, width: number): number {
    if (typeof item !== "number") return FOLD_HEIGHT;
    const room = (pair.options.unified ? width : width / 2) - GUTTER_WIDTH;
    return wrappedHeight(outline.widths[item] ?? 0, room);
  }

  const goToRow = useMemo(() => (row: number) => onTarget({ row, marked: true }), [onTarget]);

  function draw(item: Item, height: number): VNode {
    if (typeof item === "number") {
      const current = Boolean(target?.marked) && item === target?.row;
      return <DiffRow key={item} index={item} {...{ listing, live, current, height, goToRow }} />;
    }
    const unfold = () => redraw(new Set(unfolded.add(item.start)));
    return (
      <button key={`fold ${item.start}`} class="fold" onClick={unfold}>
        ⋯ {count(item.end - item.start, "unchanged line")}
      </button>
    );
  }

  return (
    <VirtualList
      class={classes("listing", !pair.options.unified && "split")}
      label="Diff"
      draw={(item, _, height) => draw(item, height)}
      {...{ items, estimate, reveal, onKeyDown }}
    />
  );
}
