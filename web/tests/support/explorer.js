// The page, in the words of someone who uses it.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { PATIENCE_MS } from "./environment.js";

/** Repeats an assertion until it holds. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline || !(error instanceof assert.AssertionError)) throw error;
      await setTimeout(80);
    }
  }
}

export class Explorer {
  constructor(page, site) {
    this.page = page;
    this.site = site;
  }

  async visit(path) {
    await this.page.goto(new URL(path, this.site).href);
  }

  async openFixture(path, view = "") {
    await this.visit(`explore?test=fixtures/${path}${view && `#${view}`}`);
    await this.page.getByRole("navigation", { name: "Functions and passes" }).waitFor();
  }

  /** Opens a file with the Open button. `text` may be a Buffer. */
  async openFile({ name, text }) {
    if (!this.page.url().includes("/explore")) await this.visit("explore");
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(text) };
    await this.page.getByLabel("Open", { exact: true }).setInputFiles(file);
    await this.sees("h1", name.replace(/\.gz$/, ""));
  }

  async pasteAtHome({ text }) {
    await this.visit("");
    await this.page.locator("textarea").fill(text);
    await this.button("Explore").click();
    await this.page.waitForURL(/explore/);
  }

  async drop({ name, text }) {
    const bytes = Buffer.from(text).toString("base64");
    const dataTransfer = await this.page.evaluateHandle(
      ([name, bytes]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))], name));
        return transfer;
      },
      [name, bytes],
    );
    await this.page.dispatchEvent("main", "drop", { dataTransfer });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: typeof name === "string" });
  }

  async tab(name) {
    await this.page.getByRole("tab", { name }).click();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async choose(menu, option) {
    await this.page.getByRole("combobox", { name: menu, exact: true }).selectOption(option);
  }

  async chooseFunction(name) {
    await this.page.locator(`.functions .item[title="${name}"]`).click();
    await eventually(async () => assert.match(await this.page.title(), new RegExp(`^${name} `)));
  }

  /** The texts of all that a selector matches, with their spaces evened out. */
  async texts(selector) {
    const all = await this.page.locator(selector).allTextContents();
    return all.map((text) => text.replace(/\s+/g, " ").trim());
  }

  /** Waits until something that the selector matches has this text in it. */
  async sees(selector, text) {
    await eventually(async () => {
      const all = await this.texts(selector);
      const has = (each) => (typeof text === "string" ? each.includes(text) : text.test(each));
      assert.ok(
        all.some(has),
        `no ${selector} has ${text}, among:\n${all.slice(0, 40).join("\n")}`,
      );
    });
  }

  async seesNo(selector) {
    await eventually(async () => assert.deepEqual(await this.texts(selector), []));
  }

  async seesPass(name) {
    await this.sees('.passes [aria-current="true"] .item-name', name);
  }

  /** The lines that the diff marks as removed and as added. */
  async changes() {
    await this.page.locator(".line:is(.removed, .added, .moved)").first().waitFor();
    return {
      removed: await this.texts(".line.removed .text"),
      added: await this.texts(".line.added .text"),
    };
  }

  token(text, within = ".listing") {
    return this.page.locator(`${within} [data-span]`).getByText(text, { exact: true }).first();
  }

  /** Replaces the first `old` at or after the editor's cursor, through its own search panel. */
  async replaceInSource(old, replacement) {
    await this.page.getByRole("textbox", { name: "Source" }).focus();
    await this.press("Control+f");
    await this.page.getByRole("textbox", { name: "Find" }).fill(old);
    await this.press("End", "Enter", "Escape");
    await this.page.keyboard.insertText(replacement);
  }

  /** Types at the start of the source. */
  async prepend(text) {
    await this.page.getByRole("textbox", { name: "Source" }).press("Control+Home");
    await this.page.keyboard.type(text);
  }

  /** Waits until the source starts with this line. */
  async seesFirstLine(text) {
    await this.tab("Source");
    await eventually(async () => {
      await this.page.getByRole("textbox", { name: "Source" }).press("Control+Home");
      assert.equal((await this.texts(".cm-line"))[0], text);
    });
  }

  async runCommand(line) {
    await this.page.getByRole("textbox", { name: /^(Command|Flags)$/ }).fill(line);
    await this.press("Enter");
  }

  async compareWithFile({ name, text }) {
    await this.button("Compare").click();
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(text) };
    await this.page.getByLabel("Choose a file").setInputFiles(file);
  }

  /** Starts a worker beside the page's own, and makes each `[method, params]` call in turn. */
  callCore(calls) {
    return this.page.evaluate(async (calls) => {
      const script = document.querySelector("script[type=module]").src;
      const module = await WebAssembly.compileStreaming(fetch(new URL("core.wasm", script)));
      const worker = new Worker(new URL("core-worker.js", script));
      worker.postMessage({ kind: "start", module });
      const answers = [];
      for (const [method, params] of calls) {
        const order = { kind: "call", method, params: JSON.stringify(params) };
        const start = performance.now();
        worker.postMessage(order);
        const { data } = await new Promise((resolve) => (worker.onmessage = resolve));
        answers.push({ json: data.json ?? JSON.stringify(data), time: performance.now() - start });
      }
      return answers;
    }, calls);
  }

  async shareLink(kind = "Self-contained link") {
    await this.button("Share").click();
    if (kind === "Short link") await this.button("Make a short link").click();
    const link = await this.page.getByRole("textbox", { name: kind }).inputValue();
    await this.press("Escape");
    return link;
  }
}
