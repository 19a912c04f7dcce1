// Source code is listed first, and each function is traced when it is wanted.

import assert from "node:assert/strict";
import { browserTests } from "./support/browser.js";
import { eventually } from "./support/explorer.js";

const test = browserTests({ withLlvm: true });
const LLVM = ["clang"];

const NAMES = ["first", "second", "third", "fourth"];
const source = {
  name: "four.c",
  text:
    "// clang --target=riscv32 -O1\n" +
    NAMES.map((name, index) => `int ${name}(int a) { return a + ${index + 71}; }\n`).join(""),
};

/** The list grows with each part that the page asks for: `GET second steps`. */
function partsAskedFor({ page }) {
  const parts = [];
  page.on("request", (request) => {
    const query = new URL(request.url()).searchParams;
    if (query.has("function"))
      parts.push([request.method(), query.get("function"), query.get("extent")].join(" "));
  });
  return parts;
}

test("only the open function and its neighbours are traced", LLVM, async (explorer) => {
  const parts = partsAskedFor(explorer);
  await explorer.openFile(source);
  await explorer.sees(".line", "a0, a0, 71");
  const forFirst = ["GET first steps", "GET first whole", "GET second steps"];
  await eventually(() => assert.deepEqual(parts, forFirst));

  await explorer.chooseFunction("second");
  await explorer.sees(".line", "a0, a0, 72");
  await eventually(() =>
    assert.deepEqual(parts, [...forFirst, "GET second whole", "GET third steps"]),
  );
});

test("a replica that lacks the trace is sent the text again", LLVM, async (explorer) => {
  const parts = partsAskedFor(explorer);
  await explorer.page.route("**/api/v1/traces/*", (route) =>
    route.continue({ url: route.request().url().replace("/traces/", "/traces/other") }),
  );
  await explorer.openFile(source);
  await explorer.sees(".line", "a0, a0, 71");
  assert.ok(parts.includes("POST first steps"), parts.join());
  await explorer.seesNo(".message.error");
});

test("a function that cannot be fetched says so, and the others open", LLVM, async (explorer) => {
  await explorer.page.route(/function=fourth/, (route) => route.abort());
  await explorer.openFile(source);
  await explorer.sees(".line", "a0, a0, 71");
  await explorer.page.locator(".functions .item", { hasText: "fourth" }).click();
  await explorer.sees(".message.error", /fourth was not traced.*cannot be reached/);
  await explorer.seesNo(".line");

  await explorer.chooseFunction("third");
  await explorer.sees(".line", "a0, a0, 73");
  await explorer.seesNo(".message.error");
});

test("a comparison claims nothing of functions that are not traced", LLVM, async (explorer) => {
  await explorer.page.route(/function=fourth/, (route) => route.abort());
  await explorer.openFile(source);
  await explorer.sees(".line", "a0, a0, 71");
  await explorer.tab("Diff");
  await explorer.compareWithFile({ name: "other.c", text: source.text.replace("74", "75") });
  await explorer.sees(".strip", "The traces agree in 3 functions. Not traced yet: 1 function.");
});
