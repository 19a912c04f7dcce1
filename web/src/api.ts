// The server's JSON API, as far as the explorer uses it.

import type { Request } from "./core/protocol";
import { siteUrl } from "./root";

export interface EngineInfo {
  id: string;
  title: string;
  tools: string[];
}

export interface LinkedFile {
  name: string;
  source: string;
}

export interface StoredLink extends LinkedFile {
  /** The file to compare with. */
  second?: LinkedFile;
  view: string;
}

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
  const refusal = (await response.json().catch(() => ({}))) as { error?: { message: string } };
  throw new Error(refusal.error?.message ?? `The server answered ${response.status}.`);
}

async function fetchJson<T>(path: string, body?: object): Promise<T> {
  return JSON.parse(await fetchText(path, body)) as T;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function fetchTest(path: string): Promise<{ source: string }> {
  return fetchJson(`tests/${encodePath(path)}`);
}

export function fetchLink(id: string): Promise<StoredLink> {
  return fetchJson(`links/${encodeURIComponent(id)}`);
}

export function storeLink(link: StoredLink): Promise<{ path: string }> {
  return fetchJson("links", link);
}

export async function fetchEngines(): Promise<EngineInfo[]> {
  return (await fetchJson<{ engines: EngineInfo[] }>("engines")).engines;
}

/** The Exploration stays JSON text: only the worker has to parse it. */
export function exploreOnServer(
  request: Request & { engine: string; test?: string },
  signal: AbortSignal,
): Promise<string> {
  return fetchText("explore", request, signal);
}
