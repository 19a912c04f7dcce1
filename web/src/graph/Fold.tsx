// The box that stands for a folded loop or region.

import type { VNode } from "preact";
import { isChange } from "../code/lines";
import type { GraphFold } from "../core/protocol";
import { classes, count } from "../widgets/text";
import { unfold } from "./folding";
import { type Graph, factsOf } from "./model";

export function Fold({ graph, fold }: { graph: Graph; fold: GraphFold }): VNode | null {
  const blocks = fold.blocks.map((index) => graph.blocks[index]!);
  const first = blocks.find((block) => factsOf(block, graph.shown));
  if (!first) return null;
  const { x, y, width, height } = first;
  const changed = blocks.filter(({ change }) => isChange(change)).length;
  const label = factsOf(graph.blocks[fold.header ?? -1] ?? first, "both")!.label;
  const what = fold.header === null ? "from" : "in the loop at";
  return (
    <g
      class={classes("block folded-blocks", changed > 0 && "changed")}
      transform={`translate(${x} ${y})`}
      onClick={() => unfold(fold)}
    >
      <title>Click to unfold</title>
      <rect class="box" {...{ width, height }} rx={12} />
      <text x={width / 2} y={height * 0.32}>
        ▸ {count(blocks.length, "block")}, {changed > 0 ? `${changed} changed` : "unchanged"}
      </text>
      <text x={width / 2} y={height * 0.7}>
        {what} {label.length > 18 ? `${label.slice(0, 17)}…` : label}
      </text>
    </g>
  );
}
