// Code gets the room, and each kind of input opens at the right place.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { browserTests } from "./support/browser.js";
import { available, testdata } from "./support/environment.js";
import { eventually } from "./support/explorer.js";
import { SUM_IR, lanaiTest, llcLog } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });
const LAPTOP = { viewport: { width: 1280, height: 800 } };

/** The texts of the rows that lie wholly in view. A wrapped row counts once for each of its lines. */
function linesInView({ page }) {
  return page.locator(".listing").evaluate((list) => {
    const view = list.getBoundingClientRect();
    return [...list.querySelector(":scope > div > div").children].flatMap((row) => {
      const { top, bottom, height } = row.getBoundingClientRect();
      const isCode = row.querySelector(".line") || row.matches(".line");
      const isSeen = isCode && top >= view.top - 1 && bottom <= view.bottom + 1;
      return isSeen ? Array(Math.round(height / 19)).fill(row.textContent) : [];
    });
  });
}

const isCut = (element) => element.scrollWidth > element.clientWidth;

test("at 1280 by 800, 20 lines and the whole first loop show with Why open", async (_, newProfile) => {
  const explorer = await newProfile(LAPTOP);
  await explorer.openFixture("mve/dot-product.mir");
  await explorer.sees(".why .reason", "is tail-predicated");
  await eventually(async () => {
    const lines = await linesInView(explorer);
    assert.ok(lines.length >= 20, `${lines.length} lines`);
    assert.match(lines.join("\n"), /MVE_DLSTP[^]*MVE_LETP/);
  });
  assert.equal(await explorer.page.locator(".passes .item-name").evaluate(isCut), false);
});

test("so do 20 lines of a real pipeline, beside its timeline", ["clang"], async (_, newProfile) => {
  const explorer = await newProfile(LAPTOP);
  await explorer.openFile(testdata("c/tail-masks.c"));
  await explorer.page.locator(".passes .item", { hasText: "virtregrewriter" }).click();
  await explorer.sees(".why .timeline", "Vectorised");
  await explorer.sees(".why .pass-note", "Writes the allocated registers");
  await eventually(async () => assert.ok((await linesInView(explorer)).length >= 20));
});

test("notices share one line, open whole, and can be dismissed", async (explorer) => {
  const { name, text } = lanaiTest(["CHECK: SUB_F_R"]);
  await explorer.openFile({ name, text: text.replace("-run-pass", "-mattr=+one,+two -run-pass") });
  const notices = explorer.page.locator(".notices");
  await explorer.sees(".notices", /one.*two/);
  const { height } = await notices.boundingBox();
  assert.ok(height < 32, `${height} pixels`);
  await explorer.button("Show the notices whole").click();
  assert.ok((await notices.boundingBox()).height > height + 19);
  await explorer.button("Dismiss the notices").click();
  await explorer.seesNo(".message");
});

test("a long pipeline is grouped by phase, with its size plotted", ["llc"], async (explorer) => {
  const { page } = explorer;
  await explorer.openFile({ name: "llc.log", text: llcLog() });
  await explorer.sees(".size-plot", /\d+ instructions after/);
  const phases = [
    "IR for the target",
    "Selection",
    "Machine SSA",
    "Register allocation",
    "After allocation",
  ];
  assert.deepEqual(await explorer.texts(".phase strong"), phases);
  assert.equal((await explorer.texts(".item.folded")).length <= phases.length, true);

  const selector = page.locator(".passes .item", { hasText: "arm-isel" });
  await page.locator(".phase", { hasText: "Selection" }).click();
  assert.equal(await selector.count(), 0);
  const plot = page.locator(".size-plot svg");
  await plot.click({ position: { x: (await plot.boundingBox()).width - 2, y: 10 } });
  await eventually(async () => assert.match(page.url(), /pass=/));
  assert.match(await plot.getAttribute("aria-label"), /: 11 at first/);
});

