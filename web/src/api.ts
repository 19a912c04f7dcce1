// The server's JSON API, as far as the explorer uses it.

import type { Extent } from "./core/protocol";
import { isExported, siteUrl } from "./root";
import type { EngineInfo, Methods } from "./routes";

type Body<Route extends keyof Methods> = Methods[Route]["params"]["body"];
type Answer<Route extends keyof Methods> = Methods[Route]["result"];

export type { Bundle, EngineInfo, Link, ReduceRequest, Reduction, SecondFile } from "./routes";

/** The server's answer to a request that it did not carry out. */
class Refusal extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

async function send(path: string, body?: object, signal?: AbortSignal): Promise<Response> {
  if (body && isExported) throw new Error("This needs a server: `passlens serve` starts one.");
  const post = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(siteUrl(`api/v1/${path}`), { ...post, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { error } = (await response.json().catch(() => ({}))) as Partial<Answer<"refusal">>;
  throw new Refusal(error?.message ?? `The server answered ${response.status}.`, error?.code);
}

async function fetchText(path: string, body?: object, signal?: AbortSignal): Promise<string> {
  return (await send(path, body, signal)).text();
}

export async function fetchJson<T>(path: string, body?: object): Promise<T> {
  return JSON.parse(await fetchText(path, body)) as T;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function fetchTest(path: string): Promise<Answer<"test">> {
  return fetchJson(`tests/${encodePath(path)}`);
}

export function fetchLink(id: string): Promise<Answer<"link">> {
  return fetchJson(`links/${encodeURIComponent(id)}`);
}

export function storeLink(link: Body<"newLink">): Promise<Answer<"newLink">> {
  return fetchJson("links", link);
}

export function fetchBundle(body: Body<"bundle">): Promise<Answer<"bundle">> {
  return fetchJson("bundle", body);
}

export async function fetchLoops(
  body: Body<"loops">,
  signal: AbortSignal,
): Promise<Answer<"loops">> {
  return JSON.parse(await fetchText("loops", body, signal)) as Answer<"loops">;
}

export async function fetchReduction(
  body: Body<"reduce">,
  signal: AbortSignal,
): Promise<Answer<"reduce">> {
  return JSON.parse(await fetchText("reduce", body, signal)) as Answer<"reduce">;
}

export async function fetchEngines(): Promise<EngineInfo[]> {
  return (await fetchJson<Answer<"engines">>("engines")).engines;
}

export type TraceRequest = Body<"explore">;

/** The Exploration stays JSON text: only the worker has to parse it. */
export function exploreOnServer(request: TraceRequest, signal: AbortSignal): Promise<string> {
  return fetchText("explore", request, signal);
}

/** Of source code, the Exploration only lists the functions. */
export async function startTrace(
  request: TraceRequest,
  signal: AbortSignal,
): Promise<{ id: string; json: string }> {
  const response = await send("traces", request, signal);
  const id = response.headers.get("location")?.split("/").at(-1) ?? "";
  return { id, json: await response.text() };
}

/** A server that does not have the trace is sent its request again. */
export function fetchTracePart(
  id: string,
  request: TraceRequest,
  part: { function: string; extent: Extent },
  signal: AbortSignal,
): Promise<string> {
  const query = new URLSearchParams(part).toString();
  return fetchText(`traces/${id}?${query}`, undefined, signal).catch((error) => {
    if (!(error instanceof Refusal && error.code === "unknown-trace")) throw error;
    return fetchText(`traces?${query}`, request, signal);
  });
}
