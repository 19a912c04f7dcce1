import type { VNode } from "preact";
import { type SolverState, blameChain } from "../state/solver";
import { Prose } from "../widgets/text";
import { Instructions } from "./Reasons";

/** Follows a register's inputs back to the first value that the solver does not know. */
export function Constant({
  state,
  register,
}: {
  state: SolverState;
  register: string;
}): VNode | null {
  const chain = blameChain(state, register);
  if (!chain[0]) return null;
  const isConstant = chain[0].cell.kind === "constant";
  return (
    <div class="constant">
      <h3>
        Why is <code>{register}</code> {isConstant ? "constant?" : "not constant?"}
      </h3>
      <ol>
        {chain.map(({ cell, why, definition }) => (
          <li>
            {!isConstant && cell.blame === null && (
              <span class="badge warn">first unknown value</span>
            )}{" "}
            <Prose text={why} />
            <Instructions ids={[definition]} />
          </li>
        ))}
      </ol>
    </div>
  );
}
