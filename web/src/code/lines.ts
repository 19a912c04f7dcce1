// What the Diff and the Graph both need to know about a line.

import type { Change, LineView, Span } from "../core/protocol";
import { selectedName } from "../state/selection";
import { classes } from "../widgets/text";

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

export function textOf({ spans }: LineView): string {
  return spans
    .map(({ text }) => text)
    .join("")
    .trim();
}
