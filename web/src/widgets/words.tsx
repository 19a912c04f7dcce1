// What needs no core, and so serves every page.

import type { ComponentChild } from "preact";

/** Draws a sentence in which `backticks` mark code. */
export function withCode(text: string, draw: (part: string) => ComponentChild): ComponentChild[] {
  const parts = text.split(/`([^`]+)`/).map(draw);
  return parts.map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part));
}

/** `1 line`, `2,000 lines`. */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
