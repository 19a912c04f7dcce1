// The explorer, as a passlens server serves it.

import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { loadEngines } from "./state/engines";
import { followAddress } from "./state/opening";

function program(worker: string, module: string): Program {
  return {
    workerUrl: new URL(worker, import.meta.url).href,
    module: WebAssembly.compileStreaming(fetch(new URL(module, import.meta.url))),
  };
}

setHost({
  core: program("worker.js", "core.wasm"),
  runner: () => program("runner-worker.js", "runner.wasm"),
  hasServer: true,
});
startApp();
addEventListener("popstate", () => void followAddress());
void followAddress();
void loadEngines();
