// The page's end of the worker. A crash or a cancelled job costs that one job: a new worker opens
// the same traces again, and takes over the queue.

import { signal } from "@preact/signals";
import { host } from "../host";
import type { Answer, FromWorker, Order } from "./messages";
import type { Methods } from "./protocol";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

export interface JobOptions {
  signal?: AbortSignal;
  onProgress?: (fraction: number) => void;
}

interface Job extends JobOptions {
  order: Order;
  resolve: (value: unknown) => void;
  reject: (error: Error) => void;
}

/** The message of the last crash, until the user dismisses it. */
export const lastCrash = signal<string>();

/** The order that opened each live trace. */
const openings = new Map<number, Order>();
let queue: Job[] = [];
let worker: Promise<Worker> | undefined;
let traceCount = 0;

export function call<M extends keyof Methods>(method: M, params: Params<M>): Promise<Result<M>> {
  return submit(callOrder(method, params)) as Promise<Result<M>>;
}

export function callOrder<M extends keyof Methods>(method: M, params: Params<M>): Order {
  return { kind: "call", method, params: JSON.stringify(params) };
}

/** Runs an order that leaves a trace in the core, under a new number. Close it when done. */
export async function openTrace<T>(
  orderFor: (trace: number) => Order,
  options?: JobOptions,
): Promise<[trace: number, answer: T]> {
  const trace = ++traceCount;
  const order = orderFor(trace);
  const answer = (await submit(order, options)) as T;
  openings.set(trace, order);
  return [trace, answer];
}

export function closeTrace(trace: number): void {
  if (openings.delete(trace)) call("close", { trace }).catch(() => undefined);
}

function submit(order: Order, options: JobOptions = {}): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const job = { ...options, order, resolve, reject };
    options.signal?.throwIfAborted();
    options.signal?.addEventListener("abort", () => {
      if (queue.includes(job)) abandon(job, new DOMException("Cancelled.", "AbortError"));
    });
    enqueue(job);
  });
}

function enqueue(job: Job): void {
  if (!worker) {
    worker = spawn();
    for (const [trace, order] of openings) {
      enqueue({ order, resolve: () => undefined, reject: () => openings.delete(trace) });
    }
  }
  queue.push(job);
  worker.then((ready) => ready.postMessage(job.order), job.reject);
}

async function spawn(): Promise<Worker> {
  const { workerUrl, core } = host();
  const spawned = new Worker(workerUrl);
  spawned.onmessage = ({ data }: MessageEvent<FromWorker>) => receive(data);
  spawned.onerror = (event) => {
    event.preventDefault();
    receive({ kind: "crash", message: event.message || "the worker could not be loaded" });
  };
  spawned.postMessage({ kind: "start", module: await core });
  return spawned;
}

function receive(message: FromWorker): void {
  switch (message.kind) {
    case "progress":
      return queue[0]?.onProgress?.(message.fraction);
    case "crash":
      lastCrash.value = message.message;
      return abandon(queue[0], new Error("The core crashed on this."));
    case "answer": {
      const answer = JSON.parse(message.json) as Answer<unknown>;
      const job = queue.shift();
      return "error" in answer ? job?.reject(new Error(answer.error)) : job?.resolve(answer.ok);
    }
  }
}

/** Running WebAssembly cannot be interrupted, so the whole worker goes with the job. */
function abandon(job: Job | undefined, error: Error): void {
  void worker?.then((old) => {
    old.onmessage = old.onerror = null;
    old.terminate();
  });
  const others = queue.filter((other) => other !== job);
  [worker, queue] = [undefined, []];
  job?.reject(error);
  others.forEach(enqueue);
}
