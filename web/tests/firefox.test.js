// The main jobs, in Firefox.

import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { browserTests } from "./support/browser.js";
import { lanaiTest, llcLog } from "./support/inputs.js";

const CORPUS = fileURLToPath(new URL("../../testdata/compare/tests", import.meta.url));
const test = browserTests({ browser: "a Firefox", withLlvm: true, more: [`--corpus=${CORPUS}`] });

test("my loop: its verdict, and a fix applied", ["clang"], async (explorer) => {
  await explorer.visit("");
  await explorer.page.getByRole("link", { name: "Try three loops" }).click();
  await explorer.sees(".loop-cause", "may not be reordered");
  await explorer.button("Apply").first().click();
  await explorer.button("Undo").waitFor();
  await explorer.tab("Code");
  await explorer.sees(".assembly .line", "letp");
});

test("my pass: a diff, a graph, an edit and a link", async (explorer, newProfile) => {
  await explorer.pasteAtHome(lanaiTest(["CHECK: SUB_F_R"]));
  await explorer.sees(".reason.applied", "SUB_R");
  await explorer.tab("Graph");
  await explorer.sees(".graph-line.added", "SUB_F_R");
  await explorer.tab("Source");
  await explorer.replaceInSource("SUB_R", "ADD_R");
  await explorer.sees(".line.added", "ADD_F_R");
  const colleague = await newProfile();
  await colleague.visit(await explorer.shareLink());
  await colleague.sees(".line.added", "ADD_F_R");
});

test("my pass: a gzipped log", ["llc"], async (explorer) => {
  await explorer.visit("explore");
  await explorer.sees(".cm-placeholder", "Paste");
  await explorer.drop({ name: "llc.log.gz", text: gzipSync(llcLog()) });
  await explorer.page.locator(".passes .item", { hasText: "arm-isel" }).click();
  await explorer.sees(".line.after", "t2LDR_PRE");
  await explorer.sees(".size-plot", /instructions after arm-isel/);
});

test("my patch: a comparison is reviewed", ["clang"], async (explorer) => {
  await explorer.visit("compare");
  await explorer.page.getByLabel("New flags").fill("-disable-machine-sink");
  await explorer.press("Enter");
  await explorer.button(/store_if/).click();
  await explorer.sees(".review-diffs", "mul");
  await explorer.press("a");
  await explorer.sees(".review-summary", "1 of 3 accepted");
});

test("is it right: a counterexample", async (explorer) => {
  await explorer.visit("");
  await explorer.page.getByRole("link", { name: "See a miscompile" }).click();
  await explorer.sees(".run-verdict", "Counterexample");
});
