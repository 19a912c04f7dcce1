import type { VNode } from "preact";
import { currentFunction, currentStep } from "../state/position";
import { useShortcuts } from "../state/shortcuts";
import { param, toggleParam } from "../state/view";
import { Splitter } from "../widgets/Splitter";
import { classes } from "../widgets/text";
import { Inspector } from "./Inspector";
import { Why } from "./Why";

/** What stands below the code: the current step's reasons, and the selection. */
export function Panels({ ofResult }: { ofResult?: boolean }): VNode | null {
  const step = !ofResult && currentStep.value;
  const hasSelection = currentFunction.value && (param("at") ?? param("name"));
  useShortcuts({ w: () => toggleParam("folded") });
  if (!step && !hasSelection) return null;
  return (
    <>
      <Splitter label="Height of the panels" resizes="bottom" />
      <div class={classes("panels", step && param("folded") && "folded")}>
        {!ofResult && <Why />}
        {hasSelection && <Inspector />}
      </div>
    </>
  );
}
