// The Loops tab.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";

const test = browserTests({ withLlvm: true });

const LOOK_UP = `// clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2
void look_up(int *d, const int *table, const int *index, int n) {
  for (int i = 0; i < n; i++)
    d[i] = table[index[i]];
}
`;

test(
  "a pasted loop gets its cause, and a fix that changes its verdict",
  ["clang"],
  async (explorer) => {
    const verdict = ".loop-card > .loop-line .loop-verdict";
    await explorer.pasteAtHome({ text: LOOK_UP });
    await explorer.sees(verdict, "✗ scalar");
    await explorer.sees(".loop-cause", "d and table may overlap");
    await explorer.sees(".loop-assumes", "d never overlaps table or index");
    await explorer.sees(".loop-patch .added", "int *restrict d");

    await explorer.button("Apply").first().click();
    await explorer.sees(verdict, "✓ tail-predicated");
    await explorer.sees(".loop-code", "letp");
    await explorer.tab("Source");
    await explorer.sees(".cm-line", "int *restrict d");

    await explorer.tab("Loops");
    await explorer.button("Undo").click();
    await explorer.sees(verdict, "✗ scalar");
    await explorer.button("loop-vectorize ›").click();
    await explorer.seesPass("LoopVectorizePass");
  },
);

test("a fix that is a flag goes into the command, and out again", ["clang"], async (explorer) => {
  const flags = explorer.page.getByLabel("Flags", { exact: true });
  await explorer.openFile(testdata("loops/u16-count.c"));
  const fix = explorer.page.locator(".loop-fix", { hasText: "-disable-constant-hoisting" });
  await fix.first().getByRole("button", { name: "Apply" }).click();
  await explorer.sees(".loops-status", "2 loops, 0 missed");
  assert.match(await flags.inputValue(), /-mllvm -disable-constant-hoisting$/);
  await explorer.button("Undo").click();
  await explorer.sees(".loops-status", "2 loops, 2 missed");
  assert.equal(await flags.inputValue(), "-ffast-math");
});

test("a tab that is chosen while clang runs stays open", ["clang"], async (explorer) => {
  let release;
  const chosen = new Promise((resolve) => (release = resolve));
  await explorer.page.route("**/api/v1/traces**", (route) => chosen.then(() => route.continue()));
  await explorer.openFile({ name: "look-up.c", text: LOOK_UP });
  await explorer.tab("Diff");
  await explorer.seesNo(".passes .item");
  release();
  await explorer.page.getByRole("tab", { name: "Loops" }).waitFor();
  await explorer.sees("[role=tab][aria-selected=true]", "Diff");
});
