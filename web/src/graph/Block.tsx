import type { VNode } from "preact";
import { lineEvents } from "../code/events";
import { isChange, isNamed, signOf, tokenClass } from "../code/lines";
import type { GraphBlock, GraphOptions, LineView } from "../core/protocol";
import { notesOn, overlay } from "../state/notes";
import { isSelected } from "../state/selection";
import { isUnreached, solver } from "../state/solver";
import { param } from "../state/view";
import { classes, count } from "../widgets/text";
import { type Graph, factsOf } from "./model";

/** The columns at the start of each line that hold its sign. */
const SIGN_COLUMNS = 2;

interface Props {
  graph: Graph;
  index: number;
  /** From afar only the label can be read, and only that is drawn. */
  detailed: boolean;
}

export function Block({ graph, index, detailed }: Props): VNode | null {
  const { options, shown } = graph;
  const block = graph.blocks[index]!;
  const facts = factsOf(block, shown);
  if (!facts) return null;
  const last = solver.value?.last;
  const marks = classes(
    isChange(block.change) && block.change,
    (isUnreached(block.before?.label) || !facts.reachable) && "unreached",
    (param("name") === facts.label || (last?.kind === "edge" && last.to === block.before?.label)) &&
      "selected",
    overlay.value === "loops" && facts.loopDepth > 0 && `depth-${Math.min(facts.loopDepth, 3)}`,
  );
  const lines = detailed ? graph.lines.at(index) : undefined;
  return (
    <g
      class={`block ${marks}`}
      data-label={facts.label}
      transform={`translate(${block.x} ${block.y})`}
    >
      <rect class="box" width={block.width} height={block.height} rx={5} />
      {isChange(block.change) && (
        <text class="tag" x={block.width} y={-4}>
          {block.change}
        </text>
      )}
      {lines?.map((line, row) => (
        <g transform={`translate(0 ${options.padding + row * options.lineHeight})`}>
          {line.kind === "line" ? (
            <Line {...{ line, block, options }} showsBefore={shown !== "after"} />
          ) : (
            <text class="t-comment" x={columnX(0, options)} y={options.lineHeight / 2}>
              ⋯ {count(line.count, "line")}
            </text>
          )}
        </g>
      )) ?? <Label text={facts.label} block={block} />}
    </g>
  );
}

function columnX(column: number, { padding, cellWidth }: GraphOptions): number {
  return padding + (SIGN_COLUMNS + column) * cellWidth;
}

function Label({ text, block: { width, height } }: { text: string; block: GraphBlock }): VNode {
  const size = Math.min(64, height * 0.7, (1.5 * width) / text.length);
  return (
    <text class="far-label" x={width / 2} y={height / 2} font-size={size}>
      {text}
    </text>
  );
}

interface LineProps {
  line: LineView;
  block: GraphBlock;
  options: GraphOptions;
  showsBefore: boolean;
}

function Line({ line, block, options, showsBefore }: LineProps): VNode {
  const { cellWidth, lineHeight, padding, noteColumns } = options;
  const { glyph, tone } = signOf(line);
  const middle = lineHeight / 2;
  let column = 0;
  // Each token has its own place, so that it meets its highlight in any viewer's font.
  const boxes = line.spans.map(({ text }) => {
    const [start, length] = [column, [...text].length];
    column += length;
    return { x: columnX(start, options), width: length * cellWidth, height: lineHeight };
  });
  const highlights = line.spans.map((span, index) => {
    const kind = isNamed(line, span) ? "named" : span.changed && "word";
    return kind && <rect class={kind} rx={2} {...boxes[index]} />;
  });
  const notes = notesOn(line, showsBefore && (line.side === "before" || !isChange(line.change)));
  const noteText = notes.map(({ text }) => text).join(" · ");
  const room =
    Math.max(
      noteColumns,
      Math.floor((block.width - columnX(column, options) - padding) / cellWidth),
    ) - 1;
  return (
    <g class={classes("graph-line", tone, isSelected(line) && "selected")} {...lineEvents(line)}>
      <rect class="band" x={1} width={block.width - 2} height={lineHeight} />
      {highlights}
      <text class="sign" x={padding} y={middle}>
        {glyph}
      </text>
      <text x={columnX(0, options)} y={middle}>
        {line.spans.map((span, index) => (
          <tspan class={tokenClass(line, span)} data-span={index} x={boxes[index]!.x}>
            {span.text}
          </tspan>
        ))}
      </text>
      {notes[0] && (
        <text
          class={`note ${notes[0].tone}`}
          x={block.width - padding}
          y={middle}
          data-name={notes[0].name}
        >
          {noteText.length > room ? `${noteText.slice(0, room - 1)}…` : noteText}
          {noteText.length > room && <title>{noteText}</title>}
        </text>
      )}
    </g>
  );
}
