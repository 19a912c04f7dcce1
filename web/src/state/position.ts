// The function and the step that the user is at.

import { computed } from "@preact/signals";
import { call } from "../core/client";
import type { FunctionRef, FunctionSummary, StepSummary, Timeline } from "../core/protocol";
import { resource } from "./resource";
import { isAnswer, tab } from "./tab";
import { main, overview } from "./traces";
import { type History, type View, numberParam, param, setView } from "./view";

export interface OpenFunction {
  of: FunctionRef;
  summary: FunctionSummary;
  steps: StepSummary[];
  timelines: Timeline[];
  /** It cannot be run yet. */
  awaitsModule: boolean;
}

export const functionIndex = computed(() => {
  const functions = overview.value?.functions ?? [];
  const named = functions.findIndex(({ name }) => name === param("fn"));
  if (named >= 0) return named;
  const line = numberParam("line") ?? 0;
  const choices = [
    functions.findLastIndex(({ sourceLine }) => sourceLine !== null && sourceLine <= line),
    functions.findIndex(({ failed }) => failed),
    functions.findIndex(({ library, definition }) => !library && definition?.emitted),
    functions.findIndex(({ library, changed }) => !library && changed),
    functions.findIndex(({ changed }) => changed),
  ];
  return choices.find((index) => index >= 0) ?? 0;
});

// These stay the same while other functions are added to the trace.
const functionSummary = computed(() => overview.value?.functions[functionIndex.value]);
const traceNumber = computed(() => main.shown.value?.trace);

export const functionName = computed(() => functionSummary.value?.name);

/** The input of the function that was opened last, and its name. */
let opened: [input?: symbol, name?: string] = [];

export const currentFunction = resource(() => {
  const [trace, summary] = [traceNumber.value, functionSummary.value];
  if (trace === undefined || !summary) {
    opened = [];
    return undefined;
  }
  const { identity } = main.shown.peek()!.recipe.input;
  if (summary.extent === "listed") {
    // After an edit, the function stays on show until it has been traced again.
    if (opened[0] === identity && opened[1] === summary.name) return new Promise<never>(() => {});
    opened = [];
    return undefined;
  }
  opened = [identity, summary.name];
  const of = { trace, function: functionIndex.value };
  const awaitsModule = summary.extent === "steps" && main.server.peek() !== undefined;
  return Promise.all([call("steps", { of }), call("timelines", { of })]).then(
    ([steps, timelines]): OpenFunction => ({ of, summary, steps, timelines, awaitsModule }),
  );
}).data;

export function hasChanged(step: StepSummary): boolean {
  return step.before !== step.after;
}

/** Whether the step has anything to show. The list folds runs of the others. */
export function isNotable(step: StepSummary): boolean {
  return hasChanged(step) || step.status.kind !== "ran" || step.reasons > 0;
}

/** A step's name in the address, which outlives changes to the pipeline: `dce`, `dce~2`. */
export function stepName({ pass, occurrence }: StepSummary): string {
  return occurrence > 1 ? `${pass.id}~${occurrence}` : pass.id;
}

export function findStep(steps: StepSummary[], name: string | undefined): number {
  return name === undefined ? -1 : steps.findIndex((step) => stepName(step) === name);
}

/** The step where a loop dropped out or, if none did, the one that finished it. */
function decidingStep(timelines: Timeline[]): number {
  const { stages, droppedAt } =
    timelines.find((each) => each.droppedAt !== null) ?? timelines[0] ?? {};
  return stages?.at(droppedAt ?? -1)?.step ?? -1;
}

/** A test names the passes that it is about: those that it runs alone, or stops at. */
const passesUnderTest = computed(() => {
  const { description, command } = overview.value ?? {};
  const last = /\s--?(?:stop|print)-after[= ]([\w-]+)/.exec(command ?? "")?.[1];
  return last ? [last] : (description?.passes ?? []);
});

export const stepIndex = computed(() => {
  const { steps = [], timelines = [] } = currentFunction.value ?? {};
  const choices = [
    findStep(steps, param("pass")),
    steps.findIndex(({ status }) => status.kind === "failed"),
    steps.findIndex((step) => passesUnderTest.value.includes(step.pass.id) && hasChanged(step)),
    decidingStep(timelines),
    steps.findIndex(hasChanged),
    steps.findIndex(isNotable),
  ];
  return choices.find((index) => index >= 0) ?? 0;
});

export const currentStep = computed(() => currentFunction.value?.steps[stepIndex.value]);

/** The current step with its reasons and its solver's moves. */
export const stepDetail = resource(() => {
  const of = currentStep.value && currentFunction.value?.of;
  return of && call("step", { of, step: stepIndex.value });
}).data;

export function goToFunction(index: number, more: View = {}): void {
  const target = overview.value?.functions[index];
  const forgotten = { at: undefined, name: undefined, move: undefined, replay: undefined };
  const run = {
    args: undefined,
    memory: undefined,
    seed: undefined,
    pinned: undefined,
    ran: undefined,
  };
  if (target)
    setView({ fn: target.name, ...forgotten, ...run, line: undefined, check: undefined, ...more });
}

export function goToStep(index: number, more: View = {}, history: History = "push"): void {
  const open = currentFunction.value;
  const step = open?.steps[index];
  if (!step) return;
  const fields = { fn: open.summary.name, pass: stepName(step) };
  const leaving = isAnswer(tab.value) && { tab: undefined };
  setView(
    { ...fields, ...leaving, move: undefined, ran: undefined, replay: undefined, ...more },
    history,
  );
}

export function matchesFilter({ pass }: StepSummary): boolean {
  const wanted = param("filter")?.toLowerCase() ?? "";
  return pass.id.toLowerCase().includes(wanted) || pass.title.toLowerCase().includes(wanted);
}

/** Goes to the next pass that matches the filter or, without one, that has something to show. */
export function goToNeighbouringStep(direction: 1 | -1): void {
  const steps = currentFunction.value?.steps ?? [];
  const wanted = param("filter") ? matchesFilter : isNotable;
  for (let index = stepIndex.value + direction; steps[index]; index += direction) {
    if (wanted(steps[index]!)) return goToStep(index);
  }
}
