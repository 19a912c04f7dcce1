// A diff as the page holds it: the outline at once, and rows as they come into view.

import { call } from "../core/client";
import type { DiffOutline, Pair, Row, RowRange } from "../core/protocol";
import { Paged } from "../state/paged";
import { DRAWN_WHOLE } from "../widgets/VirtualList";

export interface Listing {
  pair: Pair;
  outline: DiffOutline;
  rows: Paged<Row>;
}

/** A row's index, or a run of rows that is folded. */
export type Item = number | RowRange;

export async function loadListing(pair: Pair): Promise<Listing> {
  const rows = new Paged(64, (start, end) => call("rows", { pair, start, end }));
  const [outline] = await Promise.all([call("outline", { pair }), rows.fetch(0)]);
  // What is drawn first comes with the outline, so that no empty rows flash by.
  const items = itemsOf(outline, new Set());
  const first = items.length <= DRAWN_WHOLE ? items : [outline.changes[0]?.start ?? 0];
  await Promise.all(first.filter((item) => typeof item === "number").map((row) => rows.fetch(row)));
  return { pair, outline, rows };
}

/** `unfolded` holds the starts of the folds that the user opened. */
export function itemsOf({ widths, folds }: DiffOutline, unfolded: ReadonlySet<number>): Item[] {
  const closed = new Map(folds.map((fold) => [fold.start, fold]));
  const items: Item[] = [];
  for (let row = 0; row < widths.length;) {
    const fold = unfolded.has(row) ? undefined : closed.get(row);
    items.push(fold ?? row);
    row = fold?.end ?? row + 1;
  }
  return items;
}
