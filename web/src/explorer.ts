// The explorer, as a passlens server serves it.

import { startCore } from "./core/client";
import { watchOverDrafts } from "./drafts/drafts";
import { takeCarriedFile } from "./drafts/handoff";
import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { keepEditsSafe } from "./state/editing";
import { loadEngines } from "./state/engines";
import { followAddress, openFile } from "./state/opening";

function program(name: string): () => Program {
  return () => ({
    workerUrl: new URL(`${name}-worker.js`, import.meta.url).href,
    module: WebAssembly.compileStreaming(fetch(new URL(`${name}.wasm`, import.meta.url))),
  });
}

setHost({
  core: program("core"),
  runner: program("runner"),
  viewer: document.querySelector("#app[data-served]") ? program("viewer") : undefined,
  hasServer: true,
});
startCore();
startApp();
watchOverDrafts();
keepEditsSafe();
addEventListener("popstate", () => void followAddress());
const carried = takeCarriedFile();
void (carried ? openFile(carried, "replace") : followAddress());
void loadEngines();
