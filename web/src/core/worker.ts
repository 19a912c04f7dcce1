// Runs the core, away from the page's thread.

import start, { Core } from "passlens-core";
import { send, serve } from "./serve";

async function readLog(core: Core, trace: number, file: Blob): Promise<string> {
  const reader = file.stream().getReader();
  let read = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    core.feed_log(next.value);
    read += next.value.length;
    send({ kind: "progress", fraction: read / file.size });
  }
  return core.finish_log(trace);
}

serve(async (module) => {
  await start({ module_or_path: module });
  const core = new Core();
  return (order) =>
    order.kind === "call"
      ? core.call(order.method, order.params)
      : readLog(core, order.trace, order.file);
});
