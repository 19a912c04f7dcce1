// Text as build tools, shells and bug reports hand it on.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { lanaiTest } from "./support/inputs.js";

const test = browserTests();

const LOG = `; *** IR Dump Before DCEPass on f ***
define i32 @f(i32 %a) {
  %unused = mul i32 %a, %a
  ret i32 %a
}
; *** IR Dump After DCEPass on f ***
define i32 @f(i32 %a) {
  ret i32 %a
}
`;

const ERROR_RECORD = `At line:1 char:1
+ opt -print-after-all x.ll 2>x.log
+ ~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~
    + CategoryInfo          : NotSpecified: (; *** IR Dump B...:String) [], RemoteException
    + FullyQualifiedErrorId : NativeCommandError
 `;

function prefixed(text, prefix) {
  const lines = text.trimEnd().split("\n");
  return lines.map((line, index) => `${prefix(index)}${line}\n`).join("");
}

async function dropAlone(explorer, file) {
  await explorer.visit("explore");
  await explorer.sees(".cm-placeholder", "Paste");
  await explorer.drop(file);
}

test("a copied log reads as the log itself, pasted or dropped", async (explorer) => {
  const expected = { removed: ["%unused = mul i32 %a, %a"], added: [] };
  const stamped = prefixed(LOG, (index) => `2026-12-29T20:33:0${index}.1234567Z # | `);
  for (const text of [stamped, `FAIL: LLVM :: x.ll\nRUN: at line 1: opt x.ll\n${LOG}`]) {
    await explorer.pasteAtHome({ text });
    assert.deepEqual(await explorer.changes(), expected);
  }
  const powerShell = `\ufeffopt.exe : ${LOG.replace("\n", `\n${ERROR_RECORD}\n`)}`;
  const inUtf16 = Buffer.from(powerShell.replaceAll("\n", "\r\n"), "utf16le");
  for (const text of [inUtf16, LOG.replaceAll("\n", "\r")]) {
    await dropAlone(explorer, { name: "x.log", text });
    assert.deepEqual(await explorer.changes(), expected);
  }
});

test("a bug report and lit's output read as the test in them", async (explorer) => {
  const clean = lanaiTest(["CHECK: SUB_F_R"]);
  await explorer.openFile(clean);
  const expected = await explorer.changes();
  const command = "```sh\n$ llc -mtriple=lanai x.mir\n```\n";
  await explorer.pasteAtHome({ text: `${command}fails on\n\`\`\`\n${clean.text}\`\`\`\nWhy?` });
  assert.deepEqual(await explorer.changes(), expected);
  await dropAlone(explorer, { name: "lit.txt", text: prefixed(clean.text, () => "# | ") });
  assert.deepEqual(await explorer.changes(), expected);
});

test("lineage blames no pass for what a loop's dumps leave out", async (explorer) => {
  const dump = (pass, unit, text) => `; *** IR Dump After ${pass} on ${unit} ***\n${text}`;
  const blocks = (step) => [
    "top:\n  br label %spin\n",
    `spin:\n  %i = phi i32 [ 0, %top ], [ %next, %spin ]\n  %next = ${step}\n  br i1 %c, label %spin, label %out\n`,
    "out:\n  br label %end\n",
  ];
  const whole = (step, result) =>
    `define i32 @f(i1 %c) {\n${blocks(step).join("\n")}\nend:\n  ret i32 ${result}\n}\n`;
  const [top, spin, out] = blocks("add nuw i32 %i, 1");
  const loop = `; Preheader:\n${top}\n; Loop:\n${spin}\n; Exit blocks\n${out}`;
  const text =
    dump("LCSSAPass", "f", whole("add i32 %i, 1", 1)) +
    dump("IndVarSimplifyPass", "loop %spin in function f", loop) +
    dump("SCCPPass", "f", whole("add nuw i32 %i, 1", 2));
  await explorer.openFile({ name: "loop.log", text });
  await explorer.page.locator(".line.added", { hasText: "add nuw" }).click();
  await explorer.sees(".lineage .event", "changed by IndVarSimplifyPass");
  assert.equal((await explorer.texts(".lineage .event")).length, 1);

  await explorer.page.locator(".passes .item", { hasText: "SCCPPass" }).click();
  await explorer.sees(".why", "input is unknown");
  await explorer.page.locator(".line", { hasText: "ret i32 2" }).first().click();
  await explorer.sees(
    ".lineage .event",
    /^changed by a pass that the log does not show.*ret i32 1/,
  );
});
