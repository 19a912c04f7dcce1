// The Diff tab.

import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../core/client";
import type { Counts, Pair } from "../core/protocol";
import { type Comparison, comparison, isOneSnapshot } from "../state/comparison";
import { useLoaded } from "../state/resource";
import { SIDES, select, selectedLines } from "../state/selection";
import { onArrows, useShortcuts } from "../state/shortcuts";
import { Empty } from "../widgets/controls";
import { count } from "../widgets/text";
import { DiffList, type Target } from "./DiffList";
import { type Listing, loadListing } from "./listing";

export function DiffView(): VNode | null {
  const wanted = comparison.value;
  const { value, error } = useLoaded(
    () => wanted && loadListing(wanted.pair).then((listing) => ({ listing, shown: wanted })),
    [wanted],
  );
  if (error) return <Empty>This diff cannot be shown. {error}</Empty>;
  return value ? <LoadedDiff {...value} /> : null;
}

async function rowOfSelection(pair: Pair): Promise<number | undefined> {
  const lines = selectedLines.peek();
  const side = lines?.pair === pair && SIDES.find((side) => lines[side].length > 0);
  if (!side) return undefined;
  return (
    await call("find", { pair, selection: { kind: "line", side, line: lines[side][0]! } })
  )[0];
}

function LoadedDiff({ listing, shown }: { listing: Listing; shown: Comparison }): VNode {
  const { changes, counts, widths } = listing.outline;
  const [target, setTarget] = useState<Target>();
  /** The row that the keys go on from. */
  const cursor = useRef(-1);
  const goTo = (next: Target) => {
    cursor.current = next.row;
    setTarget(next);
  };

  useLayoutEffect(() => {
    cursor.current = -1;
    setTarget({ row: changes[0]?.start ?? 0, always: true });
  }, [shown.subject]);

  useLoaded(async () => {
    const row = await rowOfSelection(listing.pair);

    if (row !== undefined && row !== cursor.current) goTo({ row });
  }, [selectedLines.value, listing]);

  function goToChange(direction: 1 | -1): void {
    const next =
      direction > 0
        ? (changes.find(({ start }) => start > cursor.current) ?? changes[0])
        : (changes.findLast(({ start }) => start < cursor.current) ?? changes.at(-1));
    if (next) void selectRow(next.start, true);
  }

  async function selectRow(index: number, marked = false): Promise<void> {
    goTo({ row: index, marked });
    const row = await listing.rows.fetch(index);
    const line = row?.before ?? row?.after;
    if (line) select(line);
  }

  const onKeyDown = onArrows((direction) => {
    void selectRow(Math.max(0, Math.min(cursor.current + direction, widths.length - 1)));
  });

  useShortcuts({ n: () => goToChange(1), p: () => goToChange(-1) });

  const single = isOneSnapshot(listing.pair);
  const { before, after } = shown;
  return (
    <div class="diff">
      <div class="diff-titles">
        {!listing.pair.options.unified && <span>{before.title}</span>}
        <span>
          <span class="diff-title">
            {listing.pair.options.unified && !single && `${before.title} → `}
            {after.title}
          </span>
          {shown.idle ? <span class="tally">{shown.idle}</span> : <Tally counts={counts} />}
        </span>
      </div>
      <DiffList live onTarget={setTarget} {...{ listing, target, onKeyDown }} />
    </div>
  );
}

function Tally({ counts }: { counts: Counts }): VNode {
  const { added, removed, changed, moved, hidden, renumbered } = counts;
  const parts = [
    added > 0 && <span class="good">{added} added</span>,
    removed > 0 && <span class="bad">{removed} removed</span>,
    changed > 0 && <span>{changed} changed</span>,
    moved > 0 && <span>{moved} moved</span>,
    hidden > 0 && <span>{count(hidden, "hidden change")}</span>,
    renumbered > 0 && <span>{renumbered} renumbered</span>,
  ].filter(Boolean);
  return <span class="tally">{parts.length > 0 ? parts : "no change"}</span>;
}
