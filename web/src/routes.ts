// Generated from backend/server/src/api/mod.rs. To bring it up to date:
// UPDATE_EXPECT=1 cargo test -p passlens-server

export interface Methods {
  test: { params: { body: undefined }; result: TestFile };
  link: { params: { body: undefined }; result: Link };
  newLink: { params: { body: NewLink }; result: ShortLink };
  bundle: { params: { body: BundleRequest }; result: Bundle };
  loops: { params: { body: LoopsRequest }; result: LoopSurvey };
  reduce: { params: { body: ReduceRequest }; result: Reduction };
  comparison: { params: { body: ComparisonRequest }; result: Comparison };
  patch: { params: { body: PatchRequest }; result: TestPatch };
  engines: { params: { body: undefined }; result: EngineList };
  explore: { params: { body: ExploreRequest }; result: string };
  refusal: { params: { body: undefined }; result: ProblemBody };
}

export type Bundle = { error: string | null; headers: Array<string>; leftOut: Array<string>; source: string };

export type BundleRequest = { engine?: string | null; name: string; pick?: Pick; source: string; test: string };

export type ChangeKind = { changes: Array<number>; concern: Concern; cost: ComparedCost; pass: string | null; tests: number; title: string };

export type CheckKind = "noDifference" | "differs" | "unknown";

export type ComparedChange = { bytes: [number, number] | null; commands: [string, string]; concern: Concern; diff: string; edit: Edit; function: string | null; id: string; instructions: [number, number] | null; note: string | null; otherDiff: string | null; pass: string | null; passDiff: string | null; passes: [boolean | null, boolean | null]; readableName: string | null; runs: Array<number>; spills: [number, number] | null; step: string | null; tailPredicatedLoops: [number, number] | null; test: string; vectorLoops: [number, number] | null; verify: ComparedCheck | null };

export type ComparedCheck = { kind: CheckKind; text: string };

export type ComparedCost = { bytes: [number, number] | null; instructions: [number, number] | null; spills: [number, number] | null; tailPredicatedLoops: [number, number] | null; vectorLoops: [number, number] | null };

export type Comparison = { changed: number; done: number; id: string; markdown: string; report: ComparisonReport | null; request: ComparisonRequest; summary: string; total: number };

export type ComparisonReport = { builds: [string, string]; changes: Array<ComparedChange>; compared: number; kinds: Array<ChangeKind>; newFlags: Array<string>; respelled: Array<string>; shards: Shards | null; skipped: Array<Skipped> };

export type ComparisonRequest = { flags: string; new: string; old: string; path: string };

export type Concern = "counterexample" | "worse" | "neutral" | "better" | "crash";

export type Description = { about: string | null; dialect: Dialect | null; passes: Array<string>; show: string | null; target: string | null; title: string | null; tour: number | null };

export type Dialect = "c" | "cpp";

export type Edit = { gained: Array<string>; lost: Array<string>; shape: EditShape };

export type EditShape = "fails" | "recovers" | "more" | "fewer" | "replaced" | "moved" | "operands" | "details" | "elsewhere" | "spelling" | "lone";

export type EngineInfo = { id: string; title: string; tools: Array<string>; version: string };

export type EngineList = { engines: Array<EngineInfo> };

export type ExploreRequest = { engine?: string | null; inputs?: Inputs; name: string; pick?: Pick; source: string; test?: string | null };

export type InputContent = string | { base64: string };

export type Inputs = Record<string, InputContent | null>;

export type Link = { id: string; inputs?: Inputs; name: string; preview: string; second?: SecondFile | null; source: string; title: string; view: string };

export type LoopCause = { pass: string; reason: string; rule: string };

export type LoopCost = { bytes: number; cyclesPerElement: number; elements: number; instructions: number; model: string };

export type LoopDropped = { title: string; why: string };

export type LoopFix = { after: LoopCost; assumes: string | null; before: LoopCost; check: string; flags: Array<string>; patch: string | null; title: string; verdict: LoopVerdict; width: LoopWidth | null };

export type LoopRow = { assembly: Array<string>; column: number; dropped: Array<LoopDropped>; file: string; fixes: Array<LoopFix>; function: string; lastLine: number; line: number; missed: boolean; notes: Array<LoopCause>; pass: string; reason: string; rule: string; serves: string | null; source: string; verdict: LoopVerdict; width: LoopWidth | null };

export type LoopSurvey = { file: string; loops: Array<LoopRow>; notices: Array<Notice> };

export type LoopVerdict = "tail-predicated" | "vectorised" | "scalar" | "gone";

export type LoopWidth = { lanes: number; scalable: boolean };

export type LoopsRequest = { engine?: string | null; fixes?: boolean | null; name: string; pick?: Pick; source: string; test?: string | null };

export type NewLink = { inputs?: Inputs; name: string; second?: SecondFile | null; source: string; title?: string; view?: string };

export type Notice = { id: string; message: string };

export type PatchRequest = { accepted: Array<string>; id: string };

export type Pick = { kind: "auto" } | { index: number; kind: "runLine" } | { kind: "command"; line: string };

export type Problem = { code: string; message: string };

export type ProblemBody = { error: Problem };

export type ReduceRequest = { engine?: string | null; function?: string | null; name: string; pick?: Pick; seconds?: number | null; source: string; test?: string | null };

export type Reduction = { isComplete: boolean; name: string; obstacle: string | null; report: string; text: string; title: string };

export type SecondFile = { name: string; source: string };

export type Shards = { count: number; present: Array<number> };

export type ShortLink = { id: string; path: string };

export type Skipped = { cause: string; test: string };

export type Status = { cause?: string | null; engine?: string | null; kind: StatusKind };

export type StatusKind = "pass" | "fail" | "unsupported" | "unreadable" | "source" | "pending";

export type TestFile = { description: Description; inputs?: Inputs; otherStatus?: Status | null; path: string; source: string; status: Status };

export type TestPatch = { leftOut: Array<Skipped>; text: string; updated: Array<string> };
