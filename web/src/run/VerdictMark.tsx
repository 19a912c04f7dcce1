import type { VNode } from "preact";
import { Mark } from "../widgets/Mark";
import { count } from "../widgets/text";
import type { Verdict } from "./protocol";

export function titleOf(verdict: Verdict): string {
  switch (verdict.kind) {
    case "noDifference":
      return verdict.runs ? `No difference in ${count(verdict.runs, "run")}` : "No difference";
    case "differs":
      return "Counterexample";
    case "undecided":
      return "Could not decide";
    case "couldNotExecute":
      return "Could not execute";
  }
}

export const MARKS = {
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
