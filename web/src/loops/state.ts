// The loops of the open file, the one that is selected, and the fixes that were applied.

import { batch, computed, effect, signal } from "@preact/signals";
import { fetchLoops } from "../api";
import { followCommand } from "../frame/Chooser";
import type { LoopFix, LoopRow, LoopSurvey } from "../routes";
import { edit } from "../state/editing";
import { BUILTIN } from "../state/engines";
import { input } from "../state/input";
import { currentFunction, goToFunction } from "../state/position";
import type { Product } from "../state/produce";
import { messageOf } from "../state/resource";
import { main, overview } from "../state/traces";
import { type View, numberParam, param, setView } from "../state/view";
import { applyHunks, readPatch } from "./patch";

export interface Surveyed {
  /** The compile that it is about. */
  product: Product;
  survey?: LoopSurvey;
  isTryingFixes?: boolean;
  error?: string;
}

export const surveyed = signal<Surveyed>();

async function load(product: Product, signal: AbortSignal): Promise<void> {
  const { name, text = "", test } = product.recipe.input;
  const { engine, recipe } = product;
  const request = { name, source: text.toWellFormed(), pick: recipe.pick, engine, test };
  let survey: LoopSurvey | undefined;
  try {
    survey = await fetchLoops({ ...request, fixes: false }, signal);
    const isTryingFixes = survey.loops.some(({ missed }) => missed);
    surveyed.value = { product, survey, isTryingFixes };
    if (isTryingFixes) surveyed.value = { product, survey: await fetchLoops(request, signal) };
  } catch (error) {
    if (!signal.aborted) surveyed.value = { product, survey, error: messageOf(error) };
  }
}

/** Surveys each compile that the server has run, until the function that it gives is called. */
export function keepSurveyCurrent(): () => void {
  const recipe = computed(() => main.shown.value?.recipe);
  return effect(() => {
    const [product, last] = [recipe.value && main.shown.peek(), surveyed.peek()];
    const isKnown = last?.product.recipe === product?.recipe && !last?.isTryingFixes;
    if (!product?.engine || product.engine === BUILTIN || isKnown) return;
    const request = new AbortController();
    void load(product, request.signal);
    return () => request.abort();
  });
}

/** False while the text or the command has moved on. */
export const isCurrent = computed(() => {
  const recipe = surveyed.value?.product.recipe;
  const line = recipe?.pick.kind === "command" ? recipe.pick.line : undefined;
  return recipe?.input === input.value && line === param("cmd");
});

const rows = computed(() => surveyed.value?.survey?.loops ?? []);

const copiesAt = (name: string | undefined, line: number | undefined) =>
  rows.value.filter((row) => row.function === name && row.line === line);

/** Without a line in the address, the function's first loop that was missed. */
export const selected = computed((): LoopRow | undefined => {
  const name = param("fn");
  const own = rows.value.filter((row) => row.function === name);
  const line = numberParam("line");
  const near = line === undefined ? [] : own.filter((row) => row.line >= line);
  return (
    copiesAt(name, line)[numberParam("copy") ?? 0] ??
    near[0] ??
    own.find(({ missed }) => missed) ??
    own[0] ??
    (name ? undefined : (rows.value.find(({ missed }) => missed) ?? rows.value[0]))
  );
});

function goTo(row: LoopRow, more: View): void {
  const copy = copiesAt(row.function, row.line).indexOf(row);
  const fields = { line: String(row.line), copy: copy > 0 ? String(copy) : undefined, ...more };
  const index = overview.value?.functions.findIndex(({ name }) => name === row.function) ?? -1;
  const isOpen = row.function === currentFunction.value?.summary.name && more.tab === "loops";
  if (index < 0 || isOpen) setView({ fn: row.function, ...fields }, "replace");
  else goToFunction(index, fields);
}

export function select(row: LoopRow): void {
  if (row !== selected.value || !param("line")) goTo(row, { tab: "loops" });
}

export function showPass(row: LoopRow, pass: string): void {
  goTo(row, { tab: "diff", pass });
}

/** A text and a command. Without a command, the file's own is followed. */
interface Version {
  text: string;
  command?: string;
}

const history = signal<{ title: string; before: Version; after: Version }[]>([]);

/** The last fix, as long as nothing else was changed since. */
export const undoable = computed(() => {
  const last = history.value.at(-1);
  const isAsLeft = last?.after.text === input.value?.text && last?.after.command === param("cmd");
  return isAsLeft ? last : undefined;
});

/** What a fix makes of the open file. Nothing if it edits another, or lines that were tidied. */
export function versionWith({ patch, flags }: LoopFix): Version | undefined {
  const { product, survey } = surveyed.value ?? {};
  let text = product?.recipe.input.text;
  for (const { file, hunks } of readPatch(patch ?? "")) {
    text = file === survey?.file && text !== undefined ? applyHunks(text, hunks) : undefined;
  }
  const own = param("cmd");
  const command = flags.length ? [own ?? product?.overview.command, ...flags].join(" ") : own;
  return text === undefined ? undefined : { text, command };
}

function change({ text, command }: Version): void {
  batch(() => {
    if (text !== input.value?.text) edit(text);
    if (command !== param("cmd")) followCommand(command ?? "");
    setView({ tab: "loops" }, "replace");
  });
}

export function apply(row: LoopRow, fix: LoopFix): void {
  const [before, after] = [
    { text: input.value?.text ?? "", command: param("cmd") },
    versionWith(fix),
  ];
  if (!after) return;
  select(row);
  history.value = [...(undoable.value ? history.value : []), { title: fix.title, before, after }];
  change(after);
}

export function undo(): void {
  const last = undoable.value;
  if (!last) return;
  history.value = history.value.slice(0, -1);
  change(last.before);
}
