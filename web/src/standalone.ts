// The explorer in one file, as `passlens trace --html` writes it. See backend/assets.

import { startCore } from "./core/client";
import { startApp } from "./frame/App";
import { type Program, setHost } from "./host";
import { navigate, readAddress } from "./state/address";
import { input } from "./state/input";
import type { Tables } from "./tables";

async function payload(id: string, type = "text/plain"): Promise<Blob | undefined> {
  const base64 = document.getElementById(id)?.textContent;
  return base64 ? (await fetch(`data:${type};base64,${base64}`)).blob() : undefined;
}

async function embeddedTables(): Promise<Tables> {
  const tables: Tables = {};
  for (const { id } of document.querySelectorAll('[id$=".tables"]')) {
    tables[id.replace(".tables", "")] = new Uint8Array(await (await payload(id))!.arrayBuffer());
  }
  return tables;
}

async function program(worker: string, module: string, tables: Tables): Promise<() => Program> {
  const workerUrl = URL.createObjectURL((await payload(worker, "text/javascript"))!);
  const bytes = async () => (await payload(module))!.arrayBuffer();
  return () => ({ workerUrl, tables, module: bytes().then((code) => WebAssembly.compile(code)) });
}

function followAddress(): void {
  const { place, fields } = readAddress();
  navigate(place, fields, "replace");
}

async function start(): Promise<void> {
  const textOf = async (id: string) => (await payload(id))?.text();
  const tables = await embeddedTables();
  setHost({
    core: await program("worker", "core", tables),
    runner: await program("runner-worker", "runner", tables),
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
