// A run as the address holds it: its input, and how far each side has got.

import { type View, numberParam, param, setView } from "../state/view";
import type { Fill, Input } from "./protocol";

export const FILLS: [Fill, string][] = [
  ["small", "Small words"],
  ["random", "Random bytes"],
  ["edges", "Edge values"],
  ["floats", "Floats"],
  ["zeros", "Zeros"],
];

/** The user's input, if it suits a function that `fallback` suits. */
export function chosenInput(fallback: Input): Input {
  const memory = FILLS.find(([fill]) => fill === param("memory"))?.[0];
  const texts = param("args") ? param("args")!.split(";") : [];
  if (!memory || texts.length !== fallback.arguments.length) return fallback;
  const seed = Math.min(numberParam("seed") ?? 0, 2 ** 32 - 1);
  return { arguments: texts, memory, seed, pinned: param("pinned")?.split("\n") };
}

function fieldsOf(input: Input): View {
  const args = input.arguments.map((text) => text.replaceAll(";", ",").trim() || "0").join(";");
  return {
    args,
    memory: input.memory,
    seed: String(input.seed),
    pinned: input.pinned?.join("\n") || undefined,
  };
}

export function isSameInput(first: Input, second: Input): boolean {
  return JSON.stringify(fieldsOf(first)) === JSON.stringify(fieldsOf(second));
}

export function chooseInput(input: Input): void {
  setView({ ...fieldsOf(input), ran: undefined });
}

/** How many instructions each side has executed, of so many. */
export function progress(totals: number[]): number[] {
  const wanted = param("ran")?.split(",") ?? [];
  return totals.map((total, side) =>
    /^\d+$/.test(wanted[side] ?? "") ? Math.min(Number(wanted[side]), total) : total,
  );
}

/** The input goes along, so that a link shows this very moment. */
export function seek(input: Input, executed: number[]): void {
  setView({ ...fieldsOf(input), ran: executed.map((n) => Math.max(n, 0)).join() }, "replace");
}

export const CELL_SIZES = [8, 16, 32];

export function cellBits(): number {
  return CELL_SIZES.find((bits) => bits === numberParam("cells")) ?? 32;
}
