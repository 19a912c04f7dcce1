// Which step the Registers tab shows. The tab itself is loaded when it is opened.

import type { VNode } from "preact";
import { currentFunction, stepIndex } from "../state/position";
import { useLoaded } from "../state/resource";
import { Empty } from "../widgets/controls";

/** The current step if it allocates registers, or else the function's first that does, or -1. */
export function allocatingStep(): number {
  const steps = currentFunction.value?.steps ?? [];
  const current = stepIndex.value;
  return steps[current]?.allocates ? current : steps.findIndex(({ allocates }) => allocates);
}

export function LazyRegisters(): VNode | null {
  const { value, error } = useLoaded(() => import("./RegistersView"), []);
  if (error) return <Empty>{error}</Empty>;
  return value ? <value.RegistersView /> : null;
}
