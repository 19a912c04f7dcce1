// Generated from wasm/page/modules/runner/src/lib.rs. To bring it up to date:
// UPDATE_EXPECT=1 cargo test -p passlens-runner

export interface Methods {
  verdict: { params: { excerpt: string }; result: Verdict };
  signature: { params: { excerpt: string }; result: Signature };
  watch: { params: { excerpt: string; input: Input }; result: Watch };
  moment: { params: { excerpt: string; input: Input; side: Side; executed: number; cell_bits: number }; result: Moment };
}

export type Counterexample = { difference: Difference; given: Array<string>; input: Input; parameters: Array<string>; parting: [Parting | null, Parting | null] };

export type Course = { ending: string; lines: Array<number | null>; results: Array<Value> };

export type Difference = { after: string; before: string; hint: string | null; kind: DifferenceKind; subject: string };

export type DifferenceKind = "memory" | "value" | "poison" | "undef" | "undefined" | "ending" | "event";

export type Fill = "random" | "zeros" | "small" | "edges" | "floats";

export type Input = { arguments: Array<string>; memory: Fill; pinned?: Array<string>; seed: number };

export type LaneValue = { active: boolean; text: string };

export type MemoryCell = { changed: boolean; read: boolean; text: string; written: boolean };

export type MemoryRow = { address: string; cells: Array<MemoryCell> };

export type Moment = { calls: Array<string>; memory: Array<MemoryRow>; values: Array<Value> };

export type Parting = { line: number; text: string; value: string | null };

export type Role = "integer" | "pointer" | "float" | "vector";

export type Side = "before" | "after";

export type Signature = { parameters: Array<[string, Role]>; plain: Input };

export type Value = { changed: boolean; laneBits: number; lanes: Array<LaneValue>; name: string };

export type Verdict = { executed: [number, number]; exhaustive: boolean; kind: "noDifference"; runs: number; unreached: [Array<string>, Array<string>] } | (Counterexample & { kind: "differs" }) | { cause: string; kind: "undecided" } | { cause: string; kind: "couldNotExecute" };

export type Watch = { difference: Difference | null; sides: [Course, Course]; void: string | null };
