// The saved graph, as a viewer without the page's style sheet sees it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { browserTests } from "./support/browser.js";

const test = browserTests();

async function savedSvg(explorer) {
  await explorer.openFixture("hexagon/flag-in-loop.mir");
  await explorer.tab("Graph");
  await explorer.page.locator(".graph-line .word").first().waitFor();
  const [download] = await Promise.all([
    explorer.page.waitForEvent("download"),
    explorer.button("Save SVG").click(),
  ]);
  return readFile(await download.path(), "utf8");
}

test("a saved SVG has plain colours, and its highlights lie on their words", async (explorer) => {
  const svg = await savedSvg(explorer);
  for (const [, paint] of svg.matchAll(/ (?:fill|stroke)="([^"]*)"/g)) {
    assert.match(paint, /^(#[0-9a-f]{6}|none)$/);
  }
  assert.doesNotMatch(svg, / (class|style|dominant-baseline|data-\w+)=/);

  await explorer.page.goto(`data:image/svg+xml,${encodeURIComponent(svg)}`);
  const misses = await explorer.page.locator('rect[rx="2"]').evaluateAll((highlights) =>
    highlights.map((highlight) => {
      const { x, y, width, height } = highlight.getBBox();
      const miss = (token) => {
        const box = token.getBBox();
        const rise = box.y + box.height / 2 - (y + height / 2);
        return Math.max(...[box.x - x, box.width - width, rise].map(Math.abs));
      };
      return Math.min(...[...highlight.parentNode.querySelectorAll("tspan")].map(miss));
    }),
  );
  assert.ok(misses.length > 0 && misses.every((pixels) => pixels < 2), `${misses}`);
});
