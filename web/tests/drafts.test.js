// No edit is lost, and one address is one text.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { Explorer, eventually } from "./support/explorer.js";
import { lanaiTest } from "./support/inputs.js";

const test = browserTests();
const COUNTDOWN = "lanai/countdown.mir";
const EDITED = ".file-line > .badge:not(.verdict)";
const small = lanaiTest(["CHECK: SUB_F_R"]);
/** Too large to go into the address. */
const large = { name: "large.mir", text: small.text + "# padding\n".repeat(11_000) };

async function openDraft(explorer, name) {
  await explorer.button("Open").click();
  await explorer.page.getByRole("dialog").getByRole("link", { name, exact: true }).click();
}

async function seesDrafts(explorer, names) {
  await eventually(async () => assert.deepEqual(await explorer.texts(".draft a"), names));
}

/** As Chromium does where a site's data is blocked. */
function blockSiteData() {
  const refuse = () => {
    throw new DOMException("Access is denied for this document.", "SecurityError");
  };
  for (const name of ["localStorage", "sessionStorage"]) {
    Object.defineProperty(globalThis, name, { get: refuse });
  }
  IDBFactory.prototype.open = refuse;
}

test("an edit that Back left behind is under Open, and on the home page", async (explorer) => {
  const { page } = explorer;
  await explorer.openFixture(COUNTDOWN, "tab=source");
  await explorer.prepend("# mine\n");
  await page.goBack();
  await explorer.seesNo(EDITED);
  await explorer.tab("Graph");
  await openDraft(explorer, `fixtures/${COUNTDOWN}`);
  await explorer.sees(EDITED, "edited");
  await explorer.seesFirstLine("# mine");

  // The new draft continues the first, and takes its place in the list.
  await explorer.prepend("# more\n");
  await explorer.visit("");
  await seesDrafts(explorer, [`fixtures/${COUNTDOWN}`]);
  await page.locator(".draft a").click();
  await explorer.seesFirstLine("# more");
});

test("a draft stays, however many follow it, until it is deleted", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(large);
  await explorer.tab("Source");
  await explorer.prepend("# mine\n");
  await page.waitForURL(/rev=6/);
  const address = page.url();
  for (let count = 0; count < 42; count++) {
    await explorer.openFile({ name: `${count}.txt`, text: "" });
  }
  await page.waitForURL(/src=/);
  await explorer.visit(address);
  await explorer.seesFirstLine("# mine");

  await explorer.visit("");
  await explorer.button("33 more drafts").click();
  await explorer.button("Delete large.mir").click();
  await explorer.button("Undo deleting large.mir").click();
  await explorer.sees(".draft a", "large.mir");
  await explorer.visit(address);
  await explorer.seesFirstLine("# mine");

  await explorer.visit("");
  await explorer.button("33 more drafts").click();
  await explorer.button("Delete large.mir").click();
  await explorer.sees(".draft", "deleted");
  await page.reload();
  await explorer.button("32 more drafts").waitFor();
  await explorer.visit(address);
  await explorer.sees(".message.error", "it was deleted");
});

test("Back, a reload and closing the tab lose no keystroke", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(small);
  await explorer.tab("Source");
  await explorer.prepend("# one\n");
  await page.goBack();
  await explorer.sees(".cm-line", /^# RUN/);
  await eventually(async () => assert.ok(!(await explorer.texts(".cm-line")).includes("# one")));
  await page.goForward();
  await explorer.seesFirstLine("# one");

  await explorer.prepend("# two\n");
  // As Chromium does when the reload is quick enough.
  await page.evaluate(() => history.replaceState(null, "", location.href.replace(/&rev=\d+/, "")));
  await page.reload();
  await explorer.seesFirstLine("# two");

  // From here on no write of this page ever ends.
  await page.evaluate(() => {
    IDBDatabase.prototype.transaction = () => ({
      objectStore: () => ({ put() {}, transaction: {} }),
    });
  });
  await explorer.prepend("# three\n");
  const later = new Explorer(await page.context().newPage(), explorer.site);
  await page.close();
  await eventually(async () => {
    await later.visit("");
    await later.page.locator(".draft a").first().click();
    await later.tab("Source");
    await later.sees(".cm-line", "# two");
    assert.equal((await later.texts(".cm-line"))[0], "# three");
  });
});

