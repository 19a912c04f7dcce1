// Source code: its menus, its names, and the way from a line to its assembly and to a pass.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { testdata } from "./support/environment.js";
import { eventually } from "./support/explorer.js";

const test = browserTests({ withLlvm: true });

const line = (explorer, pane, hasText) =>
  explorer.page.locator(`${pane} .line`, { hasText }).first();

async function hasChosen(explorer, name, value) {
  const menu = explorer.page.getByRole("combobox", { name, exact: true });
  await eventually(async () => assert.equal(await menu.inputValue(), value));
}

test("C with libc's headers leads from a line to a pass", ["clang"], async (explorer) => {
  const { page } = explorer;
  const text = testdata("source/libc-headers.c").text.replace(/^\/\/.*\n/gm, "");
  await explorer.pasteAtHome({ text });
  await hasChosen(explorer, "Language", "c");
  await explorer.choose("Processor", "Cortex-M55");
  await explorer.tab("Code");
  await explorer.sees(".assembly .line", "letp");
  assert.match(page.url(), /mcpu%3Dcortex-m55\+-mfloat-abi%3Dhard/);
  assert.doesNotMatch(
    (await explorer.texts(".assembly .line")).join("\n"),
    /^\.(fnstart|save|p2align)/m,
  );

  // The line is in another function than the one on show.
  await line(explorer, ".source-lines", "s += a[i] * b[i]").click();
  await explorer.sees('.functions [aria-current="true"]', "dot");
  await explorer.sees(".assembly .line.tied", "vmlava");
  await line(explorer, ".assembly", "letp").click();
  await explorer.sees(".source-lines .selected", "for (int i = 0");

  await explorer.button("made by arm-low-overhead-loops →").click();
  await explorer.seesPass("arm-low-overhead-loops");
  await explorer.sees(".line.added.selected", "MVE_LETP");
  await page.goBack();
  await explorer.sees(".assembly .line.selected", "letp");

  await page.getByLabel("Directives").check();
  await explorer.sees(".assembly .line", ".fnstart");
});

test("the menus and the flags make one command", ["clang"], async (explorer) => {
  await explorer.pasteAtHome({ text: "float twice(float x)\n{\n  return x / 3;\n}\n" });
  await explorer.choose("Processor", "Cortex-M4F");
  await explorer.tab("Code");
  await explorer.sees(".assembly .line", "vdiv.f32");
  await explorer.runCommand("-ffast-math -D 'A=b c'");
  await explorer.sees(".assembly .line", "vmul.f32");
  await explorer.choose("Processor", "RV32IMAC");
  await explorer.sees(".assembly .line", "__mulsf3");
  await explorer.choose("Optimisation", "-O0");
  await explorer.sees(".assembly .line", "sw s0");
  assert.equal(await explorer.page.getByLabel("Flags").inputValue(), "-ffast-math -D 'A=b c'");

  await explorer.choose("Language", "C++");
  await explorer.sees(".functions .item", "twice(float)");
  await explorer.runCommand("-march=rv32imc");
  await explorer.sees('[aria-label="Processor"] :checked', "rv32imc");
});

test("C++ has readable names, and its symbols in links", ["clang"], async (explorer) => {
  const { page } = explorer;
  const { text } = testdata("source/template.cpp");
  await explorer.pasteAtHome({
    text: `${text}#include <utility>\nvoid turn(int &a, int &b) { std::swap(a, b); }\n`,
  });
  await hasChosen(explorer, "Language", "cpp");
  await explorer.sees('.functions [aria-current="true"]', "sum(int const*, int)");
  assert.doesNotMatch((await explorer.texts(".functions .item")).join(), /std::/);
  await explorer.button(/from system libraries/).click();
  await explorer.sees(".functions .item", "std::swap<int>");

  await explorer.pasteAtHome({ text });
  await explorer.choose("Processor", "Cortex-M3");
  await explorer.tab("Code");
  await line(explorer, ".source-lines", "total += clampv").click();
  await explorer.sees(".assembly .line.tied", /add/);

  await page.locator(".passes .item", { hasText: "InlinerPass" }).first().click();
  await explorer.sees(".why .reason", /Accumulator::add\(int\).* inlined into .*sum\(/);
  await page.locator('.why [title$="_ZN11Accumulator3addEi"]').first().waitFor();
  await page.waitForURL(/fn=_Z3sumPKii/);
  await explorer.token("@Accumulator::add(int)").hover();
  await explorer.sees(".hover-card", "_ZN11Accumulator3addEi");
  await page.getByLabel("Symbols").check();
  await explorer.sees(".line.removed", "@_ZN11Accumulator3addEi");
});

test("the demangler is loaded only for a name that needs it", async (explorer) => {
  const loads = [];
  explorer.page
    .context()
    .on("request", (request) => /demangler/.test(request.url()) && loads.push(request));
  const log = (name) => ({
    name: "x.log",
    text: `*** IR Dump After DCEPass on ${name} ***\ndefine void @"${name}"() {\n  ret void\n}\n`,
  });
  await explorer.openFile(log("plain"));
  await explorer.sees(".line", "plain");
  assert.equal(loads.length, 0);

  for (const [symbol, name] of [
    ["?guarded@app@@YAHH@Z", "app::guarded(int)"],
    ["_ZN10names_rust13Ring$LT$T$GT$4last17h0123456789abcdefE", "names_rust::Ring<T>::last"],
  ]) {
    await explorer.openFile(log(symbol));
    await explorer.sees(".functions .item", name);
    await explorer.sees(".line", name);
  }
  assert.equal(loads.length, 1);
});
