// One server and one browser for a file of tests, and a new profile for each test.

import assert from "node:assert/strict";
import { mkdir } from "node:fs/promises";
import { after, test } from "node:test";
import { chromium, firefox } from "playwright-core";
import { PATIENCE_MS, available } from "./environment.js";
import { Explorer } from "./explorer.js";
import { startServer } from "./server.js";

const PROFILE = { viewport: { width: 1360, height: 860 }, colorScheme: "light" };

/**
 * A stock Firefox is driven over WebDriver BiDi, which the channel chooses. Playwright is held at
 * 1.64, because later ones send a command that Firefox 153 ESR lacks.
 */
const BROWSERS = {
  "a Chromium": (executablePath) => chromium.launch({ executablePath }),
  "a Firefox": (executablePath) => firefox.launch({ executablePath, channel: "moz-firefox" }),
};

export async function launch({ browser: kind = "a Chromium", ...serverOptions } = {}) {
  const server = await startServer(serverOptions);
  const browser = await BROWSERS[kind](available[kind]);

  /**
   * What goes wrong in the page, and any request that leaves the host, is added to `faults`.
   * With a `site`, the browser believes the server to be at that address, unless
   * `isRelayed` is false: then another server is there.
   */
  async function newProfile(faults = [], { site = server.url, isRelayed = true, ...options } = {}) {
    const context = await browser.newContext({ ...PROFILE, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (message) => {
      const isRefusal = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    });
    context.on("request", (request) => {
      const url = request.url();
      if (/^https?:/.test(url) && !url.startsWith(site)) faults.push(`request to ${url}`);
    });
    if (site !== server.url && isRelayed)
      await context.route(`${site}**`, (route) => relay(route, site));
    return new Explorer(await context.newPage(), site);
  }

  async function relay(route, site) {
    const url = route.request().url().replace(site, server.url);
    const headers = { ...route.request().headers(), origin: new URL(server.url).origin };
    await route
      .fetch({ url, headers })
      .then(
        (response) => route.fulfill({ response }),
        () => route.abort(),
      )
      .catch(() => undefined);
  }

  async function stop() {
    await browser.close();
    await server.stop();
  }
  return { browser, newProfile, stop };
}

/** Gives this file's `test(name, [needs], body)`. The body gets an Explorer, and a way to more. */
export function browserTests(serverOptions) {
  let launching;
  after(async () => (await launching)?.stop());

  return (name, ...rest) => {
    const body = rest.pop();
    const needs = [serverOptions?.browser ?? "a Chromium", "a server", ...(rest[0] ?? [])];
    const missing = needs.filter((need) => !available[need]).join(" and ");
    const skip = missing !== "" && !process.env.CI && `needs ${missing}`;
    test(name, { skip }, async () => {
      assert.equal(missing, "", "CI may skip nothing");
      const { browser, newProfile } = await (launching ??= launch(serverOptions));
      const faults = [];
      const explorer = await newProfile(faults);
      try {
        await body(explorer, (options) => newProfile(faults, options));
        assert.deepEqual(faults, []);
      } catch (error) {
        await mkdir("test-results", { recursive: true });
        const path = `test-results/${name.replace(/\W+/g, "-")}.png`;
        if (!explorer.page.isClosed()) await explorer.page.screenshot({ path });
        throw faults.length > 0 ? new Error(faults.join("\n"), { cause: error }) : error;
      } finally {
        await Promise.all(browser.contexts().map((context) => context.close()));
      }
    });
  };
}
