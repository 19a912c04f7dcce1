// The worker's demangler: a module of its own, which is loaded when a symbol first needs it.

import { demangle, initSync } from "passlens-demangler";
import { type Parts, loadPart } from "./parts";

export function lazyDemangler(embedded?: Parts): (symbol: string) => string | undefined {
  const names = new Map<string, string | undefined>();

  function attempt(symbol: string): string | undefined {
    try {
      if (names.size === 0) initSync({ module: loadPart("demangler.wasm", embedded) });
      return demangle(symbol);
    } catch {
      // The symbol is then shown as it is, which is better than losing the trace.
      return undefined;
    }
  }

  return (symbol) => {
    if (!names.has(symbol)) names.set(symbol, attempt(symbol));
    return names.get(symbol);
  };
}
