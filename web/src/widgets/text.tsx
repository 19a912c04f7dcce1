import type { VNode } from "preact";
import { bothNames, readableNamesIn } from "../state/names";
import { withCode } from "./words";

export { classes, count } from "./words";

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
  return (
    <>
      {withCode(text, (part) => (
        <Readable text={part} />
      ))}
    </>
  );
}
