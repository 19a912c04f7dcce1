// What the page and its worker say to each other.

import type { Parts } from "../parts";

/** A call in the protocol, or a dump log to read into the trace of that number. */
export type Order =
  { kind: "call"; method: string; params: string } | { kind: "log"; trace: number; file: Blob };

export type ToWorker = Order | { kind: "start"; module: WebAssembly.Module; parts?: Parts };

/** Orders are answered in turn, each with one `answer` or `crash`. */
export type FromWorker =
  | { kind: "answer"; json: string }
  | { kind: "progress"; fraction: number }
  | { kind: "crash"; message: string };

export type Answer<T> = { ok: T } | { error: string };
