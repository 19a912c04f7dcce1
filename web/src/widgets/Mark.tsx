import type { VNode } from "preact";

/** Each has a shape and a name of its own, so that colour is never all that tells them apart. */
const MARKS = {
  applied: ["✓", "good", "applied"],
  declined: ["⊘", "warn", "declined"],
  warning: ["▲", "bad", "warning"],
  passed: ["✓", "good", "passed"],
  failed: ["✗", "bad", "failed"],
  skipped: ["–", "soft", "not checked"],
  differs: ["≠", "warn", "differs"],
  notRun: ["–", "soft", "not run"],
  listed: ["·", "soft", "not traced yet"],
  changed: ["●", "accent", "changed"],
  unchanged: ["○", "soft", "unchanged"],
} as const;

export type MarkKind = keyof typeof MARKS;

export function glyphOf(kind: MarkKind): string {
  return MARKS[kind][0];
}

export function Mark({ kind, name }: { kind: MarkKind; name?: string }): VNode {
  const [glyph, tone, usualName] = MARKS[kind];
  return (
    <span class={`mark ${tone}`} role="img" aria-label={name ?? usualName}>
      {glyph}
    </span>
  );
}
