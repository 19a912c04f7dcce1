import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { LoopCause, LoopRow } from "../routes";
import { colourLine } from "../source/c";
import { RuleLink } from "../widgets/RuleLink";
import { Prose, Readable, classes, count } from "../widgets/text";
import { FixCard } from "./FixCard";
import { select, showPass } from "./state";
import { Verdict } from "./Verdict";

const MOST_LINES = 8;

export interface Source {
  file: string;
  lines: string[];
  /** For each line, whether it starts in a comment. */
  inComment: boolean[];
}

interface Props {
  row: LoopRow;
  source: Source;
  isSelected: boolean;
}

export function LoopCard({ row, source, isSelected }: Props): VNode {
  const card = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isSelected) card.current?.scrollIntoView({ block: "nearest" });
  }, [isSelected, row]);
  const file = row.file === source.file ? "" : ` of ${row.file.split("/").at(-1)}`;
  return (
    <li
      ref={card}
      class={classes("loop-card", isSelected && "selected")}
      onClick={() => select(row)}
    >
      <div class="loop-line">
        <button class="link loop-grows" aria-current={isSelected}>
          <Readable text={row.function} />, line {row.line}
          {file}
          {row.serves && (
            <span class="soft">
              , <Prose text={row.serves} />
            </span>
          )}
        </button>
        <Verdict {...row} />
      </div>
      {(row.missed || isSelected) && <Excerpt row={row} source={source} />}
      {[row, ...row.notes].map((cause, index) => (
        <Cause row={row} cause={cause} isMain={index === 0} />
      ))}
      {row.fixes.map((fix) => (
        <FixCard row={row} fix={fix} />
      ))}
      {row.dropped.length > 0 && (
        <details class="loop-dropped">
          <summary>{count(row.dropped.length, "other change")} tried in vain</summary>
          {row.dropped.map(({ title, why }) => (
            <p>
              <Prose text={`${title}: ${why}.`} />
            </p>
          ))}
        </details>
      )}
    </li>
  );
}

function Excerpt({ row, source }: { row: LoopRow; source: Source }): VNode {
  const isOpen = row.file === source.file;
  const end = Math.min(row.lastLine, row.line + MOST_LINES - 1);
  const lines = isOpen ? source.lines.slice(row.line - 1, end) : [row.source];
  const margin = /^\s*/.exec(lines[0] ?? "")![0];
  return (
    <pre class="loop-source source-lines">
      {lines.map((line, index) => {
        const inComment = isOpen && Boolean(source.inComment[row.line - 1 + index]);
        const pieces = colourLine(
          line.startsWith(margin) ? line.slice(margin.length) : line,
          inComment,
        );
        return (
          <div data-number={row.line + index}>
            {pieces.map(([kind, piece]) =>
              kind ? <span class={`t-${kind}`}>{piece}</span> : piece,
            )}
          </div>
        );
      })}
      {row.lastLine >= row.line + lines.length && <div data-number="">…</div>}
    </pre>
  );
}

function Cause({ row, cause, isMain }: { row: LoopRow; cause: LoopCause; isMain: boolean }): VNode {
  function show(event: Event): void {
    event.stopPropagation();
    showPass(row, cause.pass);
  }
  return (
    <p class={classes("loop-cause", !isMain && "soft")}>
      <RuleLink id={cause.rule} />
      <Prose text={cause.reason} />{" "}
      <button class="link" title="Show the pass" onClick={show}>
        {cause.pass} ›
      </button>
    </p>
  );
}