test("typing on in a draft that was deleted starts a new one", async (explorer) => {
  await explorer.openFile(large);
  await explorer.tab("Source");
  await explorer.prepend("# one\n");
  await explorer.button("Open").click();
  await explorer.button("Delete large.mir").click();
  await explorer.sees(".draft", "deleted");
  await explorer.press("Escape");
  const draft = () => new URL(explorer.page.url()).searchParams.get("draft");
  const deleted = draft();
  await explorer.prepend("# two\n");
  await eventually(() => assert.notEqual(draft(), deleted));
  await explorer.page.reload();
  await explorer.seesFirstLine("# two");
});

test("a copied address keeps its text, whatever is edited later", async (explorer) => {
  const { page } = explorer;
  for (const [file, settled] of [
    [small, /rev=7.*src=/],
    [large, /rev=7/],
  ]) {
    await explorer.openFile(file);
    await explorer.tab("Source");
    await explorer.prepend("# early\n");
    await page.waitForURL(settled);
    const copied = page.url();
    await explorer.prepend("# late\n");
    await page.waitForURL((address) => address.href !== copied);
    await explorer.visit("");
    await explorer.visit(copied);
    await explorer.seesFirstLine("# early");
  }
});

test("two tabs that edit one draft keep both edits", async (explorer) => {
  await explorer.openFile(large);
  const other = new Explorer(await explorer.page.context().newPage(), explorer.site);
  await other.visit(explorer.page.url());
  for (const [each, line] of [
    [explorer, "# here"],
    [other, "# there"],
  ]) {
    await each.tab("Source");
    await each.prepend(`${line}\n`);
  }
  await explorer.visit("");
  await seesDrafts(explorer, ["large.mir", "large.mir"]);
  await explorer.page.locator(".draft a").last().click();
  await explorer.seesFirstLine("# here");
});

test("with site data blocked, all works but drafts, and the page says so", async (explorer) => {
  const { page } = explorer;
  await page.addInitScript(blockSiteData);
  await explorer.pasteAtHome({ text: `# größe 測\n${small.text}` });
  await explorer.sees(".line.added", "SUB_F_R");
  await explorer.sees(".message.warning", "cannot keep a draft");
  await explorer.button("Switch between light and dark").click();
  await explorer.seesFirstLine("# größe 測");
  await explorer.prepend("# mine\n");
  await page.waitForURL(/rev=6.*src=/);
  await page.reload();
  await explorer.seesFirstLine("# mine");
});

test("a full storage is reported, and leaving would ask first", async (explorer) => {
  const { page } = explorer;
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await explorer.openFile(large);
  await explorer.tab("Source");
  await explorer.prepend("# mine\n");
  await explorer.sees(".message.warning", "its storage is full");

  await explorer.openFile(small);
  await openDraft(explorer, "large.mir");
  await explorer.sees("h1", "large.mir");
  await explorer.seesFirstLine("# mine");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  assert.equal((await asked).type(), "beforeunload");
  await (await asked).dismiss();
});

test("the drafts and addresses of the first passlens open", async (explorer) => {
  const { page } = explorer;
  // What commit a10882c stored for two edits of one file, and its address after the first.
  const code = "; early\n; first\ndefine void @f() {\n  ret void\n}\n";
  const stored = [
    ["my9appp498s", "a.ll", `; late\n${code}`],
    ["my9apsv6bcd", "countdown.mir", `# mine\n${small.text}`],
  ];
  const early =
    "explore?draft=my9appp498s#tab=source&line=1&v=1&src=eJwBNQDK_2EubGwKOyBlYXJseQo7IGZpcnN0CmRlZmluZSB2b2lkIEBmKCkgewogIHJldCB2b2lkCn0KwvkQaA";
  await explorer.visit("healthz");
  await page.evaluate(async (stored) => {
    const opening = indexedDB.open("passlens");
    opening.onupgradeneeded = () => {
      const drafts = opening.result.createObjectStore("drafts");
      for (const [id, name, text] of stored) drafts.put(new File([text], name), id);
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    const overtaken = { id: "my9apzz0abc", name: "overtaken.ll", text: "; just typed\n" };
    sessionStorage.setItem("passlens.draft", JSON.stringify(overtaken));
  }, stored);

  await explorer.visit("explore?draft=my9apzz0abc");
  await explorer.seesFirstLine("; just typed");
  await explorer.visit(`explore?test=fixtures/${COUNTDOWN}&draft=my9apsv6bcd`);
  await explorer.sees("h1", `fixtures/${COUNTDOWN}`);
  await explorer.seesFirstLine("# mine");

  await explorer.visit(early);
  await explorer.seesFirstLine("; early");
  await explorer.prepend("; branch\n");
  await explorer.visit("");
  await explorer.page.locator('.draft a[href$="my9appp498s"]').click();
  await explorer.seesFirstLine("; late");
});
