// The trace that is explored, and the second one that it may be compared with.

import { computed, effect, untracked } from "@preact/signals";
import type { Pick } from "../core/protocol";
import { maySend } from "./consent";
import { type Input, input, secondInput } from "./input";
import type { Product, Recipe } from "./produce";
import { Runner } from "./runner";
import { numberParam, param } from "./view";

export const main = new Runner();
export const second = new Runner();

export const overview = computed(() => main.shown.value?.overview);

const pick = computed((): Pick => {
  const [line, run] = [param("cmd"), numberParam("run")];
  if (line) return { kind: "command", line };
  return run ? { kind: "runLine", index: run - 1 } : { kind: "auto" };
});

const runLinesOf = ({ text }: Input): string => text?.match(/\bRUN:.*/g)?.join("\n") ?? "";

/** What makes of `other` what `product` is of its own input. */
function samePick({ recipe, overview }: Product, other: Input): Pick {
  const { run, command, format } = overview;
  // A RUN line can do more than its first command does.
  if (run !== null && runLinesOf(recipe.input) === runLinesOf(other)) {
    return { kind: "runLine", index: run };
  }
  if (recipe.input.log || other.identity === recipe.input.identity) return recipe.pick;
  const onlyRead = format === "mir" ? "llc -run-pass=none" : "opt -S";
  return { kind: "command", line: command ?? onlyRead };
}

/** As JSON, so that an edit of the first file that changes none of it runs nothing anew. */
const secondSettings = computed(() => {
  const [first, file, line] = [main.shown.value, secondInput.value, param("vsCmd")];
  if (!first || first.recipe.input.identity !== input.value?.identity) return undefined;
  const pick = !file && line ? { kind: "command", line } : samePick(first, file ?? input.value);
  return JSON.stringify({ engine: file ? first.engine : param("vs"), pick });
});

export const comparesTraces = computed(() => Boolean(secondInput.value ?? param("vs")));

const testPath = computed(() => input.value?.test);

function secondRecipe(): Recipe | undefined {
  const settings = comparesTraces.value && secondSettings.value;
  if (!settings) return undefined;
  const { engine, pick } = JSON.parse(settings) as Recipe;
  // The same RUN lines read the same files beside the test.
  const file = secondInput.value && { ...secondInput.value, test: testPath.value };
  return recipeOf(file ?? input.value, engine, pick);
}

function recipeOf(input: Input | undefined, engine: string | undefined, pick: Pick) {
  return input && { input, engine, pick, maySend: Boolean(input.served) || maySend() };
}

export function keepTracesCurrent(): void {
  const follow = (runner: Runner, wanted: () => Recipe | undefined) =>
    effect(() => {
      const recipe = wanted();
      untracked(() => runner.request(recipe));
    });
  follow(main, () => recipeOf(input.value, param("engine"), pick.value));
  follow(second, secondRecipe);
}
