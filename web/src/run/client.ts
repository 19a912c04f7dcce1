// Calls to the interpreter.

import { Channel } from "../core/channel";
import { host } from "../host";
import type { Methods } from "./protocol";

let channel: Channel | undefined;

export function callRunner<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
): Promise<Methods[M]["result"]> {
  const order = { kind: "call", method, params: JSON.stringify(params) } as const;
  channel ??= new Channel(host().runner());
  return channel.submit(order) as Promise<Methods[M]["result"]>;
}