test("each pass of clang's pipelines has its sentence", ["clang"], () => {
  const notes = JSON.parse(readFileSync(new URL("../src/panels/passes.json", import.meta.url)));
  const known = new Set(Object.keys(notes).flatMap((names) => names.split(" ")));
  const input = "int g(int); int f(int n) { int s = 0; while (n--) s += g(n); return s; }";
  const seen = new Set();
  for (const target of ["thumbv8.1m.main", "aarch64", "x86_64", "riscv64", "lanai", "hexagon"]) {
    for (const level of ["-O0", "-O3", "-Oz"]) {
      const args = [
        `--target=${target}`,
        level,
        "-S",
        "-xc",
        "-",
        "-o-",
        "-mllvm",
        "-print-after-all",
      ];
      const { stderr } = spawnSync(available.clang, args, {
        input,
        encoding: "utf8",
        maxBuffer: 1 << 28,
      });
      for (const [, title] of stderr.matchAll(/IR Dump After (.*) \*\*\*/g)) {
        seen.add(/^(\w+)(<.*>)? on /.exec(title)?.[1] ?? /\(([^ ()]+)\)$/.exec(title)[1]);
      }
    }
  }
  assert.ok(seen.size > 300, `${seen.size} passes`);
  assert.deepEqual(
    [...seen].filter((id) => !known.has(id)),
    [],
  );
});

test(
  "a failing test opens on its failure, and a test on the pass under test",
  ["llc"],
  async (explorer) => {
    await explorer.openFile(lanaiTest(["CHECK: COPY", "CHECK: SUB_F_R %0"]));
    await explorer.sees(".near-miss", "SUB_F_R");
    await explorer.tab("Diff");
    await explorer.page.waitForURL(/tab=diff/);
    await explorer.page.reload();
    await explorer.sees(".line.added", "SUB_F_R");

    const run = "; RUN: llc -mtriple=thumbv7m -stop-after=virtregrewriter %s -o -\n";
    await explorer.openFile({ name: "late.ll", text: run + SUM_IR });
    await explorer.seesPass("virtregrewriter");
  },
);

/** Sixty blocks in a row. `dce` changes one, which is in a loop. */
function longRow() {
  const block = (at) => {
    const dead = at === 40 ? "  %dead = add i32 1, 2\n" : "";
    const branch = at === 44 ? "i1 %c, label %b38, label %b45" : `label %b${at + 1}`;
    return `b${at}:\n${dead}  call void @g(i32 ${at})\n  br ${branch}\n`;
  };
  const blocks = Array.from({ length: 59 }, (_, at) => block(at)).join("");
  const text = `; RUN: opt -S -passes=dce %s\ndeclare void @g(i32)\ndefine void @f(i1 %c) {\n${blocks}b59:\n  ret void\n}\n`;
  return { name: "row.ll", text };
}

test("a large graph opens on its change, and regions and loops fold", async (explorer) => {
  const { page } = explorer;
  await explorer.openFile(longRow());
  await explorer.tab("Graph");
  await explorer.sees(".graph-line.removed", "%dead");
  await explorer.button("Fit").click();
  await explorer.sees(".folded-blocks", "38 blocks, unchanged");

  await page.locator(".fold-loop").click();
  await explorer.sees(".folded-blocks", "7 blocks, 1 changed");
  await page.locator(".folded-blocks", { hasText: "1 changed" }).click();
  await explorer.sees(".graph-line.removed", "%dead");

  // A selection in a folded region opens it, and comes into view.
  await explorer.tab("Diff");
  await page.locator(".listing .fold").first().click();
  await page.locator(".line", { hasText: "i32 3)" }).first().click();
  await explorer.tab("Graph");
  await explorer.sees(".graph-line.selected", "i32 3)");
  await eventually(async () => {
    const [line, view] = await Promise.all(
      [".graph-line.selected", ".canvas"].map((it) => page.locator(it).boundingBox()),
    );
    assert.ok(line.y >= view.y && line.y + line.height <= view.y + view.height);
  });
});
