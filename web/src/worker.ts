// Runs a WebAssembly module, away from the page's thread.

import start, { Facade } from "passlens-module";
import type { FromWorker, ToWorker } from "./core/messages";
import { lazyDemangler } from "./demangler";
import { encodingOf } from "./encoding";
import { loadPart } from "./parts";

/** Of a log. The browser reads the next piece while the module works on this one. */
const PIECE_BYTES = 4 << 20;

let facade: Facade;
let turn = Promise.resolve();

function send(message: FromWorker): void {
  postMessage(message);
}

async function readLog(trace: number, file: Blob): Promise<string> {
  const pieceAt = (start: number) => file.slice(start, start + PIECE_BYTES).arrayBuffer();
  let next = pieceAt(0);
  const decoder = new TextDecoder(encodingOf(new Uint8Array(await next)));
  const inUtf8 = (bytes: Uint8Array) =>
    decoder.encoding === "utf-8"
      ? bytes
      : new TextEncoder().encode(decoder.decode(bytes, { stream: true }));
  for (let start = 0; start < file.size; start += PIECE_BYTES) {
    const piece = new Uint8Array(await next);
    next = pieceAt(start + PIECE_BYTES);
    facade.feed_log(inUtf8(piece));
    send({ kind: "progress", fraction: (start + piece.length) / file.size });
  }
  return facade.finish_log(trace);
}

async function obey(message: ToWorker): Promise<void> {
  switch (message.kind) {
    case "start":
      Object.assign(self, {
        load_tables: (target: string) => loadPart(`${target}.tables`, message.parts),
        readable_name: lazyDemangler(message.parts),
      });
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
