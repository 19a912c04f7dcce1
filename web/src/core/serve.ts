// The worker's end of a channel.

import type { FromWorker, Order, ToWorker } from "./messages";

export function send(message: FromWorker): void {
  postMessage(message);
}

/** Answers an order with JSON. */
type Obey = (order: Order) => string | Promise<string>;

export function serve(start: (module: WebAssembly.Module) => Promise<Obey>): void {
  let obey: Obey;
  let turn = Promise.resolve();
  addEventListener("message", ({ data }: MessageEvent<ToWorker>) => {
    turn = turn
      .then(async () => {
        if (data.kind === "start") obey = await start(data.module);
        else send({ kind: "answer", json: await obey(data) });
      })
      .catch((error: unknown) => send({ kind: "crash", message: String(error) }));
  });
}
