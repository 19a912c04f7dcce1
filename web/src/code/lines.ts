// What the Diff and the Graph both need to know about a line.

import type { Change, LineView, Span } from "../core/protocol";
import { select, selectedName } from "../state/selection";
import { classes } from "../widgets/text";
import { hoverOver, stopHovering } from "./Hover";

export function isChange(change: Change): boolean {
  return change !== "same" && change !== "renumbered" && change !== "hidden";
}

/** How a line is marked in the gutter, and what that is called. */
export function signOf({ change, side }: LineView): { glyph: string; name: string; tone: string } {
  if (change === "hidden") {
    return { glyph: "≈", name: "differs only in what Compact hides", tone: "hidden-change" };
  }
  if (!isChange(change)) return { glyph: "", name: "", tone: "" };
  const before = side === "before";
  if (change === "moved") {
    return { glyph: "↕", name: before ? "moved from here" : "moved to here", tone: "moved" };
  }
  return before
    ? { glyph: "−", name: "removed", tone: "removed" }
    : { glyph: "+", name: "added", tone: "added" };
}

export function isNamed(line: LineView, { symbol }: Span): boolean {
  return symbol != null && selectedName.value?.names[line.side] === symbol;
}

export function tokenClass(line: LineView, span: Span): string {
  return classes(
    `t-${span.kind}`,
    span.detail && "t-detail",
    span.changed && "t-changed",
    isNamed(line, span) && (span.role === "def" ? "t-named t-defined" : "t-named"),
  );
}

function spanAt(line: LineView, { target }: Event): Span | undefined {
  return line.spans[Number((target as Element).getAttribute("data-span") ?? -1)];
}

interface LineEvents {
  onClick: (event: MouseEvent) => void;
  onMouseOver: (event: MouseEvent) => void;
  onMouseOut: () => void;
}

/** Selection and hovers, for an element whose tokens carry their index in `data-span`. */
export function lineEvents(line: LineView): LineEvents {
  return {
    onClick(event) {
      const name =
        spanAt(line, event)?.symbol ?? (event.target as Element).getAttribute("data-name");
      if (getSelection()?.isCollapsed !== false) select(line, name ?? undefined);
    },
    onMouseOver(event) {
      const span = spanAt(line, event);
      if (span) hoverOver(event.target as Element, line, span);
    },
    onMouseOut: stopHovering,
  };
}
