// The explorer, as a passlens server serves it.

import { startCore } from "./core/client";
import { watchOverDrafts } from "./drafts/drafts";
import { takeCarriedFile } from "./drafts/handoff";
import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { isExported } from "./root";
import { keepEditsSafe } from "./state/editing";
import { loadEngines } from "./state/engines";
import { followAddress, openFile } from "./state/opening";

/** Streaming demands a content type that not every file server sends. */
async function compile(response: Promise<Response>): Promise<WebAssembly.Module> {
  if (!isExported) return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await (await response).arrayBuffer());
}

function program(name: string): () => Program {
  return () => ({
    workerUrl: new URL(`${name}-worker.js`, import.meta.url).href,
    module: compile(fetch(new URL(`${name}.wasm`, import.meta.url))),
  });
}

setHost({
  core: program("core"),
  runner: program("runner"),
  viewer: document.querySelector("#app[data-served]") ? program("viewer") : undefined,
  hasSite: true,
  hasServer: !isExported,
});
startCore();
startApp();
watchOverDrafts();
keepEditsSafe();
addEventListener("popstate", () => void followAddress());
const carried = takeCarriedFile();
void (carried ? openFile(carried, "replace") : followAddress());
void loadEngines();
