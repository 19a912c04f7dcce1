// What the tests run against. `./dev browser` sets all of it.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const { PASSLENS_BIN, PASSLENS_URL, PASSLENS_SHARED, PASSLENS_ORACLE, CHROMIUM, PATH } =
  process.env;

/** How long a test waits for the page. Nothing is timed, so it only has to be long enough. */
export const PATIENCE_MS = Number(process.env.PASSLENS_PATIENCE_MS ?? 60_000);

export const FIXTURES = fileURLToPath(new URL("../../../fixtures", import.meta.url));
const TESTDATA = fileURLToPath(new URL("../../../testdata", import.meta.url));

function find(program, folders = "") {
  const candidates = folders.split(delimiter).map((folder) => join(folder, program));
  return candidates.find((path) => existsSync(path));
}

/** A test that needs one of these says that it was skipped where it is missing; in CI it fails. */
export const available = {
  // The shell has no windows, so it makes a new profile in a third of the time.
  "a Chromium": CHROMIUM ?? find("chromium-headless-shell", PATH) ?? find("chromium", PATH),
  "a Firefox": find("firefox-esr", PATH) ?? find("firefox", PATH),
  "a server": PASSLENS_URL ?? PASSLENS_BIN,
  "the command line": PASSLENS_BIN,
  llc: find("llc", PASSLENS_ORACLE),
  clang: find("clang", PASSLENS_ORACLE),
};

export const runningServer = PASSLENS_URL;

function fileIn(folder, path) {
  return { name: path.split("/").at(-1), text: readFileSync(join(folder, path), "utf8") };
}

export const fixture = (path) => fileIn(FIXTURES, path);
export const testdata = (path) => fileIn(TESTDATA, path);

/** A file of the folder that `PASSLENS_SHARED` names. Without one, `undefined`. */
export const acceptance = (path) =>
  PASSLENS_SHARED ? fileIn(PASSLENS_SHARED, `acceptance/${path}`) : undefined;

export function passlens(args, options = {}) {
  return execFileSync(PASSLENS_BIN, args, { encoding: "utf8", maxBuffer: 1 << 28, ...options });
}
