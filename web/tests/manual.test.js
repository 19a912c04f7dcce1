// The site explains itself, and goes anywhere as files.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { browserTests } from "./support/browser.js";
import { acceptance, passlens } from "./support/environment.js";
import { lanaiTest, llcLog } from "./support/inputs.js";

const test = browserTests({ withLlvm: true });

test("a rule's id leads to its page, and that to a test that shows it", async (explorer) => {
  await explorer.openFixture("lanai/countdown.mir");
  const href = await explorer.page
    .getByRole("link", { name: "lanai.compare.with-zero" })
    .getAttribute("href");
  await explorer.visit(href);
  await explorer.sees(".rule dd", "The compare is with 0");
  await explorer.page.locator(".rule a").click();
  await explorer.sees(".why .rule-id", "lanai.compare.with-zero");
});

test("search finds the manual", async (explorer) => {
  await explorer.visit("search?q=self-contained+link");
  await explorer.page.locator(".in-manual a", { hasText: "Links" }).first().click();
  await explorer.sees("h2:target", "Links");
});

test(
  "the home page has a way into each job on its first screen",
  ["clang"],
  async (_, newProfile) => {
    const explorer = await newProfile({ viewport: { width: 1280, height: 800 } });
    const { page } = explorer;
    const follow = async (name) => {
      await explorer.visit("");
      const link = page.locator(".jobs").getByRole("link", { name });
      assert.ok((await link.boundingBox()).y < 780);
      await link.click();
    };
    await follow("Try three loops");
    await explorer.sees(".loop-cause", "may not be reordered");
    await follow("Open an example");
    await explorer.sees(".line.added", "MVE_LETP");
    await follow("See a miscompile");
    await explorer.sees(".run-verdict", "Counterexample");
    await follow("Compare two builds");
    await page.waitForURL(/compare/);
  },
);

/** Knows nothing of passlens: no index pages, and no content type for WebAssembly. */
async function servePlainly(folder, prefix) {
  const types = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
  };
  const missing = [];
  const server = createServer(async ({ url }, response) => {
    const path = decodeURIComponent(url.split("?")[0]);
    const bytes =
      path.startsWith(prefix) &&
      (await readFile(join(folder, path.slice(prefix.length))).catch(() => {}));
    if (!bytes) missing.push(url);
    response.writeHead(bytes ? 200 : 404, {
      "content-type": types[extname(path)] ?? "application/octet-stream",
    });
    response.end(bytes || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, missing, site: `http://127.0.0.1:${server.address().port}${prefix}` };
}

const ACCEPTANCE = [
  ["lanai-peephole-compare.mir", /^✓/],
  ["mve-livereg-no-loop-def.mir", /^✓/],
  ["neon-find-edges.ll", /^[✓≠]/],
];

test(
  "an exported site works from a plain file server, under a path",
  ["the command line", "llc"],
  async (_, newProfile) => {
    const cwd = await mkdtemp(join(tmpdir(), "passlens-export-"));
    const own = { ...lanaiTest(["CHECK: SUB_F_R"]), name: "a <b> & c.mir" };
    const tests = [
      [own, /^✓/],
      ...ACCEPTANCE.map(([name, verdict]) => [acceptance(name), verdict]),
    ].filter(([file]) => file);
    await mkdir(join(cwd, "mine"));
    for (const [{ name, text }] of tests) await writeFile(join(cwd, "mine", name), text);
    passlens(["export", "out", "--corpus", "mine"], { cwd });
    const { server, missing, site } = await servePlainly(join(cwd, "out"), "/some/where/");
    try {
      const visitor = await newProfile({ site, isRelayed: false });
      const { page } = visitor;
      for (const [{ name }, verdict] of tests) {
        await visitor.visit("index.html");
        await page.getByRole("link", { name: "Tests", exact: true }).click();
        await page.locator(".folders a", { hasText: "mine" }).click();
        await page.getByRole("link", { name }).click();
        await visitor.sees(".badge.verdict", verdict);
        await visitor.changes();
      }

      await visitor.visit("index.html");
      await page.getByRole("link", { name: "See a miscompile" }).click();
      await visitor.sees(".run-verdict", "Counterexample");
      await visitor.openFile({ name: "llc.log", text: llcLog() });
      await visitor.sees(".functions .item", "sum");
      await visitor.button("Share").click();
      await visitor.sees("dialog", "It needs a server");
      await visitor.press("Escape");
      const colleague = await newProfile({ site, isRelayed: false });
      await colleague.visit(await visitor.shareLink());
      await colleague.sees(".functions .item", "sum");

      await page.getByRole("link", { name: "Manual" }).click();
      await page.getByRole("link", { name: "Lanai's rules" }).click();
      await page.getByRole("link", { name: "lanai.compare.with-zero" }).click();
      await visitor.sees(".rule dd", "The compare is with 0");
      await visitor.visit("search.html");
      await visitor.sees("main", "needs a server");
      assert.deepEqual(missing, []);

      // A second export takes back what the first published, and nothing else.
      await writeFile(join(cwd, "out/CNAME"), "lens.test");
      passlens(["export", "out"], { cwd });
      assert.deepEqual(
        ["CNAME", "api/v1/tests/mine"].map((it) => existsSync(join(cwd, "out", it))),
        [true, false],
      );
    } finally {
      server.close();
      await rm(cwd, { recursive: true });
    }
  },
);
