// Every dialog and menu can be used, on a desk and on a phone.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";
import { SUM_IR, lanaiTest } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });
const SCREENS = { desk: { width: 1280, height: 800 }, phone: { width: 380, height: 720 } };

/** Runs in the page. Scrolling down to a control is fine, but not sideways, nor to the main one. */
function unusableControls(scope) {
  const faults = [];
  for (const control of scope.querySelectorAll("a, button, input, select, textarea, summary")) {
    // A control that is drawn as its label, and a line of a list that is drawn as it scrolls.
    const shown = control.closest(".file-button") ?? control;
    if (!shown.checkVisibility() || shown.closest(".virtual-list")) continue;
    const name = control.ariaLabel ?? (control.closest("label") ?? control).textContent.trim();
    const isMain = shown.closest(".dialog-actions, .dialog-title");
    if (!isMain) shown.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    for (let box = shown.parentElement; box; box = box.parentElement) {
      if (box.scrollLeft > 0) faults.push(`${name} is off to the side`);
    }
    const { left, right, top, bottom } = shown.getClientRects()[0];
    if (shown.matches("select") && right - left < 60) faults.push(`${name} is too narrow to read`);
    const [x, y] = [(left + right) / 2, (top + bottom) / 2];
    const edges = [
      [left + 2, y],
      [right - 2, y],
      [x, top + 2],
      [x, bottom - 2],
    ];
    if (!edges.every((point) => shown.contains(document.elementFromPoint(...point)))) {
      faults.push(`${name} is clipped or covered`);
    }
  }
  return faults;
}

/** Opens each dialog that the screen has a button for, and adds its title to `seen`. */
async function inspectDialogs(explorer, screen, seen, hasText) {
  const { page } = explorer;
  const dialog = page.getByRole("dialog");
  for (const button of await page.locator("[aria-haspopup=dialog]", { hasText }).all()) {
    await button.click();
    const title = await dialog.getAttribute("aria-label");
    await dialog.locator(".dialog-body :is(button, input, code)").first().waitFor();
    if (title.startsWith("Share")) await explorer.button("Make a short link").click();
    if (title.startsWith("Share")) await dialog.getByLabel("Short link").waitFor();
    if (title.startsWith("Open")) await dialog.locator(".draft").first().waitFor();
    if (process.env.PASSLENS_SCREENSHOTS) {
      await mkdir("test-results", { recursive: true });
      await page.screenshot({
        path: `test-results/${screen}-${title.split(" ", 2).join("-")}.png`,
      });
    }
    assert.deepEqual(await dialog.evaluate(unusableControls), [], `${title}, on the ${screen}`);
    await explorer.press("Escape");
    await explorer.seesNo("dialog");
    seen.add(title);
  }
}

/** A menu's list is the browser's own, so what can go wrong is its button. */
async function inspectBars(explorer, screen) {
  const bars = ".site-header, .file-bar, .messages, .tab-bar, .pickers, .comparing";
  for (const bar of await explorer.page.locator(bars).all()) {
    assert.deepEqual(await bar.evaluate(unusableControls), [], `on the ${screen}`);
  }
}

for (const [screen, viewport] of Object.entries(SCREENS)) {
  test(`no control is clipped or covered, on a ${screen}`, ["clang"], async (_, newProfile) => {
    const explorer = await newProfile({ viewport, site: "https://lens.test/" });
    const seen = new Set();
    const name = `${"a-long-name-".repeat(8)}.ll`;
    await explorer.openFile({ name, text: `; RUN: opt -S -passes=dce %s\n`.repeat(2) + SUM_IR });
    await explorer.choose("Engine", { index: 1 });
    await explorer.sees(".message", "has to be sent");
    await inspectBars(explorer, screen);
    await explorer.button("Send").click();
    await explorer.button("As run").waitFor();
    await inspectDialogs(explorer, screen, seen);

    const { text } = lanaiTest(["CHECK: SUB_F_R"]);
    await explorer.openFile({ name: "old.mir", text: text.replaceAll("$", "%") });
    await explorer.sees(".line.added", "SUB_F_R");
    for (const tab of await explorer.page.getByRole("tab").all()) {
      await tab.click();
      await inspectBars(explorer, screen);
    }
    await explorer.tab("Source");
    await inspectDialogs(explorer, screen, seen);
    assert.equal(seen.size, 7, [...seen].join());

    // This target has the most passes.
    await explorer.openFixture("mve/dot-product.mir");
    await inspectDialogs(explorer, `${screen} for Arm`, seen, "Choose passes");

    await explorer.visit("");
    await explorer.sees(".draft", name);
    assert.deepEqual(await explorer.page.locator("#drafts").evaluate(unusableControls), []);
    await inspectDialogs(explorer, `${screen} at home`, seen);
  });
}

test("a dialog keeps the keyboard when its focused control vanishes", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(lanaiTest(["CHECK: SUB_F_R"]));
  await explorer.button("Share").click();
  await explorer.button("Make a short link").click();
  await page.getByRole("textbox", { name: "Short link" }).waitFor();
  assert.ok(await page.evaluate(() => document.activeElement.closest("dialog") !== null));
  await explorer.press("2", "Escape");
  await explorer.seesNo("dialog");
  await explorer.sees('[role="tab"][aria-selected="true"]', "Diff");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Share");
});

test("Upgrade lists what it leaves, and a line's link leads out of it", async (explorer) => {
  const { text } = lanaiTest(["CHECK: SUB_F_R"]);
  const old = text.replaceAll("$", "%").replace("SELECT", "SELEKT");
  await explorer.openFile({ name: "old.mir", text: old });
  await explorer.tab("Source");
  await explorer.button("Upgrade").click();
  await explorer.sees("dialog .message", "SELEKT");
  await explorer.page.locator("dialog .message .link").first().click();
  await explorer.seesNo("dialog");
  await explorer.sees(".cm-activeLine", "SELEKT");
});

test("a dialog closes when Back takes away what it is about", async (explorer) => {
  await explorer.openFixture("lanai/countdown.mir", "tab=source");
  await explorer.prepend("# mine\n");
  await explorer.button("Share").click();
  await explorer.page.goBack();
  await eventually(async () => assert.equal(await explorer.page.locator("dialog").count(), 0));
});
