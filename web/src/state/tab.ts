// The tab on show. Source code opens on its answer, and anything else on a pass's diff.

import { computed } from "@preact/signals";
import { host } from "../host";
import { BUILTIN } from "./engines";
import { comparesTraces, main, overview } from "./traces";
import { type ViewKey, param } from "./view";

export const isSourceCode = computed(() => overview.value?.format === "c");

/** Loops are surveyed by the server that has compiled the text. */
export const hasLoops = computed(
  () => isSourceCode.value && host().hasServer && main.shown.value?.engine !== BUILTIN,
);

/** Who pastes `@src` and `@tgt` asks whether the rewrite is right, so that opens on the Run tab. */
export const isRewrite = computed(() =>
  overview.value?.notices.some(({ id }) => id === "src-to-tgt"),
);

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

export const tab = computed((): string => {
  const chosen = param("tab");
  if (chosen) return isAnswer(chosen) && !ANSWERS[chosen]!() ? "diff" : chosen;
  const hasFailed = overview.value?.functions.some(({ failed }) => failed);
  if (hasFailed || comparesTraces.value || OF_A_PASS.some(param)) return "diff";
  if (isRewrite.value) return "run";
  return Object.keys(ANSWERS).find((id) => ANSWERS[id]!()) ?? "diff";
});

/** What keeps the address on this tab, whatever else goes into it. */
export function sameTab(): { tab?: string } {
  return isAnswer(tab.value) ? { tab: tab.value } : {};
}
