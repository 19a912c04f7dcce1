// AArch64, x86 and RISC-V: what a visit downloads, and their hovers.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";

const test = browserTests();

const X86 = {
  name: "load.mir",
  text: `# RUN: llc -mtriple=x86_64 -run-pass=none %s -o -
---
name: f
body: |
  bb.0:
    $eax = MOV32rm $rdi, 4, $rcx, -8, $noreg
    RET64 $eax
...
`,
};

/** The list grows with each target whose tables the page or its workers ask for. */
function tablesAskedFor({ page }) {
  const targets = new Set();
  page.context().on("request", (request) => {
    const target = /(\w+)\.tables$/.exec(request.url())?.[1];
    if (target) targets.add(target);
  });
  return targets;
}

test("an x86 address is spelled out, and needs no other target's tables", async (explorer) => {
  const tables = tablesAskedFor(explorer);
  await explorer.openFile(X86);
  await explorer.sees(".line", /MOV32rm \$rdi, 4, \$rcx, -8$/);
  await explorer.token("$rcx").hover();
  await explorer.sees(".hover-card", "The index, which is scaled and added in [$rdi + 4*$rcx - 8]");
  assert.deepEqual([...tables], ["x86"]);
});

test("a test of MVE or Lanai needs none of their tables", async (explorer) => {
  const tables = tablesAskedFor(explorer);
  for (const fixture of ["mve/foreign-mask.mir", "lanai/same-subtraction.mir"]) {
    await explorer.openFixture(fixture, "tab=diff");
    await explorer.changes();
    await explorer.page.locator(".line.removed [data-span]").first().hover();
    await explorer.page.locator(".hover-card").waitFor();
  }
  assert.deepEqual([...tables].sort(), ["arm", "lanai"]);
});
