// What is written beside a line: the solver's cells, or the facts of an overlay.

import { computed } from "@preact/signals";
import { call } from "../core/client";
import type { BlockFacts, GraphBlock, LineFacts, LineView, Side } from "../core/protocol";
import { graphOptions } from "../graph/options";
import { comparison } from "./comparison";
import { Paged } from "./paged";
import { messageOf, resource } from "./resource";
import { solver } from "./solver";
import { param } from "./view";

export const OVERLAYS = {
  live: "Live registers",
  reaching: "Reaching definitions",
  dominators: "Dominators",
  loops: "Loop depth",
  evolution: "Recurrences",
} as const;

export type Overlay = keyof typeof OVERLAYS;

export interface Note {
  text: string;
  /** A class, for its colour. */
  tone: string;
  /** The register to select when the note is clicked. */
  name?: string;
}

export const overlay = computed(() =>
  (Object.keys(OVERLAYS) as Overlay[]).find((id) => id === param("overlay")),
);

const lineFacts = computed(() => {
  const pair = comparison.value?.pair;
  if (!pair || (overlay.value !== "live" && overlay.value !== "reaching")) return undefined;
  const on = (side: Side) =>
    new Paged(128, (start, end) => call("facts", { snapshot: pair[side], start, end }));
  return { before: on("before"), after: on("after") };
});

const evolution = computed(() => {
  const pair = comparison.value?.pair;
  if (!pair || overlay.value !== "evolution") return undefined;
  const on = (side: Side) =>
    new Paged(128, (start, end) => call("evolution", { snapshot: pair[side], start, end }));
  return { before: on("before"), after: on("after") };
});

export const overlayProblem = computed(() => {
  const sides = lineFacts.value ?? evolution.value;
  const error = sides?.before.error.value ?? sides?.after.error.value;
  return error === undefined ? undefined : messageOf(error);
});

/** Each side's blocks by label, for the overlays that speak of blocks. */
const blockFacts = resource(() => {
  const pair = comparison.value?.pair;
  if (!pair || (overlay.value !== "dominators" && overlay.value !== "loops")) return undefined;
  return call("graph", { pair, options: graphOptions({ maxLines: 1 }), folding: null }).then(
    ({ blocks }) => {
      const on = (side: Side) =>
        new Map(
          blocks.flatMap(({ [side]: facts }) => (facts ? [[facts.label, facts] as const] : [])),
        );
      return { blocks, before: on("before"), after: on("after") };
    },
  );
}).data;

function blockOf({ side, block }: LineView): BlockFacts | undefined {
  return block === null ? undefined : blockFacts.value?.[side].get(block);
}

/** How many loops the line is in, while that overlay is on. */
export function loopDepthOf(line: LineView): number {
  return overlay.value === "loops" ? (blockOf(line)?.loopDepth ?? 0) : 0;
}

function dominatorText(facts: BlockFacts, side: Side, blocks: GraphBlock[]): string {
  const SHOWN = 4;
  const chain: string[] = [];
  let above = facts.dominator === null ? null : blocks[facts.dominator]?.[side];
  while (above && chain.length <= SHOWN) {
    chain.push(chain.length < SHOWN ? above.label : "…");
    above = above.dominator === null ? null : blocks[above.dominator]?.[side];
  }
  if (chain.length > 0) return `dominated by ${chain.join(", ")}`;
  return facts.reachable ? "entry" : "unreachable";
}

function reachingText({ reaching }: LineFacts): string {
  const from = (lines: number[]) =>
    lines.length > 0 ? `line ${lines.map((line) => line + 1).join(", ")}` : "nothing";
  return reaching.map(([register, lines]) => `${register} ← ${from(lines)}`).join(" · ");
}

function overlayText(line: LineView): string | undefined {
  const facts = lineFacts.value?.[line.side].at(line.line);
  const block = blockOf(line);
  const opens = block?.firstLine === line.line ? block : undefined;
  switch (overlay.value) {
    case "live":
      return facts ? `live: ${facts.live.join(" ") || "none"}` : undefined;
    case "reaching":
      return facts ? reachingText(facts) : undefined;
    case "dominators":
      return opens && dominatorText(opens, line.side, blockFacts.value?.blocks ?? []);
    case "loops":
      return opens && `loop depth ${opens.loopDepth}`;
    case "evolution":
      return evolution.value?.[line.side].at(line.line) ?? undefined;
    case undefined:
      return undefined;
  }
}

/** The solver ran on the side before; `withCells` says that the line stands for that side. */
export function notesOn(line: LineView, withCells: boolean): Note[] {
  const defined =
    withCells && line.instruction !== null && solver.value?.definedBy.get(line.instruction);
  const cells = (defined || []).map((move, _, all): Note => {
    const text = all.length > 1 ? `${move.register}: ${move.cell.text}` : move.cell.text;
    const tone = `cell ${move.cell.kind}${move === solver.value?.last ? " newest" : ""}`;
    return { text, tone, name: move.register };
  });
  const text = overlayText(line);
  return text ? [...cells, { text, tone: "fact" }] : cells;
}
