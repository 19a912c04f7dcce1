import type { VNode } from "preact";
import type { LoopCost, LoopFix, LoopRow } from "../routes";
import { Prose, classes } from "../widgets/text";
import { readPatch } from "./patch";
import { apply, isCurrent, versionWith } from "./state";
import { Verdict } from "./Verdict";

const KINDS: Record<string, string> = { "-": "removed", "+": "added" };

const MEASURES: [string, (cost: LoopCost) => string][] = [
  ["Instructions", ({ instructions, elements }) => `${instructions} for ${elements}`],
  ["Cycles per element", ({ cyclesPerElement }) => `≈ ${cyclesPerElement.toFixed(2)}`],
  ["Bytes", ({ bytes }) => String(bytes)],
];

export function FixCard({ row, fix }: { row: LoopRow; fix: LoopFix }): VNode {
  const files = readPatch(fix.patch ?? "");
  const changes = files.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines));
  const canApply = versionWith(fix) !== undefined;
  return (
    <section class="loop-fix" aria-label="A fix that was tried">
      <div class="loop-line">
        <span class="loop-grows">
          <b>Tried:</b> <Prose text={fix.title} />. It gives <Verdict {...fix} missed={false} />
        </span>
        {canApply && (
          <button
            class="button primary"
            disabled={!isCurrent.value}
            onClick={() => apply(row, fix)}
          >
            Apply
          </button>
        )}
      </div>
      {fix.patch && (
        <pre class="loop-patch">
          {canApply
            ? changes.map(
                (line) => KINDS[line[0]!] && <div class={classes(KINDS[line[0]!])}>{line}</div>,
              )
            : fix.patch}
        </pre>
      )}
      {!canApply && (
        <p class="soft">This patch is not for the text that is open. Apply it to your files.</p>
      )}
      {fix.assumes && (
        <p class="loop-assumes">
          <b>Assumes</b> that <Prose text={fix.assumes} />.
        </p>
      )}
      <dl class="loop-costs">
        {MEASURES.map(([name, measure]) => (
          <div>
            <dt>{name}</dt>
            <dd>
              {measure(fix.before)} → <b>{measure(fix.after)}</b>
            </dd>
          </div>
        ))}
      </dl>
      <p class="soft">
        Cycles are an estimate by <code>llvm-mca</code> for {fix.after.model}.{" "}
        <Prose text={fix.check} />
      </p>
    </section>
  );
}
