// The Run tab: both sides of the comparison on one input, instruction by instruction.

import type { VNode } from "preact";
import { type Comparison, comparison } from "../state/comparison";
import { currentFunction, currentStep } from "../state/position";
import { useLoaded } from "../state/resource";
import { useShortcuts } from "../state/shortcuts";
import { setView } from "../state/view";
import { Empty, Select, Stepper } from "../widgets/controls";
import { Prose, count } from "../widgets/text";
import { Code } from "./Code";
import { Outcome, Parting, VerdictStrip } from "./Findings";
import { InputForm } from "./InputForm";
import { ReduceButton } from "./ReduceButton";
import { State } from "./State";
import { CELL_SIZES, cellBits, chosenInput, isSameInput, progress, seek } from "./address";
import { callRunner } from "./client";
import type { Course, Input, Side, Verdict, Watch } from "./protocol";
import { excerptOf, verdictOf } from "./verdicts";

const SIDES = ["before", "after"] as const;

/** One input on one pair. Its parts arrive together, so they always belong together. */
interface Run {
  excerpt: string;
  halves: Comparison;
  verdict: Verdict;
  input: Input;
  watch: Watch;
}

export function RunControls(): VNode {
  return (
    <Select
      label="The size of memory's cells"
      value={String(cellBits())}
      options={CELL_SIZES.map((bits) => [String(bits), `Memory in ${bits} bits`])}
      onChange={(cells) => setView({ cells }, "replace")}
    />
  );
}

export function RunView(): VNode {
  const [open, halves] = [currentFunction.value, comparison.value];
  const subject = useLoaded(async () => {
    if (!open || !halves || open.awaitsModule) return undefined;
    const [excerpt, verdict] = await Promise.all([
      excerptOf(open, halves.pair),
      verdictOf(open, halves.pair),
    ]);
    // The verdict already says what keeps a pair from loading.
    const signature = await callRunner("signature", { excerpt }).catch(() => undefined);
    return { excerpt, halves, verdict, signature };
  }, [open, JSON.stringify([halves?.before, halves?.after, halves?.idle])]).value;

  const { verdict, signature } = subject ?? {};
  const input =
    signature && chosenInput(verdict?.kind === "differs" ? verdict.input : signature.plain);
  const { value: run, error } = useLoaded(async (): Promise<Run | undefined> => {
    if (!subject || !input) return undefined;
    const watch = await callRunner("watch", { excerpt: subject.excerpt, input });
    return { ...subject, input, watch };
  }, [subject, JSON.stringify(input)]);

  if (!verdict) return <Empty>{halves ? "Running…" : "There is no function to run."}</Empty>;
  const hasCrashed = currentStep.value?.status.kind === "failed";
  return (
    <div class="run-view">
      {subject?.halves.idle && (verdict.kind === "noDifference" || hasCrashed) ? (
        <p class="strip run-verdict soft" role="status">
          There is nothing to compare: {subject.halves.idle}.{hasCrashed && <ReduceButton />}
        </p>
      ) : (
        <VerdictStrip verdict={verdict} shown={input} />
      )}
      {signature && input && <InputForm {...{ signature, input }} />}
      {error && (
        <p class="strip bad" role="alert">
          <span>
            <Prose text={error} />
          </span>
        </p>
      )}
      {run && <Sides {...run} />}
    </div>
  );
}

function Sides(run: Run): VNode {
  const { input, verdict, watch } = run;
  const executed = progress(watch.sides.map(({ lines }) => lines.length));
  const stepBoth = (by: number) => () =>
    seek(
      input,
      executed.map((count) => count + by),
    );
  useShortcuts({ ",": stepBoth(-1), ".": stepBoth(1), Home: () => seek(input, [0, 0]) });
  return (
    <>
      {!run.halves.idle && <Outcome watch={watch} />}
      {verdict.kind === "differs" && isSameInput(input, verdict.input) && <Parting {...verdict} />}
      <div class="run-sides">
        {SIDES.map((side, index) => (
          <OneSide
            key={side}
            {...{ run, side }}
            course={watch.sides[index]!}
            executed={executed[index]!}
            onSeek={(count) => seek(input, executed.with(index, count))}
          />
        ))}
      </div>
    </>
  );
}

interface SideProps {
  run: Run;
  side: Side;
  course: Course;
  executed: number;
  onSeek: (executed: number) => void;
}

function OneSide({ run, side, course, executed, onSeek }: SideProps): VNode {
  const { excerpt, input, halves } = run;
  const [{ title, snapshot }, { lines, ending, results }] = [halves[side], course];
  const cell_bits = cellBits();
  const moment = useLoaded(
    () => callRunner("moment", { excerpt, input, side, executed, cell_bits }),
    [course, executed, cell_bits],
  ).value;
  const hasEnded = executed === lines.length;
  return (
    <section class={`run-side ${side}`} aria-label={title}>
      <header class="strip stepper">
        <strong>{title}</strong>
        <Stepper at={executed} total={lines.length} unit="instruction" onSeek={onSeek} />
        <span class="soft executed">
          {executed} of {count(lines.length, "instruction")}
          {hasEnded && <Prose text={`; it ${ending}`} />}
        </span>
      </header>
      <Code {...{ title, snapshot, lines, executed, onSeek }} />
      <div class="run-state" role="group" aria-label={`State ${title}`} tabIndex={0}>
        {moment && <State moment={moment} results={hasEnded ? results : []} />}
      </div>
    </section>
  );
}
