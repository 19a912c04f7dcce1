// The main job: a test's diff, graph, checks and reasons.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";
import { SUM_IR, lanaiTest, longFunction } from "./support/inputs.js";
import { OLD_LANAI } from "./support/old-tests.js";

const test = browserTests();

test("the home page leads to a diff in one click", async (explorer) => {
  await explorer.visit("");
  await explorer.page.getByRole("link", { name: "Open an example" }).click();
  assert.notDeepEqual(await explorer.changes(), { removed: [], added: [] });
  await explorer.sees(".verdict", /✓ (\d+) of \1 checks/);
});

for (const { file, folds, compare, stays, lastGraph } of OLD_LANAI) {
  test(`${file.name} shows each fold, and why others stay`, async (explorer) => {
    await explorer.openFile(file);
    await explorer.sees(".verdict", /✓ (\d+) of \1 checks/);
    await explorer.seesPass("peephole-opt");

    await explorer.chooseFunction(folds);
    await explorer.sees(".line.removed", "SFSUB_F_RI_LO");
    await explorer.sees(".line.added", "SUB_F_R");
    await explorer.sees(".reason.applied", "SUB_R");

    const causes = new Set();
    for (const name of stays) {
      await explorer.chooseFunction(name);
      await eventually(async () => {
        const [rule] = await explorer.texts(".reason.declined .rule-id");
        assert.ok(rule && !causes.has(rule), `${name} is declined by ${rule}`);
        causes.add(rule);
      });
      await explorer.sees(".reason.declined .remedy", "To change this");
    }

    await explorer.tab("Graph");
    await explorer.button("Fit").click();
    await eventually(async () =>
      assert.equal(await explorer.page.locator(".block").count(), lastGraph.blocks),
    );
    assert.equal(await explorer.page.locator(".edge").count(), lastGraph.edges);

    await explorer.tab("Checks");
    await explorer.page
      .locator(".directive", { hasText: / SUB_F_R / })
      .first()
      .click();
    await explorer.sees(".output .selected mark", "SUB_F_R");
    await explorer.sees(".finding", /Uses IN1 = %\d/);
  });

  test(`an edit to ${file.name} changes the result, and a link takes both along`, async (explorer, newProfile) => {
    await explorer.openFile(file);
    await explorer.chooseFunction(folds);
    await explorer.tab("Source");
    await explorer.replaceInSource(`${compare}, 0`, `${compare}, 41`);
    await explorer.sees(".verdict", "✗");
    await explorer.tab("Diff");
    await explorer.page.getByLabel("Compact").uncheck();
    await explorer.token("41").click();

    const colleague = await newProfile();
    await colleague.visit(await explorer.shareLink());
    await colleague.sees(".line.selected", `${compare}, 41`);
    await colleague.sees('.functions [aria-current="true"]', folds);
    await colleague.sees(".verdict", "✗");
    assert.equal(await colleague.page.getByLabel("Compact").isChecked(), false);
  });

  test(`keys step through ${file.name} and the tabs, and Back retraces them`, async (explorer) => {
    const { page } = explorer;
    await explorer.openFile(file);
    await explorer.chooseFunction(stays[0]);
    await eventually(() => assert.match(page.url(), new RegExp(`fn=${stays[0]}`)));
    await explorer.press("]");
    await explorer.sees(".line.added", "SUB_F_R");
    await explorer.press("n");
    await explorer.sees(".line.selected", "SUB_R");
    await explorer.press("ArrowUp");
    await eventually(() => assert.match(page.url(), new RegExp(`fn=${folds}.*at=`)));
    await explorer.press("2");
    await explorer.sees(".graph-line.selected", "SUB_R");
    await eventually(() => assert.match(page.url(), /tab=graph/));

    await page.goBack();
    await explorer.sees(".line.selected", "SUB_R");
    await page.goBack();
    await explorer.sees('.functions [aria-current="true"]', stays[0]);
    await page.goForward();
    await explorer.sees('.functions [aria-current="true"]', folds);

    await explorer.press("?");
    await explorer.sees("dialog", "Next and previous function");
    await explorer.press("Escape", "/");
    assert.equal(await page.evaluate(() => document.activeElement.name), "q");
  });
}

test("hovers explain, and a selected register is marked wherever it stands", async (explorer) => {
  await explorer.openFile(lanaiTest(["CHECK: SUB_F_R"]));
  await explorer.token("SELECT").hover();
  await explorer.sees("[role=tooltip]", "SELECT");
  await explorer.token("%0").hover();
  await explorer.sees("[role=tooltip]", "1 definition, 2 uses");
  await explorer.token("%0").click();
  await eventually(async () =>
    assert.equal((await explorer.texts(".line.before .t-named")).length, 3),
  );
  await explorer.sees(".mentions", "%0 has 1 definition");
});

test("hovers explain IR too", async (explorer) => {
  await explorer.openFile({ name: "sum.ll", text: `; opt -passes=dce -S\n${SUM_IR}` });
  await explorer.token("mul").hover();
  await explorer.sees("[role=tooltip]", /mul.*Multiplies/);
});

test("a graph zooms, and is saved with users' text as text", async (explorer) => {
  const { page } = explorer;
  const name = "</text><script>alert(1)</script>";
  const text = `define void @"${name}"() {\n"<b>":\n  call void @"${name}"()\n  br label %"<i>"\n"<i>":\n  ret void\n}\n`;
  await explorer.openFile({ name: "<img src=x>.ll", text });
  await explorer.sees(".functions .item", name);
  await explorer.tab("Graph");
  await explorer.sees(".graph-line", name);

  const width = async () => (await page.locator(".block").first().boundingBox()).width;
  const fitted = await width();
  await explorer.button("Zoom out").click();
  await eventually(async () => assert.ok((await width()) < fitted));

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    explorer.button("Save SVG").click(),
  ]);
  const svg = await readFile(await download.path(), "utf8");
  assert.match(svg, /^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  assert.match(svg, /&lt;script&gt;/);
  assert.doesNotMatch(svg, /<(script|b|i|img)\b/);
  assert.equal(await page.locator("#app :is(script, img, b, i)").count(), 0);
});

test("a long function has only its visible rows and blocks in the document", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(longFunction(4000));
  await explorer.sees(".line.added", "SUB_F_R");
  assert.ok((await page.locator(".row").count()) < 100);
  await page.getByRole("group", { name: "Diff" }).evaluate((list) => list.scrollTo(0, 1e9));
  await explorer.sees(".line", "RET implicit");
  assert.ok((await page.locator(".row").count()) < 100);

  await explorer.tab("Graph");
  await explorer.sees(".graph-line.added", "SUB_F_R");
  assert.ok((await page.locator(".block").count()) < 10);
});
