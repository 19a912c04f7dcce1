// The explorer's own widgets for text ask the core for readable names, and this page has no core.

import type { VNode } from "preact";
import type { ComparedCost, Concern } from "../routes";
import { download } from "../widgets/download";
import { classes, count, withCode } from "../widgets/words";

export { classes, count };

export function Prose({ text }: { text: string }): VNode {
  return <>{withCode(text, (part) => part)}</>;
}

const TONES: Record<Concern, string> = {
  crash: "bad",
  counterexample: "bad",
  worse: "warn",
  neutral: "",
  better: "good",
};

export function ConcernBadge({ concern }: { concern: Concern }): VNode {
  return <span class={classes("badge", TONES[concern])}>{concern}</span>;
}

/** Each with 1 if more of it is worse. */
const PARTS: [keyof ComparedCost, string, number][] = [
  ["tailPredicatedLoops", "tail-predicated loops", -1],
  ["vectorLoops", "vector loops", -1],
  ["spills", "spills", 1],
  ["instructions", "instructions", 1],
  ["bytes", "bytes", 1],
];

export function Costs({ cost }: { cost: ComparedCost }): VNode {
  return (
    <>
      {PARTS.map(([key, name, sign]) => {
        const [old = 0, fresh = 0] = cost[key] ?? [];
        if (old === 0 && fresh === 0) return null;
        const tone = old === fresh ? "" : sign * (fresh - old) > 0 ? "warn" : "good";
        const figure = old === fresh ? `${old}` : `${old} → ${fresh}`;
        return <span class={classes("badge", tone)}>{`${name} ${figure}`}</span>;
      })}
    </>
  );
}

export function save(name: string, text: string): void {
  download(new Blob([text], { type: "text/plain" }), name);
}
