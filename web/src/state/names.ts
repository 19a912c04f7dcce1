// Readable names for the symbols of C++ and Rust.

import { type Signal, signal } from "@preact/signals";
import { call } from "../core/client";
import type { FunctionSummary, ReadableName } from "../core/protocol";

/** Most texts lack this, and the core is not asked about those. */
const MAY_HAVE_SYMBOL = /(?<![a-z\d])_[ZR]|\?\S*@/i;
const MOST_TEXTS = 5000;

const known = new Map<string, Signal<ReadableName[]>>();

/** Those of a text's symbols, in order. A component that asks gets them once they have come. */
export function readableNamesIn(text: string): ReadableName[] {
  if (!MAY_HAVE_SYMBOL.test(text)) return [];
  if (!known.has(text)) {
    if (known.size >= MOST_TEXTS) known.clear();
    const names = signal<ReadableName[]>([]);
    known.set(text, names);
    call("readable_names", { text: text.toWellFormed() }).then(
      (found) => (names.value = found),
      () => known.delete(text),
    );
  }
  return known.get(text)!.value;
}

export function nameOf({ name, readable }: FunctionSummary): string {
  return readable?.brief ?? name;
}

/** What a hover says. */
export function bothNames({ full, symbol }: ReadableName): string {
  return `${full}\n${symbol}`;
}
