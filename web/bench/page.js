// Measures the page beside its peers. PASSLENS_BIN must name an optimised build.

import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch } from "../tests/support/browser.js";
import { acceptance, available, fixture, passlens } from "../tests/support/environment.js";
import { llcLog, longFunction } from "../tests/support/inputs.js";

const LOG_BYTES = 110e6;
const FIRST_TEST = "mve/dot-product.mir";

function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

function medianTime(runs, work) {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return median(times);
}

function report(work, figure, limit, unit) {
  const verdict = figure <= limit ? "met" : "MISSED";
  console.log(`${work}: ${figure.toFixed(1)} ${unit}, at most ${limit.toFixed(1)}: ${verdict}`);
  if (figure > limit) process.exitCode = 1;
}

/** Returns a function that gives the longest task of the page's thread since now. */
async function watchTasks(page) {
  await page.evaluate(() => {
    globalThis.longest = 0;
    const note = ({ duration }) => (globalThis.longest = Math.max(globalThis.longest, duration));
    new PerformanceObserver((list) => list.getEntries().forEach(note)).observe({
      type: "longtask",
    });
  });
  return () => page.evaluate(() => globalThis.longest);
}

async function coldVisit(explorer, work, limit, open) {
  const sizes = [];
  explorer.page.context().on("requestfinished", (request) => sizes.push(request.sizes()));
  await open();
  await explorer.changes();
  const bytes = (await Promise.all(sizes)).map(
    (size) => size.responseBodySize + size.responseHeadersSize,
  );
  report(
    `first diff of ${work}, on a cold visit`,
    bytes.reduce((a, b) => a + b) / 1000,
    limit,
    "KB",
  );
}

/** From the key's event to the moment when the diff in the document has the new text. */
async function keystroke(explorer, path, old) {
  const { page } = explorer;
  await explorer.openFile(acceptance(path));
  await explorer.changes();
  await explorer.tab("Source");
  await explorer.replaceInSource(old, old);
  await page.evaluate(() => {
    let pressed;
    addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), true);
    new MutationObserver(() => {
      if (pressed) globalThis.note?.(performance.now() - pressed);
      pressed = undefined;
    }).observe(document.querySelector(".diff .listing"), {
      subtree: true,
      childList: true,
      characterData: true,
    });
  });
  const times = [];
  for (let index = 0; index < 41; index++) {
    await page.waitForTimeout(120);
    await page.evaluate(
      () =>
        void (globalThis.time = new Promise((note, fail) => {
          globalThis.note = note;
          setTimeout(() => fail(new Error("The key changed nothing in the diff.")), 5000);
        })),
    );
    await explorer.press(index % 2 === 0 ? "1" : "Backspace");
    times.push(await page.evaluate(() => globalThis.time));
  }
  const peer = medianTime(21, () => spawnSync(available.llc, ["--version"]));
  report(`keystroke to new diff on ${path}, beside llc --version`, median(times), peer, "ms");
}

async function longListing(explorer) {
  const { page } = explorer;
  await explorer.visit("explore");
  await explorer.openFile(longFunction(50_000));
  const longest = await watchTasks(page);
  await explorer.changes();
  await page.mouse.move(800, 400);
  for (let turn = 0; turn < 40; turn++) await page.mouse.wheel(0, turn % 10 === 0 ? 30_000 : 400);
  for (let step = 0; step < 20; step++) await explorer.press("n");
  await explorer.press("c");
  await explorer.sees(".line.selected", "SUB_R");
  report("longest task with 50,000 instructions", await longest(), 100, "ms");
}

async function largeLog(explorer, folder) {
  const one = llcLog();
  const copies = Array.from({ length: LOG_BYTES / one.length }, (_, n) =>
    one.replaceAll("sum", `sum${n}`),
  );
  const path = join(folder, "large.log");
  await writeFile(path, copies);
  const native = medianTime(3, () => passlens(["trace", path, "--list"]));

  await explorer.visit("explore");
  await explorer.sees(".cm-placeholder", "Paste");
  const longest = await watchTasks(explorer.page);
  // The page keeps the time itself: a test that waits for an element looks only now and then.
  await explorer.page.evaluate(() => {
    let chosen;
    addEventListener("change", ({ timeStamp }) => (chosen = timeStamp), true);
    globalThis.time = new Promise((note) =>
      new MutationObserver(() => {
        if (document.querySelector(".line.added")) note(performance.now() - chosen);
      }).observe(document.body, { subtree: true, childList: true }),
    );
  });
  await explorer.page.getByLabel("Open", { exact: true }).setInputFiles(path);
  const time = await explorer.page.evaluate(() => globalThis.time);
  report("a log of 110 MB, beside 3 times trace --list", time, 3 * native, "ms");
  report("longest task meanwhile", await longest(), 100, "ms");

  await explorer.page.locator(".line.added").first().click();
  const [[selected], link] = [await explorer.texts(".line.selected"), await explorer.shareLink()];
  const colleague = await newProfile();
  await colleague.visit(link);
  await colleague.sees(".line.selected", selected);
  report("a link to one of its instructions, which opened", link.length / 1000, 2000, "KB");
}

async function wasmBesideNative(explorer, folder) {
  const path = join(folder, "long.mir");
  await writeFile(path, longFunction(50_000).text);
  const native = medianTime(5, () => passlens(["trace", path, "--list"]));
  const request = { name: "long.mir", source: await readFile(path, "utf8") };
  await explorer.visit("explore");
  const answers = await explorer.callCore(Array(5).fill(["explore", { trace: 1, request }]));
  report(
    "a trace in WASM, beside twice native",
    median(answers.map(({ time }) => time)),
    2 * native,
    "ms",
  );
}

const folder = await mkdtemp(join(tmpdir(), "passlens-bench-"));
const { newProfile, stop } = await launch();
try {
  for (const measure of [
    (explorer) => coldVisit(explorer, "a served test", 450, () => explorer.openFixture(FIRST_TEST)),
    (explorer) =>
      coldVisit(explorer, "pasted text", 700, () => explorer.pasteAtHome(fixture(FIRST_TEST))),
    (explorer) => keystroke(explorer, "lanai-peephole-compare.mir", "SFSUB_F_RI_LO %4, 0"),
    (explorer) =>
      keystroke(explorer, "mve-livereg-no-loop-def.mir", "t2BICri killed renamable $r12, 3"),
    longListing,
    largeLog,
    wasmBesideNative,
  ]) {
    const explorer = await newProfile();
    await measure(explorer, folder);
    await explorer.page.context().close();
  }
} finally {
  await stop();
  await rm(folder, { recursive: true });
}
