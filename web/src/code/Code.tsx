import type { VNode } from "preact";
import type { LineView } from "../core/protocol";
import { isSelected, select } from "../state/selection";
import { classes } from "../widgets/text";
import { lineEvents } from "./events";
import { textOf, tokenClass } from "./lines";

/** A line's text, highlighted. */
export function Tokens({ line, trimmed }: { line: LineView; trimmed?: boolean }): VNode {
  return (
    <>
      {line.spans.map((span, index) => {
        const text = trimmed && index === 0 ? span.text.trimStart() : span.text;
        if (span.kind === "plain" && !span.changed && !span.detail) return text;
        return (
          <span class={tokenClass(line, span)} data-span={index}>
            {text}
          </span>
        );
      })}
    </>
  );
}

/** An instruction that a panel speaks of. A click selects it in the listing. */
export function QuotedLine({ line }: { line: LineView }): VNode {
  const { onClick, ...hovering } = lineEvents(line);
  return (
    <button
      class={classes("quote", isSelected(line) && "selected")}
      onClick={onClick}
      {...hovering}
    >
      <span class="quote-place">{line.block}</span>
      <code>
        <Tokens line={line} trimmed />
      </code>
    </button>
  );
}

/** The same in a few characters. */
export function LineLink({ line }: { line: LineView }): VNode {
  return (
    <button
      class="line-link"
      title={textOf(line)}
      aria-current={isSelected(line)}
      onClick={() => select(line)}
    >
      {line.side === "after" ? "new line" : "line"} {line.line + 1}
    </button>
  );
}
