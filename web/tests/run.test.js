// The Run tab.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";
import { eventually } from "./support/explorer.js";

const test = browserTests();

async function setArgument(explorer, name, text) {
  await explorer.page.getByRole("textbox", { name, exact: true }).fill(text);
  await explorer.press("Enter");
}

function seesInactiveLanes(explorer, register, wanted) {
  const lanes = explorer.page.locator(`.run-side.after .value[data-name="${register}"] .cell`);
  return eventually(async () => {
    const found = await lanes.evaluateAll((all) => all.map((it) => it.matches(".inactive")));
    assert.deepEqual(found, wanted);
  });
}

test("the last round of a loop over 7 elements switches one lane off", async (explorer, newProfile) => {
  const { page } = explorer;
  await explorer.openFixture("mve/inactive-lanes.mir", "fn=default_inside");
  await explorer.tab("Run");
  await explorer.sees(".run-verdict", /No difference in \d+ runs.*no proof.*% fewer/);
  assert.equal(await page.getByRole("textbox", { name: "$r2" }).inputValue(), "7");

  await explorer.press("Home");
  await explorer.sees(".run-side.after header", /0 of \d+ instructions/);
  const absolute = page.locator(".run-side.after .line", { hasText: "MVE_VABS" });
  await absolute.click();
  await explorer.sees(".run-side.after .line.selected", "MVE_VABS");
  await seesInactiveLanes(explorer, "$q2", [false, false, false, false]);
  await absolute.click();
  await seesInactiveLanes(explorer, "$q2", [false, false, false, true]);
  await explorer.sees('.run-side.after .value[data-name="$lr"]', /^\$lr3$/);

  await explorer.press(".");
  await explorer.sees(".run-side.after .line.selected", "MVE_VSTRW");
  const stored = page.locator(".run-side.after .memory tr", { hasText: "$r0" }).locator(".written");
  await eventually(async () => assert.equal(await stored.count(), 7));
  await explorer.press(",");
  await explorer.sees(".run-side.after .line.selected", "MVE_VABS");

  const colleague = await newProfile();
  await colleague.visit(await explorer.shareLink());
  await seesInactiveLanes(colleague, "$q2", [false, false, false, true]);

  await setArgument(explorer, "$r2", "5");
  await seesInactiveLanes(explorer, "$q2", [false, true, true, true]);
  await setArgument(explorer, "$r2", "five");
  await explorer.sees(".run-view [role=alert]", "$r2");
});

test("a counterexample's link opens it", async (explorer, newProfile) => {
  await explorer.openFile(testdata("cases/lanai-swapped-sub.mir"));
  await explorer.page.locator('.passes .run-mark[title="Counterexample"]').waitFor();
  await explorer.tab("Run");
  await setArgument(explorer, "$r7", "1");
  await explorer.sees(".run-outcome", "both sides give the same");
  await explorer.button(/Show the input/).click();

  const colleague = await newProfile();
  await colleague.visit(await explorer.shareLink());
  await colleague.sees(".run-outcome", /\$rv.*Before: 10 After: 20/);
  const values = ["$r6", "$r7"].map((name) =>
    colleague.page.getByRole("textbox", { name }).inputValue(),
  );
  assert.deepEqual(await Promise.all(values), ["1", "2"]);
});

test("the home page's tour shows both miscompiles", async (explorer) => {
  for (const [title, subject] of [
    ["LLVM miscompiles a swapped subtraction", "the result in $rv"],
    ["LLVM 22 forgets the inactive lanes", "lanes 1, 2, 3 of the result"],
  ]) {
    await explorer.visit("");
    await explorer.page.getByRole("link", { name: title }).click();
    await explorer.sees(".run-verdict", "Counterexample");
    await explorer.sees(".run-outcome", subject);
  }
});

test("an instruction without semantics is named, and is no pass", async (explorer) => {
  await explorer.openFixture("hexagon/branches.mir", "fn=hardware_loop&tab=run");
  await explorer.sees(".run-verdict", /Could not execute.*J2_loop0i/);
});

const testWithLlvm = browserTests({ withLlvm: true });

testWithLlvm("an AArch64 NEON loop is stepped lane by lane", ["llc"], async (explorer) => {
  const { page } = explorer;
  await explorer.openFixture("aarch64/post-increment.mir", "fn=louder&tab=run");
  await explorer.sees(".run-verdict", /No difference in \d+ runs/);
  const value = (name) => `.run-side.after .value[data-name="${name}"]`;
  const seesLanes = (name, check) =>
    eventually(async () => check((await explorer.texts(`${value(name)} .cell`)).map(Number)));

  await explorer.press("Home");
  const sum = page.locator(".run-side.after .line", { hasText: "SQADDv8i16" });
  await page.locator(".run-side.after .line", { hasText: "LDRQpost" }).click();
  await seesLanes("$q0", (lanes) => assert.deepEqual(lanes, Array(8).fill(32760)));
  await explorer.sees(value("$x1"), /0x\w+010$/);
  const samples = (await explorer.texts(`${value("$q1")} .cell`)).map(Number);
  assert.ok(samples.length === 8 && samples.some((sample) => sample > 7));
  await sum.click();
  const saturated = samples.map((sample) => Math.min(sample + 32760, 32767));
  await seesLanes("$q1", (lanes) => assert.deepEqual(lanes, saturated));

  await sum.click();
  await explorer.sees(value("$x1"), /0x\w+020$/);
  await explorer.sees(value("$w2"), /^\$w26$/);
});

test("the tour's AArch64 loop runs without an LLVM", async (explorer) => {
  await explorer.openFixture("aarch64/absolute-differences.ll", "fn=distance&tab=run");
  await explorer.sees(".run-verdict", /No difference in \d+ runs/);
  await explorer.page.locator(".run-side.after .line", { hasText: "%pairs = " }).click();
  const lanes = '.run-side.after .value[data-name="%pairs"] .cell';
  await eventually(async () => assert.equal((await explorer.texts(lanes)).length, 8));
});
