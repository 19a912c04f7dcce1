// Calls to the core.

import { host } from "../host";
import { Channel, type JobOptions } from "./channel";
import type { Order } from "./messages";
import type { Methods } from "./protocol";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

const channel = new Channel(() => host().core);
let traceCount = 0;

export function call<M extends keyof Methods>(method: M, params: Params<M>): Promise<Result<M>> {
  return channel.submit(callOrder(method, params)) as Promise<Result<M>>;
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
  const answer = (await channel.submit(order, options)) as T;
  channel.openings.set(trace, order);
  return [trace, answer];
}

export function closeTrace(trace: number): void {
  if (channel.openings.delete(trace)) call("close", { trace }).catch(() => undefined);
}
