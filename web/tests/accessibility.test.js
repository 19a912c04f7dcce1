// axe on every page, in both themes, and every page on a narrow screen.

import assert from "node:assert/strict";
import axe from "axe-core";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";
import { lanaiTest } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });
const FIXTURE = "hexagon/flag-in-loop.mir";

const SERVER_PAGES = [
  "",
  "tests",
  "tests/fixtures/hexagon",
  "passes",
  "passes/hexagon-constp",
  "search",
  "search?q=A2_tfrsi",
  `source/fixtures/${FIXTURE}`,
  "search?q=drafts",
  "manual",
  "manual/rules/hexagon",
  "rules/lanai.compare.with-zero",
  "no-such-page",
];

/** Calls `inspect` with the name of each screen, while that is on show. */
async function tour(explorer, inspect) {
  for (const path of SERVER_PAGES) {
    await explorer.visit(path);
    await inspect(`/${path}`);
  }

  await explorer.openFixture(FIXTURE, "overlay=live");
  await explorer.token("%2").click();
  await explorer.sees(".constant", "Why is");
  await inspect("Diff");
  await explorer.tab("Graph");
  await explorer.sees(".graph-line", "PHI");
  await inspect("Graph");
  for (const name of ["Share", "Compare", "Choose passes", "?"]) {
    await explorer.button(name).click();
    await explorer.sees("dialog :is(h3, dt)", /./);
    await inspect(`the dialog of ${name}`);
    await explorer.press("Escape");
  }

  await explorer.openFixture("mve/miscompile-accumulator.mir", "fn=last_fused&tab=run");
  await explorer.sees(".run-side.after .cell.inactive", /./);
  await inspect("Run");

  await explorer.openFile(lanaiTest(["CHECK: COPY", "CHECK: SUB_F_R %0", "CHECK: RET"]));
  await explorer.tab("Checks");
  await explorer.sees(".near-miss", "SUB_F_R");
  await inspect("Checks");
  await explorer.tab("Source");
  await explorer.replaceInSource("SELECT", "SELEKT");
  await explorer.sees(".message.error", "SELEKT");
  await inspect("Source");
}

function violationsOn(page) {
  return page.evaluate(async () => {
    const { violations } = await globalThis.axe.run({
      resultTypes: ["violations"],
      preload: false,
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  });
}

async function passesAxe(explorer, visitScreens) {
  const { page } = explorer;
  const found = [];
  await page.addInitScript(axe.source);
  await visitScreens(explorer, async (screen) => {
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      found.push(...(await violationsOn(page)).map((text) => `${screen}, ${colorScheme}: ${text}`));
    }
  });
  assert.deepEqual(found, []);
}

test("axe finds no violation on any page, in either theme", (explorer) =>
  passesAxe(explorer, tour));

test("nor in the Code tab, which fits a narrow screen", ["clang"], (explorer) =>
  passesAxe(explorer, async (_, inspect) => {
    const { page } = explorer;
    await explorer.openFile(testdata("source/template.cpp"));
    await explorer.tab("Code");
    await page.locator('.assembly .line:has([data-number="15"])').first().click();
    await explorer.sees(".maker", "made by");
    await inspect("Code");
    await page.setViewportSize({ width: 380, height: 720 });
    await page.locator(".pickers").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  }),
);

test("no page is wider than a screen of 380 pixels", async (explorer) => {
  const { page } = explorer;
  await page.setViewportSize({ width: 380, height: 720 });
  await tour(explorer, async (screen) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380, screen);
  });
});

test("the chosen theme outlives a reload", async (explorer) => {
  const { page } = explorer;
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await explorer.openFixture(FIXTURE);
  const light = await background();
  await explorer.button("Switch between light and dark").click();
  await page.reload();
  assert.notEqual(await background(), light);
});
