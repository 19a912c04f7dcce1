// Which loops and unchanged regions of the graph are folded. Each new diff starts afresh.

import { computed, signal } from "@preact/signals";
import type { Folding, GraphFold } from "../core/protocol";
import { comparison } from "../state/comparison";
import { overlay } from "../state/notes";
import { solver } from "../state/solver";

interface Choice {
  subject?: string;
  folding: Folding;
  /** The block that was last folded or unfolded, which stays in view. */
  anchor?: number;
}

const chosen = signal<Choice>();
const subject = computed(() => comparison.value?.subject);

/** A solver and an overlay have something to say about unchanged blocks too. */
const foldsUnasked = computed(() => !solver.value && !overlay.value);

export const choice = computed((): Choice => {
  if (chosen.value && chosen.value.subject === subject.value) return chosen.value;
  return { folding: { loops: [], opened: [], unchanged: foldsUnasked.value } };
});

function choose(changes: Partial<Folding>, anchor?: number): void {
  const folding = { ...choice.peek().folding, ...changes };
  chosen.value = { subject: subject.peek(), folding, anchor };
}

export function foldLoop(header: number): void {
  choose({ loops: [...choice.peek().folding.loops, header] }, header);
}

export function unfold({ header, blocks }: GraphFold, anchor = header ?? blocks[0]!): void {
  const { loops, opened } = choice.peek().folding;
  if (header === null) choose({ opened: [...opened, anchor] }, anchor);
  else choose({ loops: loops.filter((other) => other !== header) }, anchor);
}

export function foldAll(unchanged: boolean): void {
  choose({ loops: [], opened: [], unchanged });
}
