// The trace that is explored, and the second one that it may be compared with.

import { computed, effect, signal, untracked } from "@preact/signals";
import type { Pick } from "../core/protocol";
import { type Input, input } from "./input";
import type { Recipe } from "./produce";
import { Runner } from "./runner";
import { numberParam, param } from "./view";

export const main = new Runner();
export const second = new Runner();

/** Another file to compare with. Unlike another engine or command, no link can hold it. */
export const secondInput = signal<Input>();

export const overview = computed(() => main.shown.value?.overview);

const pick = computed((): Pick => {
  const [line, run] = [param("cmd"), numberParam("run")];
  if (line) return { kind: "command", line };
  return run ? { kind: "runLine", index: run - 1 } : { kind: "auto" };
});

function secondRecipe(): Recipe | undefined {
  if (secondInput.value) return { input: secondInput.value, pick: { kind: "auto" } };
  const [engine, line] = [param("vs"), param("vsCmd")];
  if (!input.value || !engine) return undefined;
  return { input: input.value, engine, pick: line ? { kind: "command", line } : pick.value };
}

export const comparesTraces = computed(() => secondRecipe() !== undefined);

export function keepTracesCurrent(): void {
  const follow = (runner: Runner, recipeOf: () => Recipe | undefined) =>
    effect(() => {
      const recipe = recipeOf();
      untracked(() => runner.request(recipe));
    });
  follow(
    main,
    () => input.value && { input: input.value, engine: param("engine"), pick: pick.value },
  );
  follow(second, secondRecipe);
}
