import type { VNode } from "preact";
import { bothNames, readableNamesIn } from "../state/names";

/** A text with readable names in place of its symbols, each of which is a hover away. */
export function Readable({ text }: { text: string }): VNode {
  let done = 0;
  const pieces = readableNamesIn(text).flatMap((name) => {
    const before = text.slice(done, text.indexOf(name.symbol, done));
    done += before.length + name.symbol.length;
    return [before, <span title={bothNames(name)}>{name.brief}</span>];
  });
  return <>{[...pieces, text.slice(done)]}</>;
}

/** A sentence of the core's, in which `backticks` mark code. */
export function Prose({ text }: { text: string }): VNode {
  const parts = text.split(/`([^`]+)`/);
  const readable = parts.map((part) => <Readable text={part} />);
  return <>{readable.map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</>;
}

/** `1 line`, `2,000 lines`. */
export function count(number: number, noun: string, plural = `${noun}s`): string {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
