// Runs a WebAssembly module, away from the page's thread.

import start, { Facade } from "passlens-module";
import type { FromWorker, ToWorker } from "./core/messages";

let facade: Facade;
let turn = Promise.resolve();

function send(message: FromWorker): void {
  postMessage(message);
}

async function readLog(trace: number, file: Blob): Promise<string> {
  const reader = file.stream().getReader();
  let read = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    facade.feed_log(next.value);
    read += next.value.length;
    send({ kind: "progress", fraction: read / file.size });
  }
  return facade.finish_log(trace);
}

async function obey(message: ToWorker): Promise<void> {
  switch (message.kind) {
    case "start":
      await start({ module_or_path: message.module });
      facade = new Facade();
      return;
    case "call":
      return send({ kind: "answer", json: facade.call(message.method, message.params) });
    case "log":
      return send({ kind: "answer", json: await readLog(message.trace, message.file) });
  }
}

addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
  turn = turn
    .then(() => obey(data))
    .catch((error: unknown) => send({ kind: "crash", message: String(error) }));
});
