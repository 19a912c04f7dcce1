// The Registers tab.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";
import { eventually } from "./support/explorer.js";

const test = browserTests();
const testWithLlvm = browserTests({ withLlvm: true });

/** More floats at once than there are S registers, after a screenful of other code. */
function manyFloats() {
  const each = (count, line) => Array.from({ length: count }, (_, index) => line(index));
  const lines = [
    "; RUN: llc -mtriple=armv7-none-eabihf -mattr=+neon %s -o -",
    "define void @f(ptr %p) {",
    ...each(60, (index) => `%w${index} = load volatile i32, ptr %p`),
    ...each(34, (index) => `%v${index} = load volatile float, ptr %p`),
    ...each(34, (index) => `store volatile float %v${index}, ptr %p`),
    "ret void }",
  ];
  return { name: "floats.ll", text: lines.join("\n") };
}

test("a spill shows the class that ran out, and links to its lines", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(manyFloats());
  await explorer.tab("Registers");
  await explorer.sees(".registers .strip", "34 of 32 S registers");
  await explorer.sees(".pressure.over", "34");
  await explorer.sees(".reason", "Up to 34 S registers are needed at once, and there are 32.");

  const list = page.getByRole("group", { name: "Live ranges" });
  const links = page.locator(".reason", { hasText: "is spilled" }).first().locator(".line-link");
  for (const [index, opcode] of ["VLDRS", "VLDRS", "VSTRS"].entries()) {
    await list.evaluate((element) => element.scrollTo(0, 0));
    await links.nth(index).click();
    await explorer.sees(".ranges .line.selected", opcode);
    await eventually(async () => {
      const [line, view] = [
        await list.locator(".selected").boundingBox(),
        await list.boundingBox(),
      ];
      assert.ok(line.y >= view.y && line.y + line.height <= view.y + view.height);
    });
  }
});

test("a tuple is drawn in the column of each of its registers", async (explorer) => {
  await explorer.openFixture("codegen/rotate-channels.ll");
  await explorer.tab("Registers");
  const load = explorer.page.locator(".ranges .line", { hasText: "VLD4q8oddPseudo" });
  await load.locator(".bar").first().waitFor();
  const name = await load.locator("[data-span]").first().textContent();
  const columns = await load
    .locator(".lane")
    .evaluateAll(
      (lanes, name) => lanes.map((it) => !!it.querySelector(`[data-name="${name}"]`)),
      name,
    );
  const titles = await explorer.texts(".lane-titles .lane");
  assert.deepEqual(
    titles.filter((_, index) => columns[index]),
    ["q8", "q9", "q10", "q11"],
  );
});

testWithLlvm("a spill of greedy shows the values that were live", ["clang"], async (explorer) => {
  const { name, text } = testdata("c/pressure.c");
  await explorer.openFile({ name, text: `// clang -O2 --target=x86_64-linux-gnu\n${text}` });
  await explorer.tab("Registers");
  await explorer.seesPass("greedy");
  await explorer.sees(".registers .strip", "27 spilled. Live at once: up to 41 of 15 core");
  await explorer.button("%1 spilled").click();
  await explorer.sees(".incidents p", "41 core registers are needed, and there are 15.");
  const live = await explorer.texts(".incidents .values button");
  assert.equal(live.length, 41);
  assert.deepEqual([live[0], live[1]], ["%1 spilled", "%0 $rdi"]);
  await explorer.sees(".ranges .line.selected", /^!41.*MOV64rm.*%1 spilled$/);
});

testWithLlvm("a move that stays names its tuple", ["clang"], async (explorer) => {
  await explorer.openFile(testdata("loops/a64-tuple-mov.c"));
  await explorer.tab("Registers");
  await explorer.sees(".incidents p", /The tuple %\d+, in \$q1_q2, forces a move .* ST1Twov4s/);
  await explorer.sees(".ranges .line", /qsub1:qq = COPY .*move into/);
});
