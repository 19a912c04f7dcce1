// The pages that the server draws.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { fixture } from "./support/environment.js";

const test = browserTests();
const testUnderPrefix = browserTests({ basePath: "/tools/lens" });
const countdown = fixture("lanai/countdown.mir");

test("tests are browsed, searched and read without JavaScript", async (_, newProfile) => {
  const visitor = await newProfile({ javaScriptEnabled: false });
  const { page } = visitor;
  await visitor.visit("tests/fixtures");
  await visitor.choose("Pass", "peephole-opt");
  await visitor.button("Filter").click();
  await page.waitForURL(/pass=/);
  await visitor.sees(".tests li", "countdown.mir");
  assert.ok((await visitor.texts(".tests .tags")).every((tags) => tags.includes("peephole-opt")));

  await page.getByRole("searchbox").fill("use:PHI path:fixtures/lanai/countdown");
  await visitor.press("Enter");
  await page.waitForURL(/search/);
  await visitor.sees("mark", "PHI");
  await page.getByRole("link", { name: "Text", exact: true }).click();
  await page.getByRole("link", { name: "%3", exact: true }).first().click();
  await page.waitForURL(/name=/);
  await visitor.sees("aside h3", "1 definition");
  await visitor.sees("aside .line", "%3:gpr = SUB_I_LO");
});

test("the home page takes a dropped file, and text pasted anywhere", async (explorer) => {
  await explorer.visit("");
  await explorer.drop(countdown);
  await explorer.page.waitForURL(/explore/);
  await explorer.sees(".line.added", "SUB_F_I_LO");

  await explorer.visit("");
  await explorer.page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, countdown.text);
  await explorer.page.waitForURL(/explore/);
  await explorer.sees(".line.added", "SUB_F_I_LO");
});

test("the note on indexing keeps itself current", async (explorer) => {
  const note = (done) =>
    `<p id="progress"><progress value="${done}" max="9"></progress><span>${done} of 9</span></p>`;
  let current = note(5);
  await explorer.page.route("**/progress", (route) => route.fulfill({ body: current }));
  await explorer.page.route("**/passes", async (route) => {
    const page = await (await route.fetch()).text();
    await route.fulfill({
      contentType: "text/html",
      body: page.replace("<main", `${note(1)}<main`),
    });
  });
  await explorer.visit("passes");
  await explorer.sees("#progress", "5 of 9");
  current = "";
  await explorer.sees("#progress", "All tests are indexed");
});

testUnderPrefix(
  "under a path prefix, a search leads to a diff and a short link to it opens",
  ["the command line"],
  async (explorer, newProfile) => {
    await explorer.visit("");
    await explorer.press("/");
    await explorer.page.keyboard.type("use:SFSUB_F_RI_LO path:countdown\n");
    await explorer.page.locator(".hits .line").first().click();
    await explorer.page.waitForURL(/\/tools\/lens\/explore/);
    await explorer.tab("Diff");
    await explorer.sees(".line.added", "SUB_F_I_LO");

    const link = await explorer.shareLink("Short link");
    assert.match(link, /\/tools\/lens\/s\/\w+$/);
    const colleague = await newProfile();
    await colleague.visit(link);
    await colleague.sees(".line.added", "SUB_F_I_LO");
  },
);
