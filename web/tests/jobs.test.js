// Whole jobs, from the home page on, as a new user does them.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";
import { eventually } from "./support/explorer.js";
import { lanaiTest } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });

test("learn why a C loop is not tail-predicated, and fix it", ["clang"], async (explorer) => {
  await explorer.pasteAtHome(testdata("cases/mve-why-not.c"));
  await explorer.sees(".functions .item", "sum");
  await explorer.tab("Diff");
  const explanations = {
    sum: /is tail-predicated/,
    swap_pairs: /arm-low-overhead-loops.*VREV64/,
    pair_products: /loop-vectorize.*steps by 2 elements/,
    biased_sum: /arm-low-overhead-loops.*VADDV/,
  };
  for (const [name, explanation] of Object.entries(explanations)) {
    await explorer.chooseFunction(name);
    await explorer.sees(".timeline", explanation);
  }

  await explorer.page.locator(".stage-mark", { hasText: "DLSTP" }).click();
  await explorer.seesPass("arm-low-overhead-loops");
  await explorer.sees(".why header", "confirmed against LLVM");
  await explorer.sees(".rule.failed .quote", "MVE_VADDV");

  await explorer.tab("Source");
  await explorer.replaceInSource(
    "vaddvaq_s32(s, vaddq_n_s32(vldrwq_z_s32(a, vctp32q(n)), 7))",
    "vaddvaq_p_s32(s, vaddq_n_s32(vldrwq_z_s32(a, vctp32q(n)), 7), vctp32q(n))",
  );
  await explorer.sees(".line.added", "MVE_DLSTP_32");
  await explorer.sees(".timeline", /is tail-predicated/);
});

test("find the pass that made one instruction", ["clang"], async (explorer) => {
  const { page } = explorer;
  await explorer.pasteAtHome(testdata("cases/neon-tuple-copy.c"));
  await explorer.sees(".functions .item", "swap_rb");
  await explorer.runCommand("clang --target=armv7a-none-eabihf -mfpu=neon -O2 -ffreestanding");
  await explorer.sees(".passes .item", "arm-isel");
  await page.getByRole("searchbox", { name: "Filter passes" }).fill("vorr");
  await explorer.press("Enter");
  await explorer.sees(".line.selected", "vorr");
  await explorer.sees(".lineage", /REG_SEQUENCE.*COPY.*postrapseudos.*VORRq.*vorr/);

  await page.locator(".event", { hasText: "postrapseudos" }).click();
  await explorer.seesPass("postrapseudos");
  await explorer.sees(".line.added.selected", "VORRq");
  await explorer.sees(".event", /written at line \d/);
});

test("find why a CHECK line fails, and send a colleague the link", async (explorer, newProfile) => {
  await explorer.pasteAtHome(
    lanaiTest(["CHECK: [[A:%.*]]:gpr = COPY $r6", "CHECK: SUB_F_R [[A]], %1, 0"]),
  );
  await explorer.button("✗ 1 of 2 checks").click();
  const seesTheFailure = async (reader) => {
    await reader.sees(".directive.selected", "SUB_F_R [[A]]");
    await reader.sees(".near-miss", "SUB_F_R %1, %0, 0");
    await reader.sees(".finding", /Searched output lines \d+ to \d+.*Uses A = %0/);
  };
  await seesTheFailure(explorer);

  const link = await explorer.shareLink("Short link");
  assert.match(link, /\/s\/[\w-]+$/);
  const colleague = await newProfile();
  await colleague.visit(link);
  await seesTheFailure(colleague);
});

test("search the corpus, and open a hit", async (explorer) => {
  const { page } = explorer;
  await explorer.visit("");
  await page.getByRole("searchbox").fill("A2_addi %0, 2 path:fixtures/");
  await explorer.press("Enter");
  await page.waitForURL(/search/);
  const hit = page.locator("a.line", { hasText: "from_a_sum" });
  // The index is made in the background.
  await eventually(async () => {
    await page.reload();
    assert.equal(await hit.count(), 1);
  });
  await hit.click();
  await explorer.sees(".cm-activeLine", "A2_addi %0, 2");
  await explorer.sees('.functions [aria-current="true"]', "from_a_sum");
});

test(
  "a test runs on the server's LLVM, and agrees with the built-in engine",
  ["clang"],
  async (explorer) => {
    await explorer.openFile(lanaiTest(["CHECK: SUB_F_R"]));
    await explorer.sees(".line.added", "SUB_F_R");
    await explorer.choose("Engine", { index: 1 });
    await explorer.sees(".why header", "confirmed against LLVM");
    await explorer.sees(".verdict", "✓ 1 of 1 check");

    await explorer.button("Compare").click();
    await explorer.choose("The other engine", "builtin");
    await explorer.button("Compare traces").click();
    await explorer.sees(".comparing", "The traces agree");
  },
);
