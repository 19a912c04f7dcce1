// What the page shows for each family of built-in passes.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { fixture } from "./support/environment.js";
import { eventually } from "./support/explorer.js";
import { OLD_MVE, OLD_NEON } from "./support/old-tests.js";

const test = browserTests();

for (const { file, pasted } of OLD_MVE) {
  test(`${file.name} is tail-predicated, and so is its pasted twin`, async (explorer) => {
    await explorer.openFile(file);
    await explorer.sees(".verdict", /✓ (\d+) of \1 checks/);
    await explorer.sees(".line.added", "MVE_DLSTP_32");
    await explorer.sees(".line.removed", "MVE_VCTP32");
    await explorer.sees(".reason .badge", "tail-predicated");
    await explorer.sees(".checklist summary", /(\d+) of \1 rules passed/);
    const original = await explorer.changes();

    await explorer.page.locator(".line.removed", { hasText: "MVE_VCTP32" }).click();
    await explorer.sees(".inspector .reason", /\w/);
    await explorer.tab("Graph");
    await explorer.sees(".loop.applied", "tail-predicated");

    await explorer.pasteAtHome(pasted);
    await explorer.sees(".message", /line \d+/);
    assert.deepEqual(await explorer.changes(), original);
  });
}

/** Each pass that changes something, with its changes and the blocks of its graph. */
async function walkThroughPasses(explorer) {
  await explorer.changes();
  const seen = [];
  for (const pass of await explorer.page.locator(".passes .item:has(.mark.accent)").all()) {
    const name = await pass.locator(".item-name").textContent();
    await pass.click();
    await explorer.sees(".diff-title", `after ${name}`);
    const changes = await explorer.changes();
    await explorer.tab("Graph");
    await explorer.sees(".block.changed", /\w/);
    seen.push({ name, changes, blocks: await explorer.page.locator(".block").count() });
    await explorer.tab("Diff");
  }
  return seen;
}

for (const { file, pasted, header } of OLD_NEON) {
  test(`${file.name} and its pasted twin step through every stage alike`, async (explorer) => {
    await explorer.openFile(file);
    const original = await walkThroughPasses(explorer);
    await explorer.sees(".verdict", "✓");
    const stages = `lens-simplify dce lens-isel lens-hoist lens-post-increment lens-leave-ssa
      lens-regalloc postrapseudos arm-pseudo lens-branches lens-asm`.split(/\s+/);
    assert.deepEqual(
      original.map(({ name }) => name).filter((name) => stages.includes(name)),
      stages,
    );
    await explorer.page.locator(".passes .item", { hasText: "lens-simplify" }).first().click();
    await explorer.sees(".why header", "not LLVM's");

    await explorer.pasteAtHome(pasted);
    assert.deepEqual(await walkThroughPasses(explorer), original);
  });

  test(`Upgrade shows its diff before it changes ${file.name}`, async (explorer) => {
    await explorer.openFile(file);
    await explorer.tab("Source");
    await explorer.button("Upgrade").click();
    await explorer.sees("dialog .line.removed", `${header}i8*`);
    await explorer.sees("dialog .line.added", `${header}ptr`);
    await explorer.button("Apply").click();
    await explorer.sees(".cm-line", `${header}ptr`);
    await explorer.button("Upgrade").click();
    await explorer.sees("dialog", "nothing to respell");
  });
}

test("the solver steps forward and back on the graph", async (explorer) => {
  const reached = () =>
    explorer.page
      .locator(".block:not(.unreached)")
      .evaluateAll((all) => all.map(({ dataset }) => dataset.label));
  const seesReached = (labels) =>
    eventually(async () => assert.deepEqual((await reached()).sort(), labels));
  await explorer.openFixture("hexagon/flag-in-loop.mir");
  await explorer.sees(".line.before:has(.note.constant)", "%2:intregs = PHI");
  await explorer.sees(".line.unreached", "A2_tfrsi 1");

  await explorer.tab("Graph");
  await explorer.button("Fit").click();
  await seesReached(["bb.0", "bb.1", "bb.3", "bb.4"]);
  assert.equal(await explorer.page.locator(".edge.unreached").count(), 2);

  await explorer.button("Back to the start").click();
  await seesReached([]);
  await explorer.seesNo(".note.cell");
  await explorer.button("One move forward").click();
  await seesReached(["bb.0"]);
  await explorer.press(".", ".");
  await explorer.sees(".solver .move", /%1.* 0/);
  await explorer.sees(".graph-line:has(.note.newest)", "A2_tfrsi 0");
  await explorer.press(",");
  await explorer.seesNo(".note.constant");
});

test("a value that is not constant leads back to the first unknown one", async (explorer) => {
  await explorer.openFixture("hexagon/why-not-constant.mir");
  await explorer.page.locator(".line", { hasText: "C2_cmpgti" }).locator(".note.cell").click();
  await explorer.sees(".constant h3", "Why is %4 not constant?");
  await explorer.sees(".constant li:last-child", /first unknown value.*L2_loadri_io/);
});

test("each overlay shows in the diff and on the graph", async (explorer) => {
  const expected = {
    "Live registers": /A2_tfrsi 0.*live: %0 %1/,
    "Reaching definitions": /A2_addi.*%4 ← line \d+/,
    Dominators: /bb\.3.*dominated by bb\.1, bb\.0/,
    "Loop depth": /bb\.3.*loop depth 1/,
  };
  await explorer.openFixture("hexagon/flag-in-loop.mir");
  for (const [tab, line] of Object.entries({ Diff: ".line", Graph: ".graph-line" })) {
    await explorer.tab(tab);
    for (const [label, text] of Object.entries(expected)) {
      await explorer.choose("Overlay", { label });
      await explorer.sees(line, text);
    }
  }
  await explorer.choose("Overlay", { label: "No overlay" });
  await explorer.seesNo(".note.fact");
});

test("a lane mask that stays has its cause, and recurrences show beside the IR", async (explorer) => {
  await explorer.openFixture("mve/mask-hidden-constant.ll", "fn=hidden");
  await explorer.sees(".reason", /consthoist has hidden the 131068/);
  await explorer.choose("Overlay", { label: "Recurrences" });
  for (const [tab, line] of Object.entries({ Diff: ".line", Graph: ".graph-line" })) {
    await explorer.tab(tab);
    await explorer.sees(line, /loop:.*trip count/);
    await explorer.sees(line, /%at = .*\{%p,\+,16\}/);
  }
});

test("assembly leads back to its IR, and the allocator shows its live ranges", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(fixture("codegen/edge-filter.ll"));
  await explorer.sees(".message", "not LLVM's");
  await explorer.tab("Registers");
  await explorer.seesPass("lens-regalloc");
  await explorer.sees(".registers .strip", /[1-9]\d* spilled/);
  await page.locator(".bar.register.starts").first().click();
  await explorer.sees(".mentions", "has 1 definition");

  await explorer.tab("Diff");
  await page.getByRole("searchbox", { name: "Filter passes" }).fill("vld3.8");
  await explorer.press("Enter");
  await explorer.sees(".lineage", /@llvm.arm.neon.vld3.*VLD3.*vld3.8/);
});
