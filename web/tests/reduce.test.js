// Counterexamples in IR, and the report that the Run tab makes of one.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";

const test = browserTests({ withLlvm: true });

const REWRITE = `define i8 @src(i8 %x, i8 %y) {
  %sum = add i8 %x, %y
  ret i8 %sum
}
define i8 @tgt(i8 %x, i8 %y) {
  %sum = add nsw i8 %x, %y
  ret i8 %sum
}
`;

test("pasted @src and @tgt open on their counterexample", async (explorer) => {
  await explorer.pasteAtHome({ text: REWRITE });
  await explorer.sees(".run-verdict", "Counterexample");
  await explorer.sees(".run-outcome", "poison");
  await explorer.sees(".run-parting", "add nsw i8 %x, %y");
  await explorer.seesNo(".run-verdict .reduce");
});

test("a miscompile of LLVM's becomes a report", ["llc"], async (explorer) => {
  await explorer.pasteAtHome(testdata("verify/memcpyopt-lowered-align.ll"));
  await explorer.tab("Run");
  await explorer.sees(".run-verdict", "Counterexample");
  await explorer.button("Reduce…").click();
  await explorer.sees(".reduce-report", "opt -passes=memcpyopt reduced.ll -S");
  const saved = explorer.page.waitForEvent("download");
  await explorer.button("Save report.md").click();
  assert.equal((await saved).suggestedFilename(), "report.md");
  await explorer.button("Open reduced.ll").click();
  await explorer.seesNo("dialog");
  await explorer.sees("body", "reduced.ll");
  await explorer.sees(".run-verdict", "Counterexample");
});
