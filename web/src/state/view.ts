// All that the user chose to look at. It lives in the address, so its keys are a stored format:
// add keys freely, but never change what one means. Keys that this version lacks are kept.

import { type ReadonlySignal, computed, signal } from "@preact/signals";

export type ViewKey =
  | "engine" // An engine's id. Without it, the built-in one wherever it can serve.
  | "run" // The RUN line to follow, from 1.
  | "cmd" // A command to follow instead.
  | "fn"
  | "pass" // A step: see `stepName`.
  | "tab"
  | "full" // Compact is off.
  | "strict" // Renumbering counts as a change.
  | "unified"
  | "symbols" // Code has its mangled symbols, and not readable names.
  | "directives" // The Code tab shows them.
  | "shown" // The graph's side: `before`, `after` or `both`.
  | "folded" // The panels below the code are folded away.
  | "overlay"
  | "move" // How many of the solver's moves have been made. Without it, all.
  | "args" // A run's arguments, with `;` between them.
  | "memory" // What its memory holds. Without it, the run has its default input.
  | "seed"
  | "pinned" // What else the search chose for a run, a line each.
  | "ran" // The instructions executed: `BEFORE,AFTER`. Without it, all.
  | "cells" // The bits in a cell of memory.
  | "at" // The selected line: `STEP:SIDE:LINE`, both from 0.
  | "name" // The selected register, value or block.
  | "line" // The selected line of the source, from 1.
  | "copy" // The selected copy of the loop on that line, from 0.
  | "missed" // The Loops tab lists only the loops that were missed.
  | "check" // The selected directive: `RUN:REPORT:DIRECTIVE`, all from 0.
  | "filter" // Part of the name of the passes to list.
  | "since" // A step whose input is the diff's left side.
  | "replay" // The diff is between LLVM's result and the built-in pass's.
  | "vs" // The engine of a second trace, which is the diff's left side.
  | "vsCmd"; // Its command, where that differs.

export type View = Partial<Record<ViewKey, string>>;

/** Whether Back undoes a change. Small, frequent ones replace the history's last entry. */
export type History = "push" | "replace";

export const view = signal<{ fields: View; history: History }>({ fields: {}, history: "replace" });

const params = new Map<ViewKey, ReadonlySignal<string | undefined>>();

/** One field. Who reads it is not woken by changes to the others. */
export function param(key: ViewKey): string | undefined {
  let field = params.get(key);
  if (!field) params.set(key, (field = computed(() => view.value.fields[key])));
  return field.value;
}

export function numberParam(key: ViewKey): number | undefined {
  const text = param(key);
  return text !== undefined && /^\d{1,9}$/.test(text) ? Number(text) : undefined;
}

/** An undefined field is removed. */
export function setView(changes: View, history: History = "push"): void {
  view.value = { fields: { ...view.peek().fields, ...changes }, history };
}

export function toggleParam(key: ViewKey): void {
  setView({ [key]: param(key) ? undefined : "1" });
}

export function encodeView(fields: View): string {
  const present = Object.entries(fields).filter(([, value]) => value !== undefined);
  return new URLSearchParams(present).toString();
}

export function decodeView(text: string): View {
  return Object.fromEntries(new URLSearchParams(text));
}
