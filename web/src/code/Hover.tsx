// The card that explains the token under the pointer.

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { call } from "../core/client";
import type { Explanation, LineView, Pair, ReadableName, Span } from "../core/protocol";
import { comparison } from "../state/comparison";
import { type Remark, remarksOn } from "../state/reasons";
import { Mark } from "../widgets/Mark";
import { Prose, count } from "../widgets/text";
import { textOf } from "./lines";

const DELAY_MS = 300;
/** Long enough for the pointer to cross over to the card. */
const LINGER_MS = 150;
const GAP = 6;

interface Card {
  beside: DOMRect;
  readable?: ReadableName;
  explanation: Explanation | null;
  mentions?: { name: string; summary: string; definitions: LineView[] };
  remarks: Remark[];
}

const card = signal<Card>();
let timer: number | undefined;

async function mentionsOf(pair: Pair, { side }: LineView, name: string): Promise<Card["mentions"]> {
  const { definitions, uses } = await call("mentions", { pair, side, name });
  return {
    name,
    summary: `${count(definitions.length, "definition")}, ${count(uses.length, "use")}`,
    definitions: await call("lines", { pair, side, lines: definitions.slice(0, 3) }),
  };
}

async function cardFor(beside: DOMRect, line: LineView, span: Span): Promise<Card | undefined> {
  const pair = comparison.value?.pair;
  if (!pair) return undefined;
  const operand = span.operand ?? null;
  const isOpcode = span.kind === "opcode";
  const question = { snapshot: pair[line.side], line: line.line, operand };
  const explanation = isOpcode || operand !== null ? await call("explain", question) : null;
  const mentions = span.symbol ? await mentionsOf(pair, line, span.symbol) : undefined;
  const remarks = isOpcode ? remarksOn(line) : [];
  const [readable] = span.mangled ? await call("readable_names", { text: span.mangled }) : [];
  const saysNothing = !readable && !explanation && !mentions && remarks.length === 0;
  return saysNothing ? undefined : { beside, readable, explanation, mentions, remarks };
}

export function hoverOver(token: Element, line: LineView, span: Span): void {
  clearTimeout(timer);
  const ticket = (timer = setTimeout(() => {
    cardFor(token.getBoundingClientRect(), line, span).then(
      (made) => ticket === timer && (card.value = made),
      () => (card.value = undefined),
    );
  }, DELAY_MS));
}

export function stopHovering(): void {
  clearTimeout(timer);
  timer = setTimeout(() => (card.value = undefined), LINGER_MS);
}

export function ExplanationText({ explanation }: { explanation: Explanation }): VNode {
  return (
    <div class="explanation">
      <strong>
        <Prose text={explanation.title} />
      </strong>
      {explanation.details.map((detail) => (
        <p>
          <Prose text={detail} />
        </p>
      ))}
    </div>
  );
}

export function HoverCard(): VNode | null {
  const element = useRef<HTMLDivElement>(null);
  const shown = card.value;
  useLayoutEffect(() => {
    if (!shown || !element.current) return;
    const { offsetWidth, offsetHeight, style } = element.current;
    const { left, top, bottom } = shown.beside;
    const fitsBelow = bottom + GAP + offsetHeight < innerHeight;
    style.left = `${Math.max(GAP, Math.min(left, innerWidth - offsetWidth - GAP))}px`;
    style.top = `${fitsBelow ? bottom + GAP : Math.max(GAP, top - GAP - offsetHeight)}px`;
    const listening = new AbortController();
    for (const type of ["keydown", "wheel"]) addEventListener(type, stopHovering, listening);
    return () => listening.abort();
  }, [shown]);
  if (!shown) return null;
  const { readable, explanation, mentions, remarks } = shown;
  return (
    <div
      ref={element}
      class="hover-card"
      role="tooltip"
      onMouseEnter={() => clearTimeout(timer)}
      onMouseLeave={stopHovering}
    >
      {readable && (
        <div>
          <pre>{readable.full}</pre>
          <pre class="soft">{readable.symbol}</pre>
        </div>
      )}
      {explanation && <ExplanationText explanation={explanation} />}
      {mentions && (
        <div>
          {!readable && <code>{mentions.name}</code>} <span class="soft">{mentions.summary}</span>
          {mentions.definitions.map((line) => (
            <pre>
              {line.line + 1}: {textOf(line)}
            </pre>
          ))}
        </div>
      )}
      {remarks.slice(0, 3).map(({ outcome, message }) => (
        <p>
          <Mark kind={outcome} /> <Prose text={message} />
        </p>
      ))}
    </div>
  );
}
