// A served project, a link that opens without it, and a server without clang.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { browserTests } from "./support/browser.js";
import { startServer } from "./support/server.js";

const FLAGS = "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2 -Iinclude";
const scratch = mkdtempSync(join(tmpdir(), "passlens-project-"));
const project = join(scratch, "firmware");
const files = {
  "include/gain.h": "#define NAME apply_gain\n",
  "src/gain.c":
    '#include "gain.h"\nfloat NAME(float *x, int n) {\n  float s = 0;\n' +
    "  for (int i = 0; i < n; i++) s += x[i];\n  return s;\n}\n",
  "compile_commands.json": JSON.stringify([
    { directory: project, file: "src/gain.c", command: `clang ${FLAGS} -c src/gain.c` },
  ]),
};
for (const [path, text] of Object.entries(files)) {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), text);
}

const test = browserTests({ withLlvm: true, project });
after(() => rmSync(scratch, { recursive: true }));
const NEEDS = ["clang", "the command line"];

/** Runs `body` with a profile on a server of its own. */
async function elsewhere(options, newProfile, body) {
  const server = await startServer({ ...options, isOwn: true });
  try {
    await body(await newProfile({ site: server.url, isRelayed: false }), server.url);
  } finally {
    await server.stop();
  }
}

test("a project's file opens, and so does its link elsewhere", NEEDS, async (user, newProfile) => {
  await user.visit("");
  await user.page.getByRole("link", { name: "Open firmware (2 files)" }).click();
  await user.page.getByRole("link", { name: "src/gain.c" }).click();
  await user.sees(".sidebar", "apply_gain");

  await user.button("Share").click();
  await user.sees("dialog[open]", "the full text of the headers");
  await user.sees(".shared-headers", "include/gain.h");
  const field = user.page.getByRole("textbox", { name: "Self-contained link" });
  assert.equal(await field.count(), 0);
  await user.button("Make a link with the headers").click();
  const { hash } = new URL(await field.inputValue());

  await elsewhere({ withLlvm: true }, newProfile, async (colleague, url) => {
    await colleague.page.goto(`${url}explore${hash}`);
    await colleague.sees(".sidebar", "apply_gain");
    await colleague.seesNo(".message.error");
  });
});

test("the table of loops fills, filters and leads to the loop", NEEDS, async (user) => {
  await user.visit("loops");
  await user.page.getByRole("link", { name: /float-reduction/ }).click();
  await user.sees(".loops tbody", /apply_gain\s+scalar/);
  await user.page.locator(".loops a", { hasText: "gain.c:4" }).click();
  await user.sees(".sidebar", "apply_gain");
});

test("a server without LLVM says only that of C", ["the command line"], async (_, newProfile) => {
  await elsewhere({}, newProfile, async (user) => {
    await user.openFile({ name: "gain.c", text: files["src/gain.c"] });
    await user.sees(".messages", /no LLVM with clang.*\.\/dev serve/);
    assert.equal(await user.page.locator(".messages .message").count(), 1);
  });
});
