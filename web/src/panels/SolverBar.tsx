import type { VNode } from "preact";
import type { SolverMove } from "../core/protocol";
import { useShortcuts } from "../state/shortcuts";
import { type SolverState, seekSolver } from "../state/solver";
import { IconButton } from "../widgets/controls";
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
    <div class="strip solver" role="group" aria-label="Solver">
      <strong>Solver</strong>
      <IconButton label="Restart the solver" onClick={() => seekSolver(0)} disabled={made === 0}>
        ↺
      </IconButton>
      <IconButton label="One move back" onClick={back} disabled={made === 0}>
        ‹
      </IconButton>
      <input
        type="range"
        aria-label="Moves made"
        max={total}
        value={made}
        onInput={({ currentTarget }) => seekSolver(currentTarget.valueAsNumber)}
      />
      <IconButton label="One move forward" onClick={forward} disabled={made === total}>
        ›
      </IconButton>
      <span class="soft moves">
        {made} of {total}
      </span>
      <span class="move" aria-live="polite">
        <Prose text={last ? describe(last) : atRest} />
      </span>
    </div>
  );
}
