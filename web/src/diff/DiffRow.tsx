import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Tokens } from "../code/Code";
import { lineEvents } from "../code/events";
import { isChange, signOf } from "../code/lines";
import type { LineView, Row } from "../core/protocol";
import { loopDepthOf, notesOn } from "../state/notes";
import { remarksOn } from "../state/reasons";
import { isSelected } from "../state/selection";
import { isUnreached } from "../state/solver";
import { Mark } from "../widgets/Mark";
import { classes } from "../widgets/text";
import type { Listing } from "./listing";

interface Props {
  listing: Listing;
  index: number;
  /** Whether the lines are the current function's, and so can be selected and annotated. */
  live: boolean;
  current: boolean;
  height: number;
  goToRow: (row: number) => void;
}

export function DiffRow({ listing, index, current, height, ...rest }: Props): VNode {
  const fresh = listing.rows.at(index);
  // An edit leaves most rows as they were, and those are not drawn again.
  const row = useMemo(() => fresh, [JSON.stringify(fresh)]);
  if (!row) return <div class="row" style={{ height: `${height}px` }} />;
  const { unified } = listing.pair.options;
  const lines = unified ? [row.after ?? row.before] : [row.before, row.after];
  return (
    <div class={classes("row", current && "current")}>
      {lines.map((line) =>
        line ? (
          <Line line={line} row={row} alone={unified} {...rest} />
        ) : (
          <div class="line blank" />
        ),
      )}
    </div>
  );
}

interface LineProps extends Pick<Props, "live" | "goToRow"> {
  line: LineView;
  row: Row;
  alone: boolean;
}

function Line({ line, row: { otherEnd }, alone, live, goToRow }: LineProps): VNode {
  const { glyph, name, tone } = signOf(line);
  const standsForBefore = line.side === "before" || (alone && !isChange(line.change));
  const remark = live && (standsForBefore || line.partner === null) && remarksOn(line)[0];
  const depth = live ? loopDepthOf(line) : 0;
  const marks = live && [
    isSelected(line) && "selected",
    standsForBefore && isUnreached(line.block) && "unreached",
    depth > 0 && `depth-${Math.min(depth, 3)}`,
  ];
  return (
    <div class={classes("line", line.side, tone, ...(marks || []))} {...(live && lineEvents(line))}>
      <span class="number" data-number={line.line + 1} />
      {line.change === "moved" && otherEnd !== null ? (
        <button
          class="sign"
          title={`${name}: go to the other end`}
          onClick={() => goToRow(otherEnd)}
        >
          {glyph}
        </button>
      ) : (
        <span class="sign" {...(glyph && { role: "img", title: name })}>
          {glyph}
        </span>
      )}
      <code class="text">
        <Tokens line={line} />
        {live &&
          notesOn(line, standsForBefore).map(({ text, tone, name }) => (
            <span class={`note ${tone}`} data-name={name}>
              {text}
            </span>
          ))}
      </code>
      {remark && (
        <span class="remark" title={remark.message.replaceAll("`", "")}>
          <Mark kind={remark.outcome} />
        </span>
      )}
    </div>
  );
}
