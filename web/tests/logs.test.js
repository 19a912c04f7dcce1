// Dump logs, which are read in the browser alone.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { browserTests } from "./support/browser.js";
import { passlens } from "./support/environment.js";
import { eventually } from "./support/explorer.js";
import { lanaiTest, llcLog } from "./support/inputs.js";

const test = browserTests();

async function findCode(explorer, text) {
  await explorer.page.getByRole("searchbox", { name: "Filter passes" }).fill(text);
  await explorer.press("Enter");
}

test("a dropped, gzipped log is read without leaving the browser", ["llc"], async (explorer) => {
  const posts = [];
  explorer.page.on("request", (request) => request.method() !== "GET" && posts.push(request.url()));
  await explorer.visit("explore");
  await explorer.sees(".cm-placeholder", "Paste");
  // Long enough to be streamed, and not kept as a text.
  const text = gzipSync(llcLog() + "remark: nothing to see\n".repeat(100_000));
  await explorer.drop({ name: "llc.log.gz", text });
  await explorer.sees(".file-bar", "dump log");
  await explorer.sees(".functions .item", "sum");

  await explorer.page.getByRole("searchbox", { name: "Filter passes" }).fill("isel");
  await eventually(async () =>
    assert.deepEqual(await explorer.texts(".passes .item-name"), [
      "pre-isel-intrinsic-lowering",
      "arm-isel",
      "finalize-isel",
    ]),
  );
  await explorer.page.locator(".passes .item", { hasText: "finalize-isel" }).click();
  await explorer.tab("Graph");
  await explorer.sees(".loop", "loop");

  await explorer.page.reload();
  await explorer.seesPass("finalize-isel");
  assert.deepEqual(posts, []);
});

test("a long log in UTF-16 reads as it does in UTF-8", ["llc"], async (explorer) => {
  const text = `\ufeff${llcLog()}${"remark: nothing to see\n".repeat(100_000)}`;
  await explorer.openFile({ name: "utf-8.log", text });
  const expected = await explorer.changes();
  await explorer.openFile({ name: "utf-16.log", text: Buffer.from(text, "utf16le") });
  assert.deepEqual(await explorer.changes(), expected);
});

test("a large gzipped log may start with other output", ["llc"], async (explorer) => {
  const remarks = (count) => "remark: nothing to see\n".repeat(count);
  // Stored, so that the file itself is too large to keep as a text.
  const text = gzipSync(remarks(10_000) + llcLog() + remarks(100_000), { level: 0 });
  await explorer.openFile({ name: "llc.log.gz", text });
  await explorer.sees(".functions .item", "sum");
  await explorer.tab("Source");
  await explorer.page.getByText("The text of this log is not kept").waitFor();
});

test("a selection follows its instruction from pass to pass", ["llc"], async (explorer) => {
  await explorer.openFile({ name: "llc.log", text: llcLog() });
  await findCode(explorer, "t2LDR_PRE");
  await explorer.seesPass("arm-isel");
  await explorer.sees(".line.selected", /%\d+.*t2LDR_PRE/);
  await explorer.page.locator(".event", { hasText: "virtregrewriter" }).click();
  await explorer.seesPass("virtregrewriter");
  await explorer.sees(".line.after.selected", /\$r\d+.*t2LDR_PRE/);
  await explorer.press("j");
  await explorer.sees(".line.selected", /\$r\d+.*t2LDR_PRE/);
  await explorer.choose("Overlay", { label: "Live registers" });
  await explorer.sees(".line", /t2LDR_PRE.*live: \$r\d/);
});

test("two steps, and two logs, can be compared", ["llc"], async (explorer) => {
  await explorer.openFile({ name: "a.log", text: llcLog() });
  await findCode(explorer, "tBX_RET");
  await explorer.button("Compare").click();
  await explorer.choose("The other pass", "virtregrewriter");
  await explorer.button("Compare steps").click();
  await explorer.sees(".diff-titles", /before arm-isel.*after virtregrewriter/);

  await explorer.button("Compare").click();
  const buffer = Buffer.from(llcLog(["-disable-lsr"]));
  await explorer.page
    .getByLabel("Choose a file")
    .setInputFiles({ name: "b.log", mimeType: "text/plain", buffer });
  await explorer.button("First difference").click();
  await explorer.seesPass("loop-reduce");
  await explorer.sees(".line.added", "lsr.iv");
});

test(
  "a truncated log keeps its passes, and names the one that it ends in",
  ["llc"],
  async (explorer) => {
    const log = llcLog();
    const text = log.slice(0, log.search(/^.*IR Dump After .*\(greedy\)/m));
    await explorer.openFile({ name: "cut.log", text });
    await explorer.seesPass("greedy");
    await explorer.sees(".why", "Failed");
    await explorer.press("k");
    await explorer.changes();
  },
);

/** Opens what `trace --html` makes of a file, with no network. */
async function visitReport(explorer, { name, text }) {
  const cwd = await mkdtemp(join(tmpdir(), "passlens-html-"));
  try {
    await writeFile(join(cwd, name), text);
    passlens(["trace", name, "--html", "report.html"], { cwd });
    await explorer.page.context().setOffline(true);
    await explorer.visit(pathToFileURL(join(cwd, "report.html")).href);
  } finally {
    await rm(cwd, { recursive: true });
  }
}

test("trace --html writes a page that needs no server", ["the command line"], async (explorer) => {
  await visitReport(explorer, lanaiTest(["CHECK: SUB_F_R"]));
  await explorer.sees(".line.added", "SUB_F_R");
  await explorer.sees(".reason.applied", "SUB_R");
  await explorer.tab("Graph");
  await explorer.sees(".graph-line.added", "SUB_F_R");
  await explorer.tab("Source");
  await explorer.sees(".cm-line", "SUB_R");
});

test("trace --html writes a log's page too", ["the command line", "llc"], async (explorer) => {
  await visitReport(explorer, { name: "llc.log", text: llcLog() });
  await findCode(explorer, "t2LDR_PRE");
  await explorer.seesPass("arm-isel");
  await explorer.sees(".line.selected", "t2LDR_PRE");
});
