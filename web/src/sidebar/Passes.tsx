import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { call } from "../core/client";
import type { Counts, Pair, Side, StepSummary } from "../core/protocol";
import { VerdictMark } from "../run/VerdictMark";
import { verdictInTime } from "../run/verdicts";
import { diffOptions } from "../state/comparison";
import { Paged } from "../state/paged";
import {
  type OpenFunction,
  goToStep,
  hasChanged,
  matchesFilter,
  stepIndex,
} from "../state/position";
import { isAnswer, tab } from "../state/tab";
import { param } from "../state/view";
import { Mark, type MarkKind } from "../widgets/Mark";
import { VirtualList } from "../widgets/VirtualList";
import { ITEM_HEIGHT } from "./Functions";
import { PassFilter } from "./PassFilter";
import { SizePlot } from "./SizePlot";
import { type Item, passItems } from "./passItems";
import { type Phase, phasesOf } from "./phases";

/** A list up to this long is never folded. */
const UNFOLDED_LIST = 8;
const NO_STEPS: ReadonlySet<number> = new Set();

export function markOfStep(step: StepSummary): MarkKind {
  if (step.status.kind !== "ran") return "failed";
  if (step.warns) return "warning";
  return hasChanged(step) ? "changed" : "unchanged";
}

function sidesOf({ of: { trace }, steps }: OpenFunction, index: number): Pick<Pair, Side> {
  const { before, after } = steps[index]!;
  return { before: { trace, id: before }, after: { trace, id: after } };
}

export function Passes({ open }: { open: OpenFunction }): VNode {
  const { steps } = open;
  const [current, filter, { compact, strict }] = [
    isAnswer(tab.value) ? -1 : stepIndex.value,
    param("filter"),
    diffOptions.value,
  ];
  const [opened, setOpened] = useState({ name: open.summary.name, steps: NO_STEPS });
  const unfolded = opened.name === open.summary.name ? opened.steps : NO_STEPS;

  const isShort = steps.length <= UNFOLDED_LIST;
  const phases = useMemo(() => (isShort ? [] : phasesOf(steps)), [steps]);
  // Going to a step opens its phase again.
  const [closing, setClosing] = useState<{ at?: number; titles: string[] }>({ titles: [] });
  const entered = phases.find(({ end }) => current >= 0 && current < end)?.title;
  const closed = closing.titles.filter((title) => closing.at === current || title !== entered);
  useLayoutEffect(() => {
    if (closed.length < closing.titles.length) setClosing({ titles: closed });
  });

  const items = useMemo(() => {
    if (filter) return [...steps.keys()].filter((index) => matchesFilter(steps[index]!));
    const isKept = (index: number) => isShort || index === current || unfolded.has(index);
    return passItems(steps, phases, isKept, ({ title }) => closed.includes(title));
  }, [steps, filter, current, unfolded, closed.join()]);
  const reveal = useMemo(
    () => ({ index: items.indexOf(current) }),
    [current, filter, open.summary.name],
  );

  const counts = useMemo(
    () =>
      new Paged(1, async (index) => {
        // The diff on show asks first.
        await Promise.resolve();
        const options = { compact, strict, unified: false, context: 0, readable: false };
        return [await call("counts", { pair: { ...sidesOf(open, index), options } })];
      }),
    [open, compact, strict],
  );

  function draw(item: Item): VNode {
    if (typeof item === "number") {
      return (
        <Pass key={item} index={item} open={open} current={item === current} counts={counts} />
      );
    }
    if (!("hidden" in item)) return heading(item);
    const unfold = () =>
      setOpened({ name: open.summary.name, steps: new Set([...unfolded, ...item.hidden]) });
    return (
      <button key={`fold ${item.hidden[0]}`} class="item folded" onClick={unfold}>
        {item.hidden.length} unchanged
      </button>
    );
  }

  function heading({ title, start, end }: Phase): VNode {
    const isClosed = closed.includes(title);
    const titles = isClosed ? closed.filter((other) => other !== title) : [...closed, title];
    const toggle = () => setClosing({ at: current, titles });
    return (
      <button key={title} class="phase" aria-expanded={!isClosed} onClick={toggle}>
        <strong>{title}</strong>
        {steps.slice(start, end).filter(hasChanged).length} of {end - start} changed
      </button>
    );
  }

  return (
    <section class="passes">
      <h2>
        Passes <span class="soft">{steps.length}</span>
      </h2>
      {!isShort && <SizePlot {...{ open, phases, current }} />}
      {(!isShort || filter) && <PassFilter open={open} />}
      {steps.length === 0 && <p class="soft">No pass ran.</p>}
      <VirtualList
        class="items"
        label="Passes"
        estimate={() => ITEM_HEIGHT}
        {...{ items, draw, reveal }}
      />
    </section>
  );
}

interface PassProps {
  index: number;
  open: OpenFunction;
  current: boolean;
  counts: Paged<Counts | null>;
}

function Pass({ index, open, current, counts }: PassProps): VNode {
  const step = open.steps[index]!;
  const { pass, occurrence, replay } = step;
  const tally = hasChanged(step) && counts.at(index);
  // A function that is too large to count is too large to run unasked.
  const verdict = tally && step.status.kind === "ran" && verdictInTime(open, sidesOf(open, index));
  return (
    <button
      class="item"
      title={`${pass.id}: ${pass.title}`}
      aria-current={current}
      onClick={() => goToStep(index)}
    >
      <Mark kind={markOfStep(step)} />
      <span class="item-name">
        {pass.id}
        {occurrence > 1 && <span class="soft"> #{occurrence}</span>}
      </span>
      <span class="item-marks">
        {replay?.kind === "differs" && (
          <span class="warn" title="The built-in pass gives another result">
            ≠
          </span>
        )}
        {step.reasons > 0 && step.engine.kind !== "builtin" && (
          <span class="badge accent">why</span>
        )}
        {tally && <Tally {...tally} />}
        {verdict && <VerdictMark verdict={verdict} />}
      </span>
    </button>
  );
}

function Tally({ added, removed, changed, moved }: Counts): VNode {
  return (
    <span class="tally">
      {added > 0 && <span class="good">+{added}</span>}
      {removed > 0 && <span class="bad">−{removed}</span>}
      {changed + moved > 0 && <span>~{changed + moved}</span>}
      {added + removed + changed + moved === 0 && (
        <span title="Only hidden parts or numbers differ">≈</span>
      )}
    </span>
  );
}
