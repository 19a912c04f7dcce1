// The explorer in one file, as `passlens trace --html` writes it. See backend/assets.

import { startCore } from "./core/client";
import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { navigate, readAddress } from "./state/address";
import { contentOf } from "./state/files";
import { input } from "./state/input";
import type { Parts } from "./parts";

async function payload(id: string, type = "text/plain"): Promise<Blob | undefined> {
  const base64 = document.getElementById(id)?.textContent;
  if (!base64) return undefined;
  const content = await contentOf(await (await fetch(`data:${type};base64,${base64}`)).blob());
  return new Response(content, { headers: { "content-type": type } }).blob();
}

async function embeddedParts(): Promise<Parts> {
  const parts: Parts = {};
  for (const { id } of document.querySelectorAll('[id$=".tables"], [id$=".wasm"]')) {
    parts[id] = new Uint8Array(await (await payload(id))!.arrayBuffer());
  }
  return parts;
}

async function program(worker: string, module: string, parts: Parts): Promise<() => Program> {
  const workerUrl = URL.createObjectURL((await payload(worker, "text/javascript"))!);
  const bytes = async () => (await payload(module))!.arrayBuffer();
  return () => ({ workerUrl, parts, module: bytes().then((code) => WebAssembly.compile(code)) });
}

function followAddress(): void {
  const { place, fields } = readAddress();
  navigate(place, fields, "replace");
}

async function start(): Promise<void> {
  const textOf = async (id: string) => (await payload(id))?.text();
  const parts = await embeddedParts();
  setHost({
    core: await program("worker", "core", parts),
    runner: await program("runner-worker", "runner", parts),
    hasSite: false,
    hasServer: false,
  });
  startCore();
  input.value = {
    identity: Symbol(),
    name: (await textOf("name")) ?? "",
    text: await textOf("source"),
    exploration: await textOf("exploration"),
  };
  followAddress();
  startApp();
  addEventListener("popstate", followAddress);
}

void start();
