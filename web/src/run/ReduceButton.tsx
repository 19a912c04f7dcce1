import type { VNode } from "preact";
import { llvmEngines } from "../state/engines";
import { currentStep, functionName } from "../state/position";
import { main, second } from "../state/traces";
import { DialogButton } from "../widgets/Dialog";
import { Reduce } from "./Reduce";

/** Only a command that the server's LLVM can run has a pass to report. */
export function ReduceButton(): VNode | null {
  const [product, name] = [main.shown.value, functionName.value];
  const isOfCommand = product?.overview.command && product.recipe.input.text && !second.shown.value;
  const isOurs = currentStep.value?.pass.id.startsWith("lens-");
  if (!isOfCommand || isOurs || !name || llvmEngines.value.length === 0) return null;
  return (
    <DialogButton label="Reduce…" title="Reduce to a bug report" class="button reduce" wide>
      {(close) => <Reduce {...{ product, close }} function={name} />}
    </DialogButton>
  );
}
