// A long pipeline, cut where LLVM's own changes character.

import type { RowRange, StepSummary } from "../core/protocol";

export interface Phase extends RowRange {
  title: string;
}

type Test = (step: StepSummary, previous?: StepSummary) => boolean;

const named =
  (...ids: string[]): Test =>
  ({ pass }) =>
    ids.includes(pass.id);

const follows =
  (...ids: string[]): Test =>
  (_, previous) =>
    ids.includes(previous?.pass.id ?? "");

/** In their order, each with the step that opens it. A pipeline may lack any of them. */
const PHASES: [title: string, opens: Test][] = [
  ["Optimiser", () => true],
  ["IR for the target", named("pre-isel-intrinsic-lowering")],
  ["Selection", ({ language }, previous) => previous?.language === "ir" && language !== "ir"],
  ["Machine SSA", follows("finalize-isel")],
  ["Register allocation", named("detect-dead-lanes", "phi-node-elimination")],
  ["After allocation", named("removeredundantdebugvalues", "prologepilog")],
];

/** None, unless there are several. */
export function phasesOf(steps: StepSummary[]): Phase[] {
  const phases: Phase[] = [];
  let reached = -1;
  steps.forEach((step, index) => {
    const opened = PHASES.findLastIndex(([, opens]) => opens(step, steps[index - 1]));
    if (opened > reached) {
      const isMachine = opened === 0 && step.language !== "ir";
      phases.push({ title: isMachine ? "Machine" : PHASES[opened]![0], start: index, end: index });
      reached = opened;
    }
    phases.at(-1)!.end++;
  });
  return phases.length > 1 ? phases : [];
}
