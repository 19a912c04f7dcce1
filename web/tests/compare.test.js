// Reviewing a comparison. The checkout's script is a stand-in for LLVM's, which CI cannot install.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import axe from "axe-core";
import { browserTests } from "./support/browser.js";
import { available } from "./support/environment.js";

const DATA = fileURLToPath(new URL("../../testdata/compare", import.meta.url));
const FLAG = "-disable-machine-sink";
const NEEDS = ["clang", "the command line"];

const scratch = mkdtempSync(join(tmpdir(), "passlens-compare-"));
const corpus = join(scratch, "tests");
cpSync(join(DATA, "tests"), corpus, { recursive: true });
const checkout = join(DATA, "checkout");
const test = browserTests({
  withLlvm: true,
  more: [`--corpus=${corpus}`, `--checkout=${checkout}`],
});
after(() => rmSync(scratch, { recursive: true }));

function passlens(...args) {
  const llvm = `--llvm=${dirname(available.clang)}`;
  return spawnSync(available["the command line"], [...args, llvm], { cwd: scratch }).status;
}

async function save(user, button) {
  const [download] = await Promise.all([
    user.page.waitForEvent("download"),
    user.button(button).click(),
  ]);
  return download.path();
}

test("an accepted change gives a patch after which its test passes", NEEDS, async (user) => {
  await user.visit("compare");
  await user.page.getByLabel("New flags").fill(FLAG);
  await user.press("Enter");
  await user.sees(".review-summary", "2 of 3 files changed");
  await user.sees(".review-kind", "machine-sink");

  await user.button(/store_if/).click();
  await user.sees(".review-change", /no difference in \d+ runs/);
  await user.sees(".review-change", "the test now fails");
  await user.sees(".review-diffs", "mul");
  await user.press("d");
  await user.sees(".review-diffs", "t2MUL");
  await user.press("a");
  await user.sees(".review-summary", "1 of 3 accepted");
  await user.button("Make a patch").click();
  await user.sees("dialog", "only 1 of its 2 changes are accepted");
  await user.press("Escape");

  await user.button(/call_if/).click();
  await user.press("a");
  await user.page.reload();
  await user.sees(".review-summary", "2 of 3 accepted");
  await user.page.evaluate(axe.source);
  assert.deepEqual(
    (await user.page.evaluate("axe.run()")).violations.map((it) => it.id),
    [],
  );

  await user.button("Make a patch").click();
  const patch = await save(user, "Download tests.patch");
  const sink = (folder) => readFileSync(join(folder, "sink.ll"), "utf8");
  assert.equal(sink(corpus), sink(join(DATA, "tests")));
  const copy = join(scratch, "copy");
  cpSync(corpus, copy, { recursive: true });
  execFileSync("patch", ["-s", "-F0", "-p1", "-i", patch], { cwd: copy });
  assert.match(sink(copy), new RegExp(`RUN: llc .* ${FLAG} `));
  assert.equal(passlens("test", "--engine=llvm", "copy/sink.ll"), 0);

  await user.press("Escape");
  await user.button(/store_if/).click();
  await user.visit(
    await user.page.getByRole("link", { name: "Open in the explorer" }).getAttribute("href"),
  );
  await user.sees("main", "The traces differ in 2 functions.");
});

test("the file of --html is reviewed by key, without a server", NEEDS, async (user) => {
  assert.equal(
    passlens("compare", "tests", `--new-flags=${FLAG}`, "--no-cache", "--html=a.html"),
    1,
  );
  await user.page.goto(pathToFileURL(join(scratch, "a.html")).href);
  const name = () => user.page.locator(".review-change h2").textContent();
  const first = await name();
  await user.press("j");
  await user.sees("li:nth-child(2) [aria-current=true]", /_if/);
  assert.notEqual(await name(), first);
  await user.press("Shift+A");
  await user.sees(".review-summary", "3 of 3 accepted");
  await user.press("u");
  await user.sees(".review-summary", "2 of 3 accepted");
  const list = readFileSync(await save(user, "Save the accepted list"), "utf8");
  assert.match(list, /^([0-9a-f]{16} tests\/\S+ \w+_if\n){2}$/);
});
