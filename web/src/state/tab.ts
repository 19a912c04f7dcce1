// The tab on show. Source code opens on its answer, a failing test on its failure, and anything
// else on a pass's diff.

import { computed } from "@preact/signals";
import { host } from "../host";
import { BUILTIN } from "./engines";
import { comparesTraces, main, overview } from "./traces";
import { type ViewKey, param, view } from "./view";

export const isSourceCode = computed(() => overview.value?.format === "c");

/** Loops are surveyed by the server that has compiled the text. */
export const hasLoops = computed(
  () => isSourceCode.value && host().hasServer && main.shown.value?.engine !== BUILTIN,
);

/** Who pastes `@src` and `@tgt` asks whether the rewrite is right, so that opens on the Run tab. */
const isRewrite = computed(() => overview.value?.notices.some(({ id }) => id === "src-to-tgt"));

const namesALoop = computed(() =>
  /\b(for|while)\s*\(/.test(main.shown.value?.recipe.input.text ?? ""),
);

/** The tabs that are about the result, and no one pass. The first that applies opens. */
const ANSWERS: Record<string, () => boolean> = {
  loops: () => hasLoops.value && (param("tab") === "loops" || namesALoop.value),
  code: () => isSourceCode.value,
};

/** An address with one of these, and no tab, is about a pass. */
const OF_A_PASS: ViewKey[] = ["pass", "at", "name", "since"];

export function isAnswer(id: string | undefined): boolean {
  return id !== undefined && Object.hasOwn(ANSWERS, id);
}

/** A crash is shown at its pass, and a command of the user's is not checked. */
const opensOnFailure = computed(() => {
  const { test, functions = [] } = overview.value ?? {};
  const hasCrashed = functions.some(({ failed }) => failed);
  return test?.status.kind === "fail" && !hasCrashed && !param("cmd");
});

/** These are about the test. Any other field shows that the user is looking at a function. */
const OF_THE_TEST = ["engine", "run", "check"];

export const tab = computed((): string => {
  const chosen = param("tab");
  if (chosen) return isAnswer(chosen) && !ANSWERS[chosen]!() ? "diff" : chosen;
  const hasFailed = overview.value?.functions.some(({ failed }) => failed);
  if (hasFailed || comparesTraces.value || OF_A_PASS.some(param)) return "diff";
  if (isRewrite.value) return "run";
  const fields = Object.entries(view.value.fields);
  const isFresh = fields.every(([key, value]) => value === undefined || OF_THE_TEST.includes(key));
  if (opensOnFailure.value && isFresh) return "checks";
  return Object.keys(ANSWERS).find((id) => ANSWERS[id]!()) ?? "diff";
});

/** What keeps the address on this tab, whatever else goes into it. */
export function sameTab(): { tab?: string } {
  return isAnswer(tab.value) || tab.value === "checks" ? { tab: tab.value } : {};
}
