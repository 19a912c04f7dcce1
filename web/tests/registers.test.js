// The Registers tab.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";

const test = browserTests();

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
