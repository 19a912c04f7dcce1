// The explorer, as a passlens server serves it.

import { startCore } from "./core/client";
import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { loadEngines } from "./state/engines";
import { followAddress } from "./state/opening";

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
addEventListener("popstate", () => void followAddress());
void followAddress();
void loadEngines();
