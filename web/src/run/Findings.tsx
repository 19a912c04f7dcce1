// What many inputs showed, and what this one does.

import type { VNode } from "preact";
import { Mark } from "../widgets/Mark";
import { Prose, count } from "../widgets/text";
import { chooseInput } from "./address";
import type { Difference, Input, Verdict, Watch } from "./protocol";

function titleOf(verdict: Verdict): string {
  switch (verdict.kind) {
    case "noDifference":
      return `No difference in ${count(verdict.runs, "run")}`;
    case "differs":
      return "Counterexample";
    case "undecided":
      return "Could not decide";
    case "couldNotExecute":
      return "Could not execute";
  }
}

const MARKS = {
  noDifference: "passed",
  differs: "failed",
  undecided: "skipped",
  couldNotExecute: "skipped",
} as const;

export function VerdictMark({ verdict }: { verdict: Verdict }): VNode {
  return (
    <span class="run-mark" title={titleOf(verdict)}>
      <Mark kind={MARKS[verdict.kind]} name={titleOf(verdict)} />
    </span>
  );
}

export function VerdictStrip({ verdict, shown }: { verdict: Verdict; shown?: Input }): VNode {
  return (
    <p class={`strip run-verdict ${verdict.kind}`} role="status">
      <Mark kind={MARKS[verdict.kind]} />
      <strong>{titleOf(verdict)}.</strong> <Particulars {...{ verdict, shown }} />
    </p>
  );
}

function Particulars({ verdict, shown }: { verdict: Verdict; shown?: Input }): VNode {
  if (verdict.kind === "couldNotExecute" || verdict.kind === "undecided") {
    return (
      <span>
        <Prose text={`${verdict.cause}.`} />
      </span>
    );
  }
  if (verdict.kind === "differs") {
    const { arguments: values, memory, seed } = verdict.input;
    const isShown =
      shown?.arguments.join() === values.join() && shown.memory === memory && shown.seed === seed;
    return isShown ? (
      <span>The input below makes the two sides differ.</span>
    ) : (
      <button class="link" onClick={() => chooseInput(verdict.input)}>
        Show the input that makes the two sides differ
      </button>
    );
  }
  const [before, after] = verdict.executed;
  const unreached = verdict.unreached.map(
    (blocks, side) =>
      blocks.length > 0 &&
      `Not reached ${side ? "after" : "before"}: ${blocks.map((it) => `\`${it}\``).join(", ")}.`,
  );
  const executed = `They executed ${count(before, "instruction")} before, and ${after.toLocaleString("en")} after${saving(before, after)}.`;
  return (
    <span>
      <Prose text={["That is no proof.", ...unreached, executed].filter(Boolean).join(" ")} />
    </span>
  );
}

function saving(before: number, after: number): string {
  const percent = Math.round((100 * Math.abs(before - after)) / before);
  return percent ? ` (${percent}% ${after < before ? "fewer" : "more"})` : "";
}

export function Outcome({ watch }: { watch: Watch }): VNode {
  if (watch.difference) return <DifferenceStrip {...watch.difference} />;
  const text = watch.void
    ? `This input shows nothing: ${watch.void}.`
    : "On this input, both sides give the same.";
  return (
    <p class="strip run-outcome soft">
      <span>
        <Prose text={text} />
      </span>
    </p>
  );
}

function DifferenceStrip({ subject, before, after, hint }: Difference): VNode {
  return (
    <div class="strip run-outcome differs">
      <span>
        The sides differ in <Prose text={subject} />.
      </span>{" "}
      <span>
        Before: <samp>{before.replaceAll("`", "")}</samp>
      </span>{" "}
      <span>
        After: <samp>{after.replaceAll("`", "")}</samp>
      </span>{" "}
      {hint && (
        <span>
          <Prose text={hint} />
        </span>
      )}
    </div>
  );
}
