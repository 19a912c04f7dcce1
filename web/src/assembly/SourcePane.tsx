import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { wrappedHeight } from "../code/font";
import type { AssemblyRow } from "../core/protocol";
import { colourLine, commentStates } from "../source/c";
import { functionIndex, goToFunction } from "../state/position";
import { onArrows } from "../state/shortcuts";
import { overview } from "../state/traces";
import { numberParam, setView } from "../state/view";
import { VirtualList } from "../widgets/VirtualList";
import { classes, count } from "../widgets/text";
import { GUTTER_WIDTH, bandOf } from "./rows";

/** For each line of the source, how many instructions are from it. */
function instructionCounts(rows: AssemblyRow[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const line of rows.flatMap(({ sources }) => [...new Set(sources)])) {
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return counts;
}

/** A line that gave this function no code leads to the one that it stands in, if that has any. */
function chooseLine(line: number, hasCode: boolean): void {
  const functions = overview.value?.functions ?? [];
  const start = functions.findLast(
    ({ sourceLine }) => sourceLine && sourceLine <= line,
  )?.sourceLine;
  const around = functions.findIndex(
    (each) => each.sourceLine === start && each.definition?.emitted,
  );
  const current = functions[functionIndex.value];
  const fields = { tab: "code", line: String(line) };
  const stays = hasCode || around < 0 || start === current?.sourceLine;
  if (stays) setView({ ...fields, fn: current?.name, at: undefined, name: undefined }, "replace");
  else goToFunction(around, fields);
}

export function SourcePane({ text, rows }: { text: string; rows?: AssemblyRow[] }): VNode {
  const lines = useMemo(() => text.trimEnd().split(/\r\n?|\n/), [text]);
  const inComment = useMemo(() => commentStates(lines), [lines]);
  const items = useMemo(() => lines.map((_, index) => index + 1), [lines]);
  const counts = useMemo(() => instructionCounts(rows ?? []), [rows]);
  const selected = numberParam("line");
  const start = overview.value?.functions[functionIndex.value]?.sourceLine;
  const reveal = useMemo(
    () => ({ index: (selected ?? start ?? 0) - 1, always: !selected }),
    [selected, start],
  );
  const choose = (line: number) =>
    lines[line - 1] !== undefined && chooseLine(line, counts.has(line));

  function draw(line: number): VNode {
    const instructions = counts.get(line);
    return (
      <div
        key={line}
        class={classes(
          "line",
          instructions !== undefined && bandOf(line),
          line === selected && "selected",
        )}
        onClick={() => getSelection()?.isCollapsed !== false && choose(line)}
      >
        <span class="number" data-number={line} />
        <code class="text">
          {colourLine(lines[line - 1]!, inComment[line - 1]!).map(([kind, piece]) =>
            kind ? <span class={`t-${kind}`}>{piece}</span> : piece,
          )}
        </code>
        {instructions && (
          <span class="aside" data-text={instructions} title={count(instructions, "instruction")} />
        )}
      </div>
    );
  }

  return (
    <VirtualList
      class="listing source-lines"
      label="Source lines"
      estimate={(line, width) => wrappedHeight(lines[line - 1]!.length, width - GUTTER_WIDTH)}
      onKeyDown={onArrows((direction) => choose((selected ?? start ?? 0) + direction))}
      {...{ items, draw, reveal }}
    />
  );
}
