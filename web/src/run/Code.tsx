// One side's code, with how often each line has run so far.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Tokens } from "../code/Code";
import { LINE_HEIGHT } from "../code/font";
import { call } from "../core/client";
import type { SnapshotRef } from "../core/protocol";
import { type Listing, loadListing } from "../diff/listing";
import { diffOptions } from "../state/comparison";
import { useLoaded } from "../state/resource";
import { VirtualList } from "../widgets/VirtualList";
import { classes } from "../widgets/text";

interface Props {
  title: string;
  snapshot: SnapshotRef;
  /** The line of each instruction of the whole run. */
  lines: (number | null)[];
  executed: number;
  onSeek: (executed: number) => void;
}

export function Code({ title, snapshot, lines, executed, onSeek }: Props): VNode {
  const { compact, readable } = diffOptions.value;
  const listing = useLoaded(() => {
    const options = { compact, strict: false, unified: true, context: 0, readable };
    return loadListing({ before: snapshot, after: snapshot, options });
  }, [snapshot.trace, snapshot.id, compact, readable]).value;

  const current = lines[Math.max(executed - 1, 0)] ?? 0;
  const reveal = useLoaded(() => {
    const selection = { kind: "line", side: "before", line: current } as const;
    const rows = listing && call("find", { pair: listing.pair, selection });
    return rows?.then(([index = -1]) => ({ index }));
  }, [listing, current]).value;

  const items = useMemo(() => [...(listing?.outline.widths.keys() ?? [])], [listing]);
  const times = new Map<number | null, number>();
  for (const [index, line] of lines.entries()) {
    times.set(line, (times.get(line) ?? 0) + Number(index < executed));
  }

  /** Goes to the next time that the line runs or, after the last, to the first. */
  function runTo(line: number): void {
    const next = lines.indexOf(line, executed);
    onSeek((next < 0 ? lines.indexOf(line) : next) + 1);
  }

  const last = executed > 0 ? current : undefined;
  return (
    <VirtualList
      class="listing"
      label={`Code ${title}`}
      estimate={() => LINE_HEIGHT}
      draw={(index) => <Row key={index} listing={listing!} {...{ index, times, last, runTo }} />}
      {...{ items, reveal }}
    />
  );
}

interface RowProps {
  listing: Listing;
  index: number;
  /** Has the lines that the whole run reaches. */
  times: Map<number | null, number>;
  last?: number;
  runTo: (line: number) => void;
}

function Row({ listing, index, times, last, runTo }: RowProps): VNode {
  const row = listing.rows.at(index);
  const line = row?.before ?? row?.after;
  if (!line) return <div class="line" />;
  const soFar = times.get(line.line);
  const isReached = soFar !== undefined;
  return (
    <div
      class={classes("line", isReached && "reached", line.line === last && "selected")}
      title={isReached ? "Run through this line" : undefined}
      onClick={() => isReached && getSelection()?.isCollapsed !== false && runTo(line.line)}
    >
      <span class="number" data-number={isReached ? `${soFar}×` : ""} />
      <code class="text">
        <Tokens line={line} />
      </code>
    </div>
  );
}
