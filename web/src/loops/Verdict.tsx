import type { VNode } from "preact";
import type { LoopRow } from "../routes";
import { classes } from "../widgets/text";

type Props = Pick<LoopRow, "verdict" | "width" | "missed">;

export function Verdict({ verdict, width, missed }: Props): VNode {
  const isGood = !missed && (verdict === "tail-predicated" || verdict === "vectorised");
  const lanes = width && `, ${width.scalable ? "vscale × " : ""}${width.lanes} wide`;
  const lack = missed && verdict === "vectorised" ? ", not tail-predicated" : "";
  return (
    <span class={classes("badge", "loop-verdict", missed && "warn", isGood && "good")}>
      {missed ? "✗ " : isGood && "✓ "}
      {verdict}
      {lanes}
      {lack}
    </span>
  );
}
