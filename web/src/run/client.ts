// Calls to the interpreter.

import { Channel } from "../core/channel";
import { host } from "../host";
import type { Methods } from "./protocol";

const channel = new Channel(() => host().runner());

export function callRunner<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
): Promise<Methods[M]["result"]> {
  const order = { kind: "call", method, params: JSON.stringify(params) } as const;
  return channel.submit(order) as Promise<Methods[M]["result"]>;
}
