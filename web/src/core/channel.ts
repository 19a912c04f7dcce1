// The page's end of a worker. A crash or a cancelled job costs that one job: a new worker opens
// the same traces again, and takes over the queue.

import { signal } from "@preact/signals";
import type { Program } from "../host";
import type { Answer, FromWorker, Order } from "./messages";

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

export class Channel {
  /** The order that opened each live trace, and those that added to it. */
  readonly openings = new Map<number, Order[]>();
  private queue: Job[] = [];
  private worker?: Worker;
  /** Until the worker has been sent its module, orders wait in the queue. */
  private takesOrders = false;

  constructor(private program: Program) {}

  /** Another program takes over the traces and the queue. */
  switchTo(program: Program): void {
    this.program = program;
    this.restart(this.queue);
  }

  submit(order: Order, options: JobOptions = {}): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const job = { ...options, order, resolve, reject };
      options.signal?.throwIfAborted();
      options.signal?.addEventListener("abort", () => {
        if (this.queue.includes(job))
          this.abandon(job, new DOMException("Cancelled.", "AbortError"));
      });
      this.enqueue(job);
    });
  }

  private enqueue(job: Job): void {
    if (!this.worker) {
      this.worker = this.spawn();
      for (const [trace, orders] of this.openings) {
        const reject = () => this.openings.delete(trace);
        orders.forEach((order) => this.enqueue({ order, resolve: () => undefined, reject }));
      }
    }
    this.queue.push(job);
    if (this.takesOrders) this.worker.postMessage(job.order);
  }

  private spawn(): Worker {
    const { workerUrl, module } = this.program;
    const spawned = new Worker(workerUrl);
    spawned.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    spawned.onerror = (event) => {
      event.preventDefault();
      this.receive({ kind: "crash", message: event.message || "the worker could not be loaded" });
    };
    module.then(
      (compiled) => this.worker === spawned && this.start(spawned, compiled),
      (error: Error) => this.worker === spawned && this.fail(error),
    );
    return spawned;
  }

  private start(worker: Worker, module: WebAssembly.Module): void {
    worker.postMessage({ kind: "start", module, parts: this.program.parts });
    this.queue.forEach((job) => worker.postMessage(job.order));
    this.takesOrders = true;
  }

  private fail(error: Error): void {
    this.queue.forEach((job) => job.reject(error));
    this.restart([]);
  }

  private receive(message: FromWorker): void {
    switch (message.kind) {
      case "progress":
        return this.queue[0]?.onProgress?.(message.fraction);
      case "crash":
        lastCrash.value = message.message;
        return this.abandon(this.queue[0], new Error("The core crashed on this."));
      case "answer": {
        const answer = JSON.parse(message.json) as Answer<unknown>;
        const job = this.queue.shift();
        return "error" in answer ? job?.reject(new Error(answer.error)) : job?.resolve(answer.ok);
      }
    }
  }

  /** Running WebAssembly cannot be interrupted, so the whole worker goes with the job. */
  private abandon(job: Job | undefined, error: Error): void {
    job?.reject(error);
    this.restart(this.queue.filter((other) => other !== job));
  }

  private restart(jobs: Job[]): void {
    if (this.worker) {
      this.worker.onmessage = this.worker.onerror = null;
      this.worker.terminate();
    }
    [this.worker, this.takesOrders, this.queue] = [undefined, false, []];
    jobs.forEach((job) => this.enqueue(job));
  }
}
