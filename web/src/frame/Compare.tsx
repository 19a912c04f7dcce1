// Comparing two steps, or two traces.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "../core/client";
import type { FunctionComparison, Overview } from "../core/protocol";
import { host } from "../host";
import { alignment } from "../state/comparison";
import { BUILTIN } from "../state/engines";
import { input, secondInput } from "../state/input";
import { openSecondFile, setSecondInput } from "../state/opening";
import {
  currentFunction,
  findStep,
  goToFunction,
  hasChanged,
  stepIndex,
  stepName,
} from "../state/position";
import { comparesTraces, main, second } from "../state/traces";
import { type View, param } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { FileButton, IconButton, Select } from "../widgets/controls";
import { Prose, count } from "../widgets/text";
import { engineChoices } from "./Header";

/** Naming the function keeps the address from being a bare short link, which has its own view. */
function noComparison(): View {
  const fn = currentFunction.value?.summary.name ?? param("fn");
  return { fn, since: undefined, vs: undefined, vsCmd: undefined, replay: undefined };
}

function compareWith(fields: View): void {
  setSecondInput(undefined, { ...noComparison(), ...fields });
}

export function CompareButton(): VNode {
  return (
    <DialogButton label="Compare" title="Compare with another step or trace">
      {(close) => (
        <>
          <WithStep close={close} />
          {host().hasSite && !input.value?.log && <WithCommand close={close} />}
          <h3>Another file or log</h3>
          {!input.value?.log && (
            <p class="soft">
              A file runs with this command
              {host().hasSite ? " and engine" : ", on the built-in engine"}.
            </p>
          )}
          <FileButton onFile={(file) => void openSecondFile(file, noComparison()).finally(close)}>
            Choose a file
          </FileButton>
        </>
      )}
    </DialogButton>
  );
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

/** Why a trace says nothing of what its passes do, if it does not. */
function gapIn(which: string, overview: Overview | undefined): string | undefined {
  const { functions = [], notices = [] } = overview ?? {};
  if (functions.every(({ steps, extent }) => steps === 0 && extent !== "listed")) {
    const cause = notices.find(({ id }) => id === "not-built-in")?.message ?? "";
    return `No pass ran in ${which} trace. ${cause}`.trim();
  }
  const stopped = functions.filter(({ refused, failed }) => refused || failed).length;
  if (stopped === 0) return undefined;
  return `In ${which} trace, a pass could not run on ${count(stopped, "function")}.`;
}

function verdictOn(functions: FunctionComparison[]): string {
  const shared = functions.filter(({ left, right }) => left !== null && right !== null);
  if (shared.length === 0) return "The traces have no function in common, so nothing is compared.";
  const untraced = shared.filter(({ steps }) => steps.length === 0).length;
  if (untraced === shared.length) return "The functions have yet to be traced.";
  const differing = shared.filter(({ firstDifference }) => firstDifference !== null).length;
  const gaps = [
    gapIn("this", main.shown.value?.overview),
    gapIn("the other", second.shown.value?.overview),
  ].filter(Boolean);
  const rest = untraced > 0 ? [`Not traced yet: ${count(untraced, "function")}.`] : [];
  if (differing > 0) {
    return [`The traces differ in ${count(differing, "function")}.`, ...gaps, ...rest].join(" ");
  }
  if (untraced > 0) {
    const agreed = `The traces agree in ${count(shared.length - untraced, "function")}.`;
    return [agreed, ...gaps, ...rest].join(" ");
  }
  if (gaps.length > 0) return [...gaps, "The code that there is to compare is the same."].join(" ");
  if (shared.length === functions.length) return "The traces agree.";
  return `The traces agree in the ${count(shared.length, "function")} that both have.`;
}

function TraceDifference(): VNode {
  const [functions, open] = [alignment.value?.functions, currentFunction.value];
  const fault = second.latest.value?.overview.diagnostics.find(
    ({ severity }) => severity === "error",
  );
  const problem = second.failure.value?.message ?? fault?.message;
  if (problem)
    return (
      <span class="bad">
        The other trace failed: <Prose text={problem} />
      </span>
    );
  if (second.latest.value?.withheld) return <span>The other trace has not been made.</span>;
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
        {secondInput.value && `Compared with ${secondInput.value.name}. `}
        <Prose text={verdictOn(functions)} />
        {lone > 0 &&
          lone < functions.length &&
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
