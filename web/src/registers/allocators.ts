// Which step the Registers tab shows.

import { currentFunction, stepIndex } from "../state/position";

/** The current step if it allocates registers, or else the function's first that does, or -1. */
export function allocatingStep(): number {
  const steps = currentFunction.value?.steps ?? [];
  const current = stepIndex.value;
  return steps[current]?.allocates ? current : steps.findIndex(({ allocates }) => allocates);
}
