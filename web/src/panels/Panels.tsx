import type { VNode } from "preact";
import { currentFunction, currentStep } from "../state/position";
import { useShortcuts } from "../state/shortcuts";
import { param, toggleParam } from "../state/view";
import { Splitter } from "../widgets/Splitter";
import { classes } from "../widgets/text";
import { Inspector } from "./Inspector";
import { Why } from "./Why";

/** What stands below the code: the current step's reasons, and the selection. */
export function Panels(): VNode | null {
  const hasSelection = currentFunction.value && (param("at") ?? param("name"));
  useShortcuts({ w: () => toggleParam("folded") });
  if (!currentStep.value && !hasSelection) return null;
  return (
    <>
      <Splitter label="Height of the panels" resizes="bottom" />
      <div class={classes("panels", currentStep.value && param("folded") && "folded")}>
        <Why />
        {hasSelection && <Inspector />}
      </div>
    </>
  );
}
