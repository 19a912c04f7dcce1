// The two snapshots that the Diff and the Graph compare. Usually they are one step's.

import { computed, signal } from "@preact/signals";
import { call } from "../core/client";
import type { DiffOptions, FunctionRef, Pair, Side } from "../core/protocol";
import { engineTitle } from "./engines";
import { type OpenFunction, currentFunction, findStep, stepIndex } from "./position";
import { resource } from "./resource";
import { tab } from "./tab";
import { main, second } from "./traces";
import { param } from "./view";

export interface Half {
  snapshot: Pair["before"];
  title: string;
  /** Where it stands in the current function's steps, if it does. Only then can lines be followed. */
  moment?: { step: number; side: Side };
}

export interface Comparison extends Record<Side, Half> {
  pair: Pair;
  of: FunctionRef;
  /** Why the sides are the same, where that is not because a pass left the function alone. */
  idle?: string;
  /** Stays the same through edits and changes of option, when a view should keep its place. */
  subject: string;
}

const narrowScreen = matchMedia("(width < 760px)");
export const isNarrow = signal(narrowScreen.matches);
narrowScreen.addEventListener("change", ({ matches }) => (isNarrow.value = matches));

const lacksRoom = computed(() => isNarrow.value || param("tab") === "source");

export const diffOptions = computed((): DiffOptions => ({
  compact: !param(tab.value === "code" ? "directives" : "full"),
  strict: Boolean(param("strict")),
  unified: Boolean(param("unified")) || lacksRoom.value,
  context: 3,
  readable: !param("symbols"),
}));

/** How the second trace's functions and steps line up with those of the main one, on the right. */
export const alignment = resource(() => {
  const [left, right] = [second.shown.value?.trace, main.shown.value?.trace];
  if (!left || !right || second.shown.value?.withheld || second.failure.value) return undefined;
  return call("compare", { left, right }).then((functions) => ({ left, functions }));
}).data;

function halfAt(open: OpenFunction, index: number, side: Side): Half {
  const step = open.steps[index];
  return {
    snapshot: { trace: open.of.trace, id: step?.[side] ?? open.summary.initial },
    title: step ? `${side} ${step.pass.id}` : "as read",
    moment: { step: index, side },
  };
}

function traceTitles(): [second: string, main: string] {
  const [left, right] = [second.shown.value, main.shown.value];
  const sameFile = left?.recipe.input.identity === right?.recipe.input.identity;
  if (!sameFile) return [left?.recipe.input.name ?? "", right?.recipe.input.name ?? ""];
  if (left?.engine === right?.engine) return ["other command", "this command"];
  return [engineTitle(left?.engine ?? ""), engineTitle(right?.engine ?? "")];
}

function acrossTraces(open: OpenFunction, index: number): [Half, Half] | undefined {
  const aligned = alignment.value;
  const steps = aligned?.functions.find(({ right }) => right === open.of.function)?.steps ?? [];
  // The last step also answers for all that the second trace runs after it.
  const pair =
    steps[
      index + 1 < open.steps.length
        ? steps.findIndex(({ right }) => right === index)
        : steps.length - 1
    ];
  if (!aligned || !pair) return undefined;
  const right = halfAt(open, index, "after");
  const [leftTitle, rightTitle] = traceTitles();
  return [
    { snapshot: { trace: aligned.left, id: pair.leftSnapshot }, title: leftTitle },
    { ...right, title: `${rightTitle}, ${right.title}` },
  ];
}

function whyIdle({ steps }: OpenFunction, before: Half, after: Half): string | undefined {
  if (!before.moment || !after.moment) return undefined;
  const between = steps.slice(before.moment.step, after.moment.step + 1);
  if (between.length === 0) return "no pass ran";
  const stopped = between.find(({ status }) => status.kind !== "ran");
  return (
    stopped && `${stopped.pass.id} ${stopped.status.kind === "failed" ? "failed" : "did not run"}`
  );
}

function halves(open: OpenFunction, index: number): [Half, Half] {
  if (tab.value === "code") {
    const end = halfAt(open, open.steps.length - 1, "after");
    return [end, end];
  }
  const across = acrossTraces(open, index);
  if (across) return across;
  const replay = open.steps[index]?.replay;
  if (param("replay") && replay?.kind === "differs") {
    const { trace } = open.of;
    return [
      { snapshot: { trace, id: replay.llvm }, title: "LLVM's result" },
      { snapshot: { trace, id: replay.builtin }, title: "the built-in pass's result" },
    ];
  }
  const since = findStep(open.steps, param("since"));
  const [first, last] =
    since < 0 ? [index, index] : [Math.min(since, index), Math.max(since, index)];
  return [halfAt(open, first, "before"), halfAt(open, last, "after")];
}

export function isOneSnapshot({ before, after }: Pick<Pair, Side>): boolean {
  return before.trace === after.trace && before.id === after.id;
}

export const comparison = computed((): Comparison | undefined => {
  const open = currentFunction.value;
  if (!open) return undefined;
  const [before, after] = halves(open, stepIndex.value);
  const snapshots = { before: before.snapshot, after: after.snapshot };
  const unified = diffOptions.value.unified || isOneSnapshot(snapshots);
  return {
    before,
    after,
    pair: { ...snapshots, options: { ...diffOptions.value, unified } },
    of: open.of,
    idle: isOneSnapshot(snapshots) ? whyIdle(open, before, after) : undefined,
    subject: [open.summary.name, stepIndex.value, before.title].join("\n"),
  };
});
