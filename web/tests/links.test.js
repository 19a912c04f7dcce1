// A reload and both kinds of link restore what was on the screen.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { browserTests } from "./support/browser.js";
import { lanaiTest } from "./support/inputs.js";

const test = browserTests();
const RELEASES = new URL("../../backend/tests/released/", import.meta.url);
const first = lanaiTest(["CHECK: SUB_F_R"]);
const other = { name: "other.mir", text: first.text.replace("%0, %1, 7", "%0, %1, 6") };

/** Calls `check` here after a reload, and elsewhere for the address and each kind of link. */
async function everywhere(explorer, newProfile, check) {
  await explorer.page.reload();
  await check(explorer);
  const links = [await explorer.shareLink(), await explorer.shareLink("Short link")];
  let colleague;
  for (const link of [explorer.page.url(), ...links]) {
    await colleague?.page.close();
    colleague = await newProfile();
    await colleague.visit(link);
    await check(colleague);
  }
  await colleague.page.reload();
  await check(colleague);
  return colleague;
}

test("a comparison with a second file is restored", async (explorer, newProfile) => {
  const compares = (reader) => reader.sees(".comparing", /other.mir.*differ in 1 function/);
  await explorer.openFile(first);
  await explorer.compareWithFile(other);
  await compares(explorer);
  await explorer.page.waitForURL(/src2=/);
  const colleague = await everywhere(explorer, newProfile, compares);

  await colleague.button("Stop comparing").click();
  await colleague.page.waitForURL((address) => !address.search);
  await colleague.page.reload();
  await colleague.sees(".line.added", "SUB_F_R");
  await colleague.seesNo(".comparing");
  await colleague.page.goBack();
  await compares(colleague);

  await colleague.tab("Source");
  await colleague.prepend("# mine\n");
  await colleague.tab("Diff");
  await colleague.page.waitForURL(/explore\?(?!.*tab=)/);
  await colleague.page.reload();
  await compares(colleague);
});

test("a test's path is restored, and whether it was edited", async (explorer, newProfile) => {
  await explorer.openFixture("lanai/countdown.mir", "tab=source");
  const colleague = await newProfile();
  await colleague.visit(await explorer.shareLink());
  await colleague.sees("h1", "fixtures/lanai/countdown.mir");
  await colleague.seesNo(".file-line > .badge:not(.verdict)");

  await explorer.prepend("# mine\n");
  await explorer.page.waitForURL(/rev=6.*src=/);
  await everywhere(explorer, newProfile, (reader) =>
    reader.sees(".file-line", /fixtures\/lanai\/countdown.mir ?edited/),
  );
});

test("Share says that a link leaves out a log that is too large", async (explorer) => {
  const dump = "*** IR Dump After DCEPass on f ***\ndefine void @f() {\n  ret void\n}\n";
  await explorer.openFile(first);
  await explorer.compareWithFile({
    name: "big.log",
    text: dump + `${"-".repeat(999)}\n`.repeat(2200),
  });
  await explorer.sees(".comparing", "big.log");
  await explorer.button("Share").click();
  await explorer.sees("dialog .message", "leaves out the comparison with big.log");
});

test("the self-contained links of every release open whole", async (explorer) => {
  for (const release of readdirSync(RELEASES)) {
    const links = JSON.parse(readFileSync(new URL(`${release}/links.json`, RELEASES), "utf8"));
    for (const { link, name, source, view } of links) {
      await explorer.visit(link);
      await explorer.sees("h1", name);
      const posted = explorer.page.waitForRequest(/api\/v1\/links$/);
      await explorer.shareLink("Short link");
      assert.deepEqual((await posted).postDataJSON(), { name, source, view });
    }
  }
});
