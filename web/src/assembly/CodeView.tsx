// The Code tab: the source beside the function's final assembly, tied by line.

import type { VNode } from "preact";
import { call } from "../core/client";
import type { Assembly } from "../core/protocol";
import { SymbolsToggle, ViewToggle } from "../diff/Controls";
import { type Comparison, comparison, isNarrow } from "../state/comparison";
import { input } from "../state/input";
import { nameOf } from "../state/names";
import { type OpenFunction, currentFunction, goToStep, hasChanged } from "../state/position";
import { useLoaded } from "../state/resource";
import { main } from "../state/traces";
import { Splitter } from "../widgets/Splitter";
import { Empty } from "../widgets/controls";
import { AssemblyPane } from "./AssemblyPane";
import { SourcePane } from "./SourcePane";

export function CodeControls(): VNode {
  return (
    <>
      <ViewToggle field="directives" title="Show all of the assembler's directives and comments">
        Directives
      </ViewToggle>
      <SymbolsToggle />
    </>
  );
}

interface Loaded {
  open: OpenFunction;
  shown: Comparison;
  assembly: Assembly | null;
}

export function CodeView(): VNode {
  const [open, shown] = [currentFunction.value, comparison.value];
  const { value, error } = useLoaded(
    () =>
      open &&
      shown &&
      call("assembly", { of: open.of }).then((assembly): Loaded => ({ open, shown, assembly })),
    // A replay adds reasons to the function, and leaves its assembly as it is.
    [open?.summary.name, JSON.stringify(shown?.pair)],
  );
  // The lines of the last good result are those of its own text.
  const text = (main.shown.value?.recipe.input ?? input.value)?.text ?? "";
  return (
    <div class="code-view">
      <SourcePane text={text} rows={value?.assembly?.rows} />
      {!isNarrow.value && <Splitter label="Width of the source" resizes="start" />}
      {value?.assembly ? (
        <AssemblyPane {...value} assembly={value.assembly} />
      ) : (
        <Empty>{value ? <NoAssembly open={value.open} /> : error}</Empty>
      )}
    </div>
  );
}

function NoAssembly({ open: { summary, steps } }: { open: OpenFunction }): VNode {
  const last = steps.findLastIndex((step) => hasChanged(step) || step.status.kind !== "ran");
  const isGone = summary.definition?.emitted === false;
  return (
    <>
      <span>
        <code>{nameOf(summary)}</code> has no assembly of its own
        {isGone && ": it was inlined wherever it is called, or is not used"}.
      </span>
      {last >= 0 && (
        <button class="button" onClick={() => goToStep(last)}>
          Show its last pass
        </button>
      )}
    </>
  );
}
