// The server's JSON API, as far as the explorer uses it.

import { siteUrl } from "./root";
import type { EngineInfo, Methods } from "./routes";

type Body<Route extends keyof Methods> = Methods[Route]["params"]["body"];
type Answer<Route extends keyof Methods> = Methods[Route]["result"];

export type { Bundle, EngineInfo, Link, SecondFile } from "./routes";

async function fetchText(path: string, body?: object, signal?: AbortSignal): Promise<string> {
  const post = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(siteUrl(`api/v1/${path}`), { ...post, signal }).catch(() => {
    signal?.throwIfAborted();
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response.text();
  const refusal = (await response.json().catch(() => ({}))) as Partial<Answer<"refusal">>;
  throw new Error(refusal.error?.message ?? `The server answered ${response.status}.`);
}

async function fetchJson<T>(path: string, body?: object): Promise<T> {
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

export async function fetchEngines(): Promise<EngineInfo[]> {
  return (await fetchJson<Answer<"engines">>("engines")).engines;
}

/** The Exploration stays JSON text: only the worker has to parse it. */
export function exploreOnServer(request: Body<"explore">, signal: AbortSignal): Promise<string> {
  return fetchText("explore", request, signal);
}
