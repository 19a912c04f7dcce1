import type { VNode } from "preact";
import type { SolverMove } from "../core/protocol";
import { useShortcuts } from "../state/shortcuts";
import { type SolverState, seekSolver } from "../state/solver";
import { Stepper } from "../widgets/controls";
import { Prose } from "../widgets/text";

function describe(move: SolverMove): string {
  if (move.kind === "cell") return move.why;
  const edge = move.from === null ? `\`${move.to}\`` : `\`${move.from}\` → \`${move.to}\``;
  return `${edge} can execute. ${move.why}`;
}

/** Steps a data-flow solver back and forth. */
export function SolverBar({ state: { made, total, last } }: { state: SolverState }): VNode {
  const [back, forward] = [() => seekSolver(made - 1), () => seekSolver(made + 1)];
  const atRest = made === 0 ? "Nothing is known yet." : "Solved. What is dimmed cannot execute.";
  useShortcuts({ ",": back, ".": forward });
  return (
    <div class="strip stepper solver" role="group" aria-label="Solver">
      <strong>Solver</strong>
      <Stepper at={made} total={total} unit="move" onSeek={seekSolver} />
      <span class="soft moves">
        {made} of {total}
      </span>
      <span class="move" aria-live="polite">
        <Prose text={last ? describe(last) : atRest} />
      </span>
    </div>
  );
}
