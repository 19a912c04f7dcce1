// The browser and the command line run the same code, and must get the same result.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { browserTests } from "./support/browser.js";
import { FIXTURES, fixture, passlens } from "./support/environment.js";

const test = browserTests();

test(
  "WASM and native traces are equal for every fixture",
  ["the command line"],
  async (explorer) => {
    const paths = readdirSync(FIXTURES, { recursive: true }).filter(
      (path) => /\.(mir|ll)$/.test(path) && !fixture(path).text.includes("It needs a real LLVM."),
    );
    assert.ok(paths.length > 0);
    await explorer.visit("explore");
    const calls = paths.map(fixture).flatMap(({ name, text: source }) => [
      ["explore", { trace: 1, request: { name, source } }],
      ["whole_trace", { trace: 1 }],
    ]);
    const answers = (await explorer.callCore(calls)).map(({ json }) => JSON.parse(json).ok ?? json);
    for (const [index, path] of paths.entries()) {
      const cwd = dirname(join(FIXTURES, path));
      const native = JSON.parse(passlens(["trace", fixture(path).name, "--json"], { cwd }));
      assert.ok(
        native.trace.functions.some(({ steps }) => steps.length > 0),
        `no pass ran on ${path}`,
      );
      const [overview, trace] = answers.slice(2 * index);
      const summarised = { functions: overview.functions, sourceFile: native.trace.sourceFile };
      assert.deepEqual({ ...overview, trace }, { ...native, ...summarised }, path);
    }
  },
);
