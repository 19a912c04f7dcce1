// A test has one status: in the lists, in the explorer and through its links.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";
import { startServer } from "./support/server.js";

const corpus = fileURLToPath(new URL("../../testdata/suite", import.meta.url));
const test = browserTests({ withLlvm: true, corpus });
const NEEDS = ["clang", "the command line"];

test("the explorer has the status and the engine of the list", NEEDS, async (explorer) => {
  const api = async (path) => (await fetch(new URL(`api/v1/${path}`, explorer.site))).json();
  await eventually(async () => assert.equal((await api("status")).phase, "done"));
  const { tests } = await api("tests?folder=suite/cases");
  const kinds = new Set(tests.map(({ status }) => `${status.kind} ${status.engine.slice(0, 4)}`));
  assert.ok(["pass buil", "pass llvm", "fail llvm"].every((kind) => kinds.has(kind)));
  for (const { path, status } of tests) {
    await explorer.visit(`explore?test=${path}`);
    await explorer.sees(".verdict", { pass: /^✓/, fail: /^✗/, unsupported: /^[^✓✗]/ }[status.kind]);
    const engine = explorer.page.getByRole("combobox", { name: "Engine" });
    await eventually(async () => assert.equal(await engine.inputValue(), status.engine, path));
  }
});

test("a test's inputs go with it through edits and links", NEEDS, async (explorer, newProfile) => {
  const passes = (reader) => reader.sees(".verdict.good", "✓ 1 of 1");
  await explorer.visit("explore?test=suite/cases/inputs.ll");
  await passes(explorer);
  const short = await explorer.shareLink("Short link");
  const long = await explorer.shareLink();
  await explorer.visit(short);
  await passes(explorer);

  const server = await startServer({ isOwn: true });
  try {
    const colleague = await newProfile({ site: server.url, isRelayed: false });
    await colleague.visit(long.replace(explorer.site, server.url));
    await passes(colleague);
    await colleague.tab("Source");
    await colleague.prepend("; mine\n");
    await colleague.page.waitForURL(/draft=.*inputs=/);
    await colleague.page.reload();
    await passes(colleague);
  } finally {
    await server.stop();
  }
});
