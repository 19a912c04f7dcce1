// What a data-flow solver knows after some of its moves.

import { computed } from "@preact/signals";
import type { InstId, SolverMove } from "../core/protocol";
import { stepDetail } from "./position";
import { numberParam, setView } from "./view";

export type CellMove = Extract<SolverMove, { kind: "cell" }>;

export interface SolverState {
  made: number;
  total: number;
  /** The move that was made last, while the user is stepping. */
  last?: SolverMove;
  cells: Map<string, CellMove>;
  definedBy: Map<InstId, CellMove[]>;
  blocks: Set<string>;
  edges: Set<string>;
}

export function edgeKey(from: string | null, to: string): string {
  return `${from} ${to}`;
}

export const solver = computed((): SolverState | undefined => {
  const moves = stepDetail.value?.solver ?? [];
  if (moves.length === 0) return undefined;
  const wanted = numberParam("move");
  const made = Math.min(wanted ?? moves.length, moves.length);
  const state: SolverState = {
    made,
    total: moves.length,
    last: wanted === undefined ? undefined : moves[made - 1],
    cells: new Map(),
    definedBy: new Map(),
    blocks: new Set(),
    edges: new Set(),
  };
  for (const move of moves.slice(0, made)) {
    if (move.kind === "cell") state.cells.set(move.register, move);
    else {
      state.blocks.add(move.to);
      state.edges.add(edgeKey(move.from, move.to));
    }
  }
  for (const move of state.cells.values()) {
    state.definedBy.set(move.definition, [...(state.definedBy.get(move.definition) ?? []), move]);
  }
  return state;
});

export function seekSolver(made: number): void {
  const total = solver.value?.total;
  if (total) setView({ move: String(Math.max(0, Math.min(made, total))) }, "replace");
}

/** From a register, through each input that keeps it from being constant, to the first such value. */
export function blameChain({ cells }: SolverState, register: string): CellMove[] {
  const chain = new Set<CellMove>();
  let move = cells.get(register);
  while (move && !chain.has(move)) {
    chain.add(move);
    move = move.cell.blame === null ? undefined : cells.get(move.cell.blame);
  }
  return [...chain];
}

/** Whether the solver has, so far, found no way into the block. */
export function isUnreached(block: string | null | undefined): boolean {
  return Boolean(block && solver.value && !solver.value.blocks.has(block));
}
