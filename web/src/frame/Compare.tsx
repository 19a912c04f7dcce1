// Comparing two steps, or two traces.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { host } from "../host";
import { alignment } from "../state/comparison";
import { BUILTIN } from "../state/engines";
import { inputOfFile } from "../state/files";
import { input, inputProblem } from "../state/input";
import {
  currentFunction,
  findStep,
  goToFunction,
  hasChanged,
  stepIndex,
  stepName,
} from "../state/position";
import { call } from "../core/client";
import { messageOf } from "../state/resource";
import { comparesTraces, main, second, secondInput } from "../state/traces";
import { type View, param, setView } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { FileButton, IconButton, Select } from "../widgets/controls";
import { count } from "../widgets/text";
import { engineChoices } from "./Header";

function compareWith(fields: View): void {
  secondInput.value = undefined;
  setView({ since: undefined, vs: undefined, vsCmd: undefined, replay: undefined, ...fields });
}

export function CompareButton(): VNode {
  return (
    <DialogButton label="Compare" title="Compare with another step or trace">
      {(close) => (
        <>
          <WithStep close={close} />
          {host().hasServer && !input.value?.log && <WithCommand close={close} />}
          <h3>Another file or log</h3>
          <FileButton onFile={(file) => void compareWithFile(file).finally(close)}>
            Choose a file
          </FileButton>
        </>
      )}
    </DialogButton>
  );
}

async function compareWithFile(file: File): Promise<void> {
  try {
    const other = await inputOfFile(file);
    compareWith({});
    secondInput.value = other;
  } catch (error) {
    inputProblem.value = messageOf(error);
  }
}

function WithStep({ close }: { close: () => void }): VNode | null {
  const steps = currentFunction.value?.steps ?? [];
  const choices = steps.filter((step, index) => index === 0 || hasChanged(step)).map(stepName);
  const [since, setSince] = useState(param("since") ?? choices[0] ?? "");
  if (steps.length < 2) return null;
  return (
    <form onSubmit={(event) => (event.preventDefault(), compareWith({ since }), close())}>
      <h3>Another step</h3>
      <p class="soft">Shows all that happens from that pass to the selected one.</p>
      <div class="field-row">
        <Select
          label="The other pass"
          value={since}
          options={choices.map((name) => [name, name])}
          onChange={setSince}
        />
        <button class="button">Compare steps</button>
      </div>
    </form>
  );
}

function WithCommand({ close }: { close: () => void }): VNode {
  const command = main.latest.value?.overview.command ?? "";
  const [vs, setEngine] = useState(param("vs") ?? main.latest.value?.engine ?? BUILTIN);
  const [line, setLine] = useState(param("vsCmd") ?? command);
  const vsCmd = line === command ? undefined : line;
  return (
    <form onSubmit={(event) => (event.preventDefault(), compareWith({ vs, vsCmd }), close())}>
      <h3>Another engine, or other flags</h3>
      <div class="field-row">
        <input
          class="field command"
          aria-label="The other command"
          spellcheck={false}
          value={line}
          onInput={({ currentTarget }) => setLine(currentTarget.value)}
        />
      </div>
      <div class="field-row">
        <Select
          label="The other engine"
          value={vs}
          options={engineChoices(vs)}
          onChange={setEngine}
        />
        <button class="button">Compare traces</button>
      </div>
    </form>
  );
}

/** Says what is compared, while that is not simply one step. */
export function CompareBar(): VNode | null {
  const steps = currentFunction.value?.steps ?? [];
  const since = findStep(steps, param("since"));
  if (!comparesTraces.value && since < 0) return null;
  return (
    <div class="strip comparing" role="group" aria-label="Comparison">
      {comparesTraces.value ? (
        <TraceDifference />
      ) : (
        <span>
          Comparing across {count(Math.abs(stepIndex.value - since) + 1, "pass", "passes")}, from{" "}
          <code>{param("since")}</code> to the selected one.
        </span>
      )}
      <IconButton label="Stop comparing" onClick={() => compareWith({})}>
        ✕
      </IconButton>
    </div>
  );
}

function TraceDifference(): VNode {
  const [functions, open] = [alignment.value?.functions, currentFunction.value];
  const fault = second.latest.value?.overview.diagnostics.find(
    ({ severity }) => severity === "error",
  );
  const problem = second.failure.value?.message ?? fault?.message;
  if (problem) return <span class="bad">The other trace failed: {problem}</span>;
  if (!functions || !open) return <span>Making the other trace…</span>;

  const here = functions.find(({ right }) => right === open.of.function);
  const differing = functions.filter(({ firstDifference }) => firstDifference !== null);
  const lone = functions.filter(({ left, right }) => left === null || right === null).length;
  const first = here && differing.includes(here) ? here : differing[0];

  async function goToFirstDifference(): Promise<void> {
    if (first?.right == null) return;
    const steps = await call("steps", { of: { trace: open!.of.trace, function: first.right } });
    const own = first.steps.slice(first.firstDifference ?? 0).find(({ right }) => right !== null);
    const step = steps.at(own?.right ?? -1);
    goToFunction(first.right, { pass: step && stepName(step) });
  }

  return (
    <>
      <span>
        {first
          ? `The traces differ in ${count(differing.length, "function")}.`
          : "The traces agree."}
        {lone > 0 &&
          ` Only one of them has ${here?.left === null ? "this function" : count(lone, "function")}.`}
      </span>
      {first && (
        <button class="button" onClick={() => void goToFirstDifference()}>
          First difference
        </button>
      )}
    </>
  );
}
