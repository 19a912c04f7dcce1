import type { VNode } from "preact";
import type { FunctionSummary } from "../core/protocol";
import { isNarrow } from "../state/comparison";
import { nameOf } from "../state/names";
import {
  currentFunction,
  functionIndex,
  goToFunction,
  goToNeighbouringStep,
  goToStep,
  stepIndex,
  stepName,
} from "../state/position";
import { useShortcuts } from "../state/shortcuts";
import { main } from "../state/traces";
import { glyphOf } from "../widgets/Mark";
import { Splitter } from "../widgets/Splitter";
import { Select } from "../widgets/controls";
import { Prose } from "../widgets/text";
import { Functions, markOfFunction } from "./Functions";
import { Passes, markOfStep } from "./Passes";

export function Sidebar({ functions }: { functions: FunctionSummary[] }): VNode {
  const open = currentFunction.value;
  useShortcuts({
    j: () => goToNeighbouringStep(1),
    k: () => goToNeighbouringStep(-1),
    "]": () => goToFunction(functionIndex.value + 1),
    "[": () => goToFunction(functionIndex.value - 1),
  });
  if (isNarrow.value)
    return (
      <>
        <About />
        <Pickers functions={functions} />
      </>
    );
  return (
    <>
      <nav class="sidebar" aria-label="Functions and passes">
        <About />
        <Functions functions={functions} />
        {open && <Passes open={open} />}
      </nav>
      <Splitter label="Width of the lists" resizes="start" />
    </>
  );
}

/** What a test says of itself. */
function About(): VNode | null {
  const { title, about } = main.latest.value?.overview.description ?? {};
  if (!(title ?? about)) return null;
  return (
    <p class="about" tabIndex={0}>
      {title && <strong>{title.replace(/[^.?!]$/, "$&.")} </strong>}
      <Prose text={about ?? ""} />
    </p>
  );
}

/** On a narrow screen the two lists are menus. */
function Pickers({ functions }: { functions: FunctionSummary[] }): VNode {
  const steps = currentFunction.value?.steps ?? [];
  return (
    <nav class="pickers" aria-label="Functions and passes">
      <Select
        label="Function"
        value={String(functionIndex.value)}
        options={functions.map((each, index) => [
          String(index),
          `${glyphOf(markOfFunction(each))} ${nameOf(each)}`,
        ])}
        onChange={(index) => goToFunction(Number(index))}
      />
      {steps.length > 0 && (
        <Select
          label="Pass"
          value={String(stepIndex.value)}
          options={steps.map((step, index) => [
            String(index),
            `${glyphOf(markOfStep(step))} ${stepName(step)}`,
          ])}
          onChange={(index) => goToStep(Number(index))}
        />
      )}
    </nav>
  );
}
