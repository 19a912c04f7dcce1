// Draws a diff that the report holds as text: side by side, or in one column where room is short.

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { classes } from "./text";

interface Line {
  mark: string;
  words: string[];
  /** The words that its partner lacks. */
  changed?: boolean[];
}

type Row = { fold: string } | { old?: Line; new?: Line };

const SIGNS: Record<string, [glyph: string, name: string, tone: string]> = {
  "-": ["−", "removed", "removed"],
  "+": ["+", "added", "added"],
  "<": ["↕", "moved from here", "moved"],
  ">": ["↕", "moved to here", "moved"],
  "~": ["≈", "differs only in what Compact hides", ""],
};

const WORD = /\s+|[%$@!#.]?-?[\w.$]+|./g;
const KINDS: [RegExp, string][] = [
  [/^(%?bb\.|\.L|@.)/, "t-block"],
  [/^[#$]?-?\d/, "t-immediate"],
  [/^([%$].|([a-z]|[xyz]mm)\d+\b|(sp|lr|pc|fp)$)/, "t-register"],
  [/^[!.]/, "t-keyword"],
];

const narrowScreen = matchMedia("(width < 900px)");
const isNarrow = signal(narrowScreen.matches);
narrowScreen.addEventListener("change", ({ matches }) => (isNarrow.value = matches));

/** Marks the words of one line that the other lacks, if the two are alike at all. */
function markWords(old: Line, fresh: Line): void {
  const [gone, come] = [old, fresh].map((line, side) => {
    const others = (side ? old : fresh).words;
    const isAligned = others.length === line.words.length;
    return line.words.map(
      (word, index) =>
        word.trim() !== "" && (isAligned ? others[index] !== word : !others.includes(word)),
    );
  });
  const visible = old.words.filter((word) => word.trim()).length;
  if (gone!.filter(Boolean).length <= visible / 2) [old.changed, fresh.changed] = [gone, come];
}

function rowsOf(diff: string): Row[] {
  const rows: Row[] = [];
  let [removed, added]: Line[][] = [[], []];
  function flush(): void {
    for (let index = 0; index < Math.max(removed!.length, added!.length); index++) {
      const [old, fresh] = [removed![index], added![index]];
      if (old?.mark === "-" && fresh?.mark === "+") markWords(old, fresh);
      rows.push({ old, new: fresh });
    }
    [removed, added] = [[], []];
  }
  for (const text of diff.split("\n").filter(Boolean)) {
    const line = { mark: text[0]!, words: text.slice(2).match(WORD) ?? [] };
    if ("-<".includes(line.mark)) removed!.push(line);
    else if ("+>".includes(line.mark)) added!.push(line);
    else {
      flush();
      rows.push(text.startsWith("  ... ") ? { fold: text.slice(6) } : { old: line, new: line });
    }
  }
  flush();
  return rows;
}

function Half({ line }: { line?: Line }): VNode {
  if (!line) return <div class="line blank" />;
  const [glyph, name, tone] = SIGNS[line.mark] ?? [];
  return (
    <div class={classes("line", tone)}>
      <span class="sign" {...(glyph && { role: "img", title: name })}>
        {glyph}
      </span>
      <code class="text">
        {line.words.map((word, index) => {
          const kind = KINDS.find(([pattern]) => pattern.test(word))?.[1];
          const marks = classes(kind, line.changed?.[index] && "t-changed");
          return marks ? <span class={marks}>{word}</span> : word;
        })}
      </code>
    </div>
  );
}

export function DiffText({ diff, title }: { diff: string; title: string }): VNode {
  const rows = useMemo(() => rowsOf(diff), [diff]);
  const isSplit = !isNarrow.value;
  return (
    <section class={classes("review-diff", isSplit && "split")} aria-label={title}>
      <div class="diff-titles">
        {isSplit && <span>{title}, old</span>}
        <span>{isSplit ? `${title}, new` : title}</span>
      </div>
      <div class="listing">
        {rows.map((row) =>
          "fold" in row ? (
            <div class="fold">{row.fold}</div>
          ) : (
            <div class="row">
              {(isSplit || (row.old && row.old !== row.new)) && <Half line={row.old} />}
              {(isSplit || row.new) && <Half line={row.new} />}
            </div>
          ),
        )}
      </div>
    </section>
  );
}
