// The Registers tab: live ranges and pressure, beside the code that the allocator was given.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { Tokens } from "../code/Code";
import { lineEvents } from "../code/events";
import { LINE_HEIGHT } from "../code/font";
import { call } from "../core/client";
import type { LineView } from "../core/protocol";
import { type Listing, loadListing } from "../diff/listing";
import { diffOptions } from "../state/comparison";
import { currentFunction, goToStep, stepDetail } from "../state/position";
import { useLoaded } from "../state/resource";
import { isSelected, selectedLines } from "../state/selection";
import { param } from "../state/view";
import { VirtualList } from "../widgets/VirtualList";
import { Empty } from "../widgets/controls";
import { classes, count } from "../widgets/text";
import { type Chart, chartOf, homeText, stretchesAt } from "./lanes";

/** The index of the current function's register allocator among its steps, or -1. */
export function allocatingStep(): number {
  return currentFunction.value?.steps.findIndex(({ allocates }) => allocates) ?? -1;
}

export function RegistersView(): VNode | null {
  const [open, step] = [currentFunction.value, stepDetail.value];
  const { compact, readable } = diffOptions.value;
  const goToAllocator = () => goToStep(allocatingStep(), {}, "replace");
  useLayoutEffect(goToAllocator, [open?.summary.name]);

  const { value, error } = useLoaded(() => {
    const allocation = step?.allocation;
    if (!open || !allocation) return undefined;
    const snapshot = { trace: open.of.trace, id: step.before };
    const options = { compact, strict: false, unified: true, context: 0, readable };
    const loading = loadListing({ before: snapshot, after: snapshot, options });
    return loading.then((listing) => ({ listing, chart: chartOf(allocation) }));
  }, [step, compact, readable]);

  if (value) return <Ranges {...value} />;
  if (step?.allocation && !error) return null;
  return (
    <Empty>
      {error ?? "This pass allocates no registers."}
      <button class="button" onClick={goToAllocator}>
        Go to the allocator
      </button>
    </Empty>
  );
}

function summaryOf({ allocation: { ranges }, gauges }: Chart): string {
  const spilled = ranges.filter(({ home }) => home.kind === "spilled").length;
  const peaks = gauges.map(({ name, registers, live }) => {
    const most = live.reduce((top, each) => Math.max(top, each), 0);
    return `${most} of ${registers} ${name} registers`;
  });
  return `${count(ranges.length, "value")}, ${spilled} spilled. Live at once: up to ${peaks.join(", ")}.`;
}

function Ranges({ listing, chart }: { listing: Listing; chart: Chart }): VNode {
  const items = useMemo(() => [...listing.outline.widths.keys()], [listing]);
  const selected = selectedLines.value;
  const { value: reveal } = useLoaded(() => {
    const line = selected?.before[0];
    if (line === undefined) return undefined;
    const selection = { kind: "line", side: "before", line } as const;
    return call("find", { pair: listing.pair, selection }).then(([index = -1]) => ({ index }));
  }, [selected, listing]);
  return (
    <div class="registers">
      <p class="strip">{summaryOf(chart)}</p>
      <div class="ranges">
        <div class="lane-titles" aria-hidden="true">
          {chart.gauges.map(({ name }) => (
            <span class="pressure">{name}</span>
          ))}
          {chart.lanes.map(({ title }) => (
            <span class="lane">{title}</span>
          ))}
        </div>
        <VirtualList
          class="listing"
          label="Live ranges"
          {...{ items, reveal }}
          estimate={() => LINE_HEIGHT}
          draw={(index) => <Row key={index} {...{ listing, chart, index }} />}
        />
      </div>
    </div>
  );
}

function Row({ listing, chart, index }: { listing: Listing; chart: Chart; index: number }): VNode {
  const row = listing.rows.at(index);
  const found = row?.before ?? row?.after;
  if (!found) return <div class="line" />;
  // Both sides of this listing are the step's input.
  const line: LineView = { ...found, side: "before", partner: null };
  const place = chart.placeOf.get(line.instruction ?? -1) ?? -1;
  return (
    <div class={classes("line", isSelected(line) && "selected")} {...lineEvents(line)}>
      {chart.gauges.map(({ live, registers }) => (
        <Pressure live={live[place]} limit={registers} />
      ))}
      {chart.lanes.map((lane) => (
        <span class="lane">
          {stretchesAt(lane, place).map(({ range: { register, home, bank }, first, last }) => (
            <span
              class={classes(
                "bar",
                bank,
                home.kind,
                first === place && "starts",
                last === place && "ends",
                param("name") === register && "named",
              )}
              title={`${register}: ${homeText(home)}`}
              data-name={register}
            />
          ))}
        </span>
      ))}
      <span class="number" data-number={line.line + 1} />
      <code class="text">
        <Tokens line={line} />
        {line.spans.map(({ role, symbol }) => {
          const home = role === "def" && chart.homeOf.get(symbol ?? "");
          return home && <span class={`note fact ${home.kind}`}>{homeText(home)}</span>;
        })}
      </code>
    </div>
  );
}

function Pressure({ live, limit }: { live: number | undefined; limit: number }): VNode {
  const isOver = live !== undefined && live > limit;
  return (
    <span class={classes("pressure", isOver && "over")} style={{ "--share": (live ?? 0) / limit }}>
      {isOver && "!"}
      {live}
    </span>
  );
}
