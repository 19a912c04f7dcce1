import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { available, runningServer } from "./environment.js";

/** The server that PASSLENS_URL names, or else a new one on a free port. */
export async function startServer({
  withLlvm = false,
  basePath,
  project,
  corpus,
  isOwn,
  more = [],
} = {}) {
  if (runningServer && !basePath && !project && !corpus && !isOwn && more.length === 0)
    return { url: runningServer.replace(/\/?$/, "/"), stop: async () => {} };

  const data = await mkdtemp(join(tmpdir(), "passlens-browser-"));
  const folders = withLlvm ? [available.clang].filter(Boolean).map(dirname) : [];
  const flags = ["--listen=127.0.0.1:0", `--data=${data}`, "--log-level=off"];
  flags.push(corpus ? `--corpus=${corpus}` : "--skip-runs");
  if (basePath) flags.push(`--base-path=${basePath}`);
  if (project) flags.push(`--project=${project}`);
  const server = spawn(
    available["the command line"],
    ["serve", ...flags, ...more, ...folders.map((folder) => `--llvm=${folder}`)],
    // With no PATH it finds no LLVM but the one that is named.
    { env: { PATH: "" }, stdio: ["ignore", "pipe", "inherit"] },
  );
  const exit = once(server, "exit");
  const [line] = await Promise.race([once(createInterface(server.stdout), "line"), exit]);
  const url = /http:\S+/.exec(line)?.[0];
  if (!url) throw new Error(`the server did not start: ${line}`);

  async function stop() {
    server.kill();
    await exit;
    await rm(data, { recursive: true });
  }
  return { url, stop };
}
