// The Registers tab: live ranges and pressure, beside the code that the allocator was given.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Tokens } from "../code/Code";
import { lineEvents } from "../code/events";
import { LINE_HEIGHT } from "../code/font";
import { call } from "../core/client";
import type { Incident, LineView, Side } from "../core/protocol";
import { type Listing, loadListing } from "../diff/listing";
import { diffOptions } from "../state/comparison";
import { currentFunction, goToStep, stepDetail } from "../state/position";
import { useLoaded } from "../state/resource";
import { isSelected, selectedLines } from "../state/selection";
import { param } from "../state/view";
import { VirtualList } from "../widgets/VirtualList";
import { Empty } from "../widgets/controls";
import { classes, count } from "../widgets/text";
import { Incidents } from "./Incidents";
import { allocatingStep } from "./allocators";
import { type Chart, chartOf, homeText, sideOf, stretchesAt, valueOf } from "./lanes";

export function RegistersView(): VNode | null {
  const [open, step] = [currentFunction.value, stepDetail.value];
  const { compact, readable } = diffOptions.value;
  const goToAllocator = () => goToStep(allocatingStep(), {}, "replace");
  useLayoutEffect(goToAllocator, [open?.summary.name]);

  const { value, error } = useLoaded(() => {
    const allocation = step?.allocation;
    if (!open || !allocation) return undefined;
    const snapshot = { trace: open.of.trace, id: step[sideOf(allocation)] };
    const options = { compact, strict: false, unified: true, context: 0, readable };
    const loading = loadListing({ before: snapshot, after: snapshot, options });
    return loading.then((listing) => ({ listing, chart: chartOf(allocation) }));
  }, [step, compact, readable]);

  if (value) return <Ranges key={value.chart.allocation} {...value} />;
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
  const values = new Set(ranges.map(valueOf)).size;
  const peaks = gauges.map(({ name, registers, live }) => {
    const most = live.reduce((top, each) => Math.max(top, each), 0);
    return `${most} of ${registers} ${name} registers`;
  });
  return `${count(values, "value")}, ${spilled} spilled. Live at once: up to ${peaks.join(", ")}.`;
}

function Ranges({ listing, chart }: { listing: Listing; chart: Chart }): VNode {
  const items = useMemo(() => [...listing.outline.widths.keys()], [listing]);
  const [selected, side] = [selectedLines.value, sideOf(chart.allocation)];
  const { incidents } = chart.allocation;
  const [incident, setIncident] = useState(incidents.length === 1 ? incidents[0] : undefined);
  const { value: reveal } = useLoaded(() => {
    const line = selected?.[side][0];
    if (line === undefined) return undefined;
    const selection = { kind: "line", side: "before", line } as const;
    return call("find", { pair: listing.pair, selection }).then(([index = -1]) => ({ index }));
  }, [selected, listing]);
  return (
    <div class="registers">
      <p class="strip">
        {summaryOf(chart)}
        <OtherAllocators />
      </p>
      <Incidents {...{ listing, chart, incident, setIncident }} />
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
          draw={(index) => <Row key={index} {...{ listing, chart, index, side, incident }} />}
        />
      </div>
    </div>
  );
}

/** RISC-V allocates its vectors in a run of their own. */
function OtherAllocators(): VNode | null {
  const steps = currentFunction.value?.steps ?? [];
  const all = [...steps.keys()].filter((index) => steps[index]!.allocates);
  const run = all.indexOf(allocatingStep());
  if (all.length < 2) return null;
  return (
    <button class="button" onClick={() => goToStep(all[(run + 1) % all.length]!)}>
      Run {run + 1} of {all.length}: show the next
    </button>
  );
}

interface RowProps {
  listing: Listing;
  chart: Chart;
  index: number;
  side: Side;
  incident?: Incident;
}

function Row({ listing, chart, index, side, incident }: RowProps): VNode {
  const row = listing.rows.at(index);
  const found = row?.before ?? row?.after;
  if (!found) return <div class="line" />;
  // Both sides of this listing are that side of the step.
  const line: LineView = { ...found, side, partner: null };
  const place = chart.placeOf.get(line.instruction ?? -1) ?? -1;
  return (
    <div class={classes("line", isSelected(line) && "selected")} {...lineEvents(line)}>
      {chart.gauges.map(({ live, registers }) => (
        <Pressure live={live[place]} limit={registers} />
      ))}
      {chart.lanes.map((lane) => (
        <span class="lane">
          {stretchesAt(lane, place).map(({ range, first, last }) => (
            <span
              class={classes(
                "bar",
                range.bank,
                range.home.kind,
                first === place && "starts",
                last === place && "ends",
                [range.register, range.origin].includes(param("name") ?? "") && "named",
                incident?.values.includes(valueOf(range)) === false && "aside",
              )}
              title={`${range.register}: ${homeText(range)}`}
              data-name={range.register}
            />
          ))}
        </span>
      ))}
      <span class="number" data-number={line.line + 1} />
      <code class="text">
        <Tokens line={line} />
        {line.spans.map(({ role, symbol }) => {
          const range = chart.rangeOf.get(symbol ?? "");
          const isNoted = role === "def" || symbol?.startsWith("%stack.");
          if (!range || !isNoted) return null;
          return <span class={`note fact ${range.home.kind}`}>{homeText(range)}</span>;
        })}
        {incident?.at === line.instruction && <span class="note fact here">{incident?.title}</span>}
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
