// Editing, and input that is less than perfect.

import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";
import { lanaiTest, longFunction, withoutRunLine } from "./support/inputs.js";

const test = browserTests();
const passing = lanaiTest(["CHECK: SUB_F_R"]);

test("broken text gets a located error, and the last good result stays", async (explorer) => {
  await explorer.openFile(passing);
  await explorer.tab("Source");
  await explorer.replaceInSource("SELECT", "SELEKT");
  await explorer.sees(".message.error", /SELEKT.*line 13:14/);
  await explorer.sees(".cm-lintRange-error", "SELEKT");
  await explorer.sees(".message", "last good result");
  await explorer.sees(".line.added", "SUB_F_R");

  await explorer.press("Control+z");
  await explorer.seesNo(".message");
});

test("a reload loses no edit, and Back returns to the test as it was", async (explorer) => {
  const { page } = explorer;
  await explorer.openFixture("lanai/countdown.mir", "tab=source");
  await page.getByRole("textbox", { name: "Source" }).focus();
  await explorer.press("Control+Home");
  await page.keyboard.type("# mine\n");
  await page.reload();
  await explorer.sees(".file-bar", "edited");
  await page.getByRole("textbox", { name: "Source" }).press("Control+Home");
  await explorer.sees(".cm-line", "# mine");

  await page.goBack();
  await explorer.seesNo(".file-line > .badge:not(.verdict)");
});

test("the address of a pasted file opens in another browser", async (explorer, newProfile) => {
  await explorer.pasteAtHome(passing);
  await explorer.sees(".line.added", "SUB_F_R");
  await explorer.openFile(passing);
  await eventually(() => assert.match(explorer.page.url(), /src=/));
  const colleague = await newProfile();
  await colleague.visit(explorer.page.url());
  await colleague.sees(".line.added", "SUB_F_R");
});

test("a file without a RUN line gets its target and passes chosen", async (explorer) => {
  await explorer.visit("explore");
  await explorer.sees(".cm-placeholder", "Paste");
  await explorer.drop(withoutRunLine);
  await explorer.sees(".passes", "No pass ran");
  await explorer.button("Choose passes").click();
  await explorer.choose("Target", { label: "Lanai" });
  await explorer.page.getByLabel("peephole-opt").check();
  await explorer.button("Run").click();
  await explorer.sees(".line.added", "SUB_F_R");

  await explorer.page.getByLabel("Command").fill("llc -mtriple=lanai -run-pass=no-such-pass");
  await explorer.press("Enter");
  await explorer.sees(".message", "no-such-pass");
});

test("bitcode, a damaged link and a missing draft each get a message", async (explorer) => {
  await explorer.openFile({
    name: "a.bc",
    text: Buffer.from([0x42, 0x43, 0xc0, 0xde, 0x35, 0x14]),
  });
  await explorer.sees(".message.error", "llvm-dis");
  await explorer.visit("explore#v=1&src=eJw");
  await explorer.sees(".message.error", "damaged");
  await explorer.visit("explore?draft=elsewhere");
  await explorer.sees(".message.error", "another browser");
});

test("encodings, line ends and gzip change nothing", async (explorer) => {
  await explorer.openFile(passing);
  const expected = await explorer.changes();
  const windows = `\ufeff${passing.text.replaceAll("\n", "\r\n")}`;
  const forms = {
    "utf-8.mir": windows,
    "utf-16.mir": Buffer.from(windows, "utf16le"),
    "packed.mir.gz": gzipSync(passing.text),
  };
  for (const [name, text] of Object.entries(forms)) {
    await explorer.openFile({ name, text });
    assert.deepEqual(await explorer.changes(), expected, name);
    await explorer.sees(".verdict", "✓ 1 of 1 check");
  }
});

test("a name in the source lists its definitions and uses", async (explorer) => {
  await explorer.openFile(passing);
  await explorer.tab("Source");
  await explorer.page.locator(".cm-content").getByText("%2", { exact: true }).first().click();
  await explorer.sees(".names summary", "%2 1 definition, 1 use");
  await explorer.page.locator(".names summary").click();
  await explorer.button(/^use 12/).click();
  await explorer.sees(".cm-activeLine", "SFSUB_F_RI_LO %2");
});

test("a crash of the worker is reported, and the page goes on", async (explorer) => {
  await explorer.openFile(passing);
  await explorer.sees(".line.added", "SUB_F_R");
  await explorer.page.workers()[0].evaluate(() => {
    TextDecoder.prototype.decode = () => {
      throw new WebAssembly.RuntimeError("unreachable");
    };
  });
  await explorer.tab("Graph");
  await explorer.sees(".message.error", /crashed and was restarted.*unreachable/);
  await explorer.tab("Diff");
  await explorer.sees(".line.added", "SUB_F_R");
});

test("long work can be cancelled", async (explorer) => {
  await explorer.openFile(passing);
  await explorer.sees(".line.added", "SUB_F_R");
  // From here on the worker never gets to the end of a run, however fast the machine is.
  await explorer.page.workers()[0].evaluate(() => {
    const send = self.postMessage;
    self.postMessage = (message) => {
      if (message.json.includes('"functions"')) self.postMessage = () => {};
      else send(message);
    };
  });
  await explorer.openFile(longFunction(100));
  await explorer.button("Cancel").click();
  await explorer.sees(".message.error", "Cancelled");
  await explorer.button("Try again").click();
  await explorer.sees(".functions .item", "long");
});
