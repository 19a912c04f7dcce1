// The page says only what happened.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { fixture } from "./support/environment.js";
import { NOT_BUILT_IN, lanaiTest, withoutRunLine } from "./support/inputs.js";

// A server that PASSLENS_URL names may have an LLVM, which would run what is not built in.
const test = browserTests({ isOwn: true });
const testWithLlvm = browserTests({ withLlvm: true });
const LLVM = ["clang"];
const passing = lanaiTest(["CHECK: SUB_F_R"]);

function withRunLines(...lines) {
  const code = NOT_BUILT_IN.text.replace(/^;.*\n/, "");
  return { name: "runs.ll", text: lines.map((line) => `; RUN: ${line}\n`).join("") + code };
}

test("checks of our own code generator that differ are said to differ", async (explorer) => {
  const { name, text } = fixture("codegen/transpose.ll");
  await explorer.openFile({ name, text: `${text}; CHECK: only LLVM would write this\n` });
  await explorer.sees(".verdict.warn", /≠ \d+ of \d+ checks: the output differs/);
  await explorer.tab("Checks");
  await explorer.sees(".runs .mark", "≠");
});

test("the badge is not green beside a typed command", async (explorer) => {
  await explorer.openFile(passing);
  await explorer.sees(".verdict.good", "✓ 1 of 1 check");
  await explorer.page.getByLabel("Command").fill("llc -mtriple=lanai -run-pass=none");
  await explorer.seesNo(".verdict.good");
  await explorer.press("Enter");
  await explorer.sees(".passes", "No pass ran");
  await explorer.sees(".verdict:not(.good)", "command not checked");
});

test("where nothing ran, nothing is unchanged and nothing agrees", async (explorer) => {
  await explorer.openFile(NOT_BUILT_IN);
  await explorer.sees(".diff-titles .tally", "no pass ran");
  await explorer.sees(".verdict", "not run");
  await explorer.page.locator(".functions").getByRole("img", { name: "not run" }).waitFor();
  await explorer.compareWithFile(NOT_BUILT_IN);
  await explorer.sees(".comparing", "No pass ran in this trace");
  await explorer.compareWithFile({ name: "b.ll", text: NOT_BUILT_IN.text.replace("add", "mul") });
  await explorer.sees(".comparing", "differ in 1 function");
  await explorer.button("Stop comparing").click();
  await explorer.tab("Run");
  await explorer.sees(".run-verdict", "nothing to compare: no pass ran");
  await explorer.seesNo(".run-outcome");
});

test("a second file runs with the first one's command, and goes with it", async (explorer) => {
  await explorer.openFile(withoutRunLine);
  await explorer.runCommand("llc -mtriple=lanai -run-pass=peephole-opt");
  await explorer.compareWithFile(withoutRunLine);
  await explorer.sees(".comparing", "The traces agree.");

  await explorer.openFile(passing);
  await explorer.seesNo(".comparing");
  await explorer.compareWithFile(withoutRunLine);
  await explorer.sees(".comparing", "The traces agree.");
  await explorer.compareWithFile({ name: "b.mir", text: passing.text.replace("fold", "other") });
  await explorer.sees(".comparing", "no function in common");
});

testWithLlvm("a second file runs on the first one's engine", LLVM, async (explorer) => {
  await explorer.openFile(NOT_BUILT_IN);
  await explorer.runCommand("opt -passes=instcombine");
  await explorer.seesPass("InstCombine");
  await explorer.compareWithFile(withRunLines("opt -S -passes=dce %s"));
  await explorer.sees(".comparing", "The traces agree.");
});

testWithLlvm("a RUN line that is unsupported goes on to a real LLVM", LLVM, async (explorer) => {
  const seesEngine = (id) =>
    explorer.page.waitForFunction(
      (id) => document.querySelector(".engine select").value.startsWith(id),
      id,
    );
  await explorer.openFile(
    withRunLines(
      "opt -S -passes=dce %s",
      "opt -S -passes=instcombine,dce %s",
      "llvm-as < %s | opt -S -passes=instsimplify",
    ),
  );
  await explorer.seesPass("dce");
  await seesEngine("builtin");
  await explorer.choose("RUN line", "2");
  await explorer.seesPass("InstCombine");
  await seesEngine("llvm");
  await explorer.sees(".message", /result is from .*LLVM \d+.*instcombine/);
  await explorer.choose("RUN line", "3");
  await explorer.sees(".message", /result is from.*llvm-as/);
});

testWithLlvm("the built-in verdict does not pass for that of LLVM", LLVM, async (explorer) => {
  await explorer.openFile(passing);
  await explorer.sees(".verdict.good", "✓");
  await explorer.page.route("**/api/v1/traces", (route) => route.abort());
  await explorer.choose("Engine", { index: 1 });
  await explorer.sees(".message.error", /LLVM \d+.* did not run/);
  await explorer.sees(".message", "last good result (Built-in)");
  assert.deepEqual(await explorer.texts(".verdict"), []);
});
