// What many inputs showed, and what this one does.

import type { VNode } from "preact";
import { Mark } from "../widgets/Mark";
import { Prose, count } from "../widgets/text";
import { ReduceButton } from "./ReduceButton";
import { MARKS, titleOf } from "./VerdictMark";
import { chooseInput, isSameInput } from "./address";
import type { Counterexample, Difference, Input, Verdict, Watch } from "./protocol";

export function VerdictStrip({ verdict, shown }: { verdict: Verdict; shown?: Input }): VNode {
  return (
    <p class={`strip run-verdict ${verdict.kind}`} role="status">
      <Mark kind={MARKS[verdict.kind]} />
      <strong>{titleOf(verdict)}.</strong> <Particulars {...{ verdict, shown }} />
      {verdict.kind === "differs" && <ReduceButton />}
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
    return shown && isSameInput(shown, verdict.input) ? (
      <span>The input below makes the two sides differ.</span>
    ) : (
      <button class="link" onClick={() => chooseInput(verdict.input)}>
        Show the input that makes the two sides differ
      </button>
    );
  }
  if (verdict.runs === 0) return <span>The first side is undefined on every input.</span>;
  const weight = verdict.exhaustive ? "Those are all its inputs." : "That is no proof.";
  const [before, after] = verdict.executed;
  const unreached = verdict.unreached.map(
    (blocks, side) =>
      blocks.length > 0 &&
      `Not reached ${side ? "after" : "before"}: ${blocks.map((it) => `\`${it}\``).join(", ")}.`,
  );
  const executed = `They executed ${count(before, "instruction")} before, and ${after.toLocaleString("en")} after${saving(before, after)}.`;
  return (
    <span>
      <Prose text={[weight, ...unreached, executed].filter(Boolean).join(" ")} />
    </span>
  );
}

function saving(before: number, after: number): string {
  const percent = Math.round((100 * Math.abs(before - after)) / before);
  return percent ? ` (${percent}% ${after < before ? "fewer" : "more"})` : "";
}

/** What else a counterexample was given, and where its sides part. */
export function Parting({ given, parting }: Counterexample): VNode | null {
  const places = parting.map(
    (place, side) =>
      place &&
      `${side ? "After" : "Before"}: \`${place.text.trim()}\`${place.value ? ` gives ${place.value}` : ""}.`,
  );
  const sentences = [
    given.length > 0 && `Given: ${given.join("; ")}.`,
    places.some(Boolean) && "They part here.",
    ...places,
  ].filter((sentence) => typeof sentence === "string");
  if (sentences.length === 0) return null;
  return (
    <p class="strip run-parting">
      {sentences.map((sentence) => (
        <span>
          <Prose text={sentence} />
        </span>
      ))}
    </p>
  );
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
