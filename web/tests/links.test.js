// A reload and both kinds of link restore what was on the screen.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { browserTests } from "./support/browser.js";
import { lanaiTest, llcLog } from "./support/inputs.js";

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
  await colleague.page.waitForURL(/explore\?.*tab=diff/);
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

/** Too large to be kept as a text. */
function largeLog(name, flags) {
  const one = llcLog(flags);
  const copies = Array.from({ length: 2.2e6 / one.length + 1 }, (_, n) =>
    one.replaceAll("sum", `sum${n}`),
  );
  return { name, text: copies.join("") };
}

test(
  "a link to one instruction of a large log holds its trace",
  ["llc"],
  async (explorer, newProfile) => {
    await explorer.openFile(largeLog("big.log"));
    await explorer.chooseFunction("sum3");
    await explorer.page.locator(".passes .item", { hasText: "arm-isel" }).click();
    await explorer.page.locator(".line.after", { hasText: "t2LDR_PRE" }).click();
    const showsIt = async (reader, functions) => {
      await reader.seesPass("arm-isel");
      await reader.sees(".line.selected", "t2LDR_PRE");
      await reader.sees(".functions h2", functions);
      assert.match(await reader.page.title(), /^sum3 /);
    };
    const colleague = await newProfile();
    for (const kind of ["Self-contained link", "Short link"]) {
      await colleague.visit(await explorer.shareLink(kind));
      await showsIt(colleague, /Functions 1$/);
    }
    await explorer.button("Share").click();
    await explorer.choose("Functions to share", "all");
    await colleague.visit(
      await explorer.page.getByRole("textbox", { name: "Self-contained link" }).inputValue(),
    );
    await showsIt(colleague, (await explorer.texts(".functions h2"))[0]);
  },
);

test("a comparison with a large log is shared too", ["llc"], async (explorer, newProfile) => {
  await explorer.openFile(largeLog("a.log"));
  await explorer.compareWithFile(largeLog("b.log", ["-disable-lsr"]));
  await explorer.sees(".comparing", /b.log.*differ/);
  const colleague = await newProfile();
  await colleague.visit(await explorer.shareLink());
  await colleague.button("First difference").click();
  await colleague.seesPass("loop-reduce");
});

test("a diff is copied as Markdown, with its reason and its link", async (explorer, newProfile) => {
  await explorer.openFile({ ...first, text: first.text.replace("name: fold", "name: '`<b>'") });
  await explorer.changes();
  await explorer.button("Share").click();
  await explorer.button("Copy as Markdown").click();
  const text = await explorer.page.getByRole("textbox", { name: "Markdown" }).inputValue();
  assert.match(text, /^`` `<b> ``: before peephole-opt → after peephole-opt\n\n```diff\n/);
  assert.match(
    text,
    /\n\+ +%2:gpr = SUB_F_R.*\n- +SFSUB_F_RI_LO %2[^]*```\n\n- \*\*applied\*\*.*`lanai.compare.with-zero`/,
  );
  const colleague = await newProfile();
  await colleague.visit(/\(<(.*)>\)\n$/.exec(text)[1]);
  await colleague.sees(".line.added", "SUB_F_R");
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
