// A graph as the page holds it: the layout at once, and a block's lines when it comes into view.

import { call } from "../core/client";
import type {
  BlockLine,
  Folding,
  GraphFold,
  GraphOptions,
  GraphView,
  Pair,
  Shown,
} from "../core/protocol";
import { Paged } from "../state/paged";

/** Up to this many blocks' lines come with the layout, so that no empty boxes flash by. */
const FETCHED_AT_ONCE = 40;

export interface Graph extends GraphView {
  pair: Pair;
  shown: Shown;
  options: GraphOptions;
  lines: Paged<BlockLine[]>;
  /** By the index of each block that is folded away. */
  foldOf: Map<number, GraphFold>;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export async function loadGraph(
  pair: Pair,
  shown: Shown,
  options: GraphOptions,
  folding: Folding,
): Promise<Graph> {
  const layout = await call("graph", { pair, options, folding });
  const lines = new Paged(1, async (block) => [
    await call("block_lines", { pair, block, shown, options }),
  ]);
  const foldOf = new Map(layout.folds.flatMap((fold) => fold.blocks.map((block) => [block, fold])));
  const graph = { ...layout, pair, shown, options, lines, foldOf };
  if (layout.blocks.length - foldOf.size <= FETCHED_AT_ONCE) await fetchAllLines(graph);
  return graph;
}

export async function fetchAllLines({ blocks, lines, foldOf }: Graph): Promise<void> {
  await Promise.all(
    [...blocks.keys()].filter((index) => !foldOf.has(index)).map((index) => lines.fetch(index)),
  );
}

/** What a block or an edge is on the side that is shown. Null if it is not there. */
export function factsOf<T>(part: { before: T | null; after: T | null }, shown: Shown): T | null {
  return shown === "both" ? (part.after ?? part.before) : part[shown];
}

export function overlaps(a: Box, b: Box): boolean {
  return (
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
  );
}
