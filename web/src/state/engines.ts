import { signal } from "@preact/signals";
import { type EngineInfo, fetchEngines } from "../api";
import { host } from "../host";

export const BUILTIN = "builtin";

/** The server's installations of LLVM, the preferred one first. */
export const llvmEngines = signal<EngineInfo[]>([]);

let asked: Promise<EngineInfo[]> | undefined;

/** The built-in engine works without the server, so a failure here only leaves the list empty. */
export function loadEngines(): Promise<EngineInfo[]> {
  asked ??= (host().hasServer ? fetchEngines() : Promise.resolve([])).then(
    (all) => (llvmEngines.value = all.filter(({ id }) => id !== BUILTIN)),
    () => [],
  );
  return asked;
}

/** A server finds an LLVM that is installed while it runs. */
export function reloadEngines(): Promise<EngineInfo[]> {
  asked = undefined;
  return loadEngines();
}

export function engineTitle(id: string): string {
  if (id === BUILTIN) return "Built-in";
  return llvmEngines.value.find((engine) => engine.id === id)?.title ?? id;
}
