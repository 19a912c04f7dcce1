import type { Parts } from "./parts";

/** A WebAssembly module, and the script of the worker that runs it. */
export interface Program {
  workerUrl: string;
  module: Promise<WebAssembly.Module>;
  parts?: Parts;
}

/** Where the explorer runs: on a passlens server, on an exported site, or in a file of its own. */
export interface Host {
  /** Each call starts to load its module. */
  core: () => Program;
  runner: () => Program;
  /** Stands in for the core at first, where the server has the text and can make its trace. */
  viewer?: () => Program;
  /** Without a site there is one fixed trace: nothing to open, edit or share. */
  hasSite: boolean;
  /** It has an LLVM to ask, and stores short links. */
  hasServer: boolean;
}

let current: Host | undefined;

export function setHost(value: Host): void {
  current = value;
}

export function host(): Host {
  if (!current) throw new Error("The entry point sets the host first.");
  return current;
}
