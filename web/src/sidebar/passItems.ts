// The rows of the list of passes.

import type { StepSummary } from "../core/protocol";
import { isNotable } from "../state/position";
import type { Phase } from "./phases";

/** A step's index, the heading of a phase, or steps with nothing to show. */
export type Item = number | Phase | { hidden: number[] };

/** Within a phase, all that is hidden shares its last row. Without phases, each run has its own. */
export function passItems(
  steps: StepSummary[],
  phases: Phase[],
  isKept: (index: number) => boolean,
  isClosed: (phase: Phase) => boolean,
): Item[] {
  const indexes = [...steps.keys()];
  const isShown = (index: number) => isKept(index) || isNotable(steps[index]!);
  if (phases.length > 0) {
    return phases.flatMap((phase): Item[] => {
      if (isClosed(phase)) return [phase];
      const own = indexes.slice(phase.start, phase.end);
      const hidden = own.filter((index) => !isShown(index));
      return [phase, ...own.filter(isShown), ...(hidden.length > 0 ? [{ hidden }] : [])];
    });
  }
  const items: Item[] = [];
  for (const index of indexes) {
    const last = items.at(-1);
    if (isShown(index)) items.push(index);
    else if (typeof last === "object" && "hidden" in last) last.hidden.push(index);
    else items.push({ hidden: [index] });
  }
  return items;
}
