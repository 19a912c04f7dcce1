// Calls to the core. Until it is needed, the much smaller viewer may stand in for it.

import { host } from "../host";
import { Channel, type JobOptions } from "./channel";
import type { Order } from "./messages";
import type { Methods } from "./protocol";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

/** How the viewer starts its answer to a call that needs the core. */
const REFUSAL = "the core has no method";

let channel: Channel;
let traceCount = 0;
let isViewer = false;
let switching: Promise<void> | undefined;

export function startCore(): void {
  const { viewer, core } = host();
  channel = new Channel((viewer ?? core)());
  isViewer = viewer !== undefined;
}

export function hasOnlyViewer(): boolean {
  return isViewer;
}

export function loadCore(): Promise<void> {
  if (!isViewer) return Promise.resolve();
  return (switching ??= switchToCore().finally(() => (switching = undefined)));
}

async function switchToCore(): Promise<void> {
  const core = host().core();
  await core.module;
  channel.switchTo(core);
  isViewer = false;
}

async function submit(order: Order, options?: JobOptions): Promise<unknown> {
  if (order.kind === "log") await loadCore();
  const mayBeRefused = isViewer;
  try {
    return await channel.submit(order, options);
  } catch (error) {
    if (!(mayBeRefused && error instanceof Error && error.message.startsWith(REFUSAL))) throw error;
    await loadCore();
    return channel.submit(order, options);
  }
}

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
  channel.openings.set(trace, [order]);
  return [trace, answer];
}

/** Runs an order that adds to an open trace. */
export async function extendTrace<T>(trace: number, order: Order): Promise<T> {
  const answer = (await submit(order)) as T;
  channel.openings.get(trace)?.push(order);
  return answer;
}

export function closeTrace(trace: number): void {
  if (channel.openings.delete(trace)) call("close", { trace }).catch(() => undefined);
}
