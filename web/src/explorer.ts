// The explorer, as a passlens server serves it.

import { startApp } from "./frame/App";
import { setHost } from "./host";
import { loadEngines } from "./state/engines";
import { followAddress } from "./state/opening";

setHost({
  workerUrl: new URL("worker.js", import.meta.url).href,
  core: WebAssembly.compileStreaming(fetch(new URL("core.wasm", import.meta.url))),
  hasServer: true,
});
startApp();
addEventListener("popstate", () => void followAddress());
void followAddress();
void loadEngines();
