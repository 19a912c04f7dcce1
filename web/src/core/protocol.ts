// Generated from wasm/page/session/src/protocol.rs. To bring it up to date:
// UPDATE_EXPECT=1 cargo test -p passlens-session

export interface Methods {
  catalog: { params: object; result: Catalog };
  looks_like_log: { params: { head: string }; result: boolean };
  encode_link: { params: { name: string; text: string; inputs?: string | null }; result: string };
  decode_link: { params: { fragment: string }; result: LinkedFile };
  readable_names: { params: { text: string }; result: Array<ReadableName> };
  occurrences: { params: { source: string; name: string; scope?: string | null }; result: Occurrences };
  explore: { params: { trace: number; request: Request; inputs?: Inputs | null }; result: Overview };
  adopt: { params: { trace: number; json: string }; result: Overview };
  extend: { params: { of: FunctionRef; json: string }; result: Addition };
  upgrade: { params: { trace: number; source: string }; result: Upgrade };
  whole_trace: { params: { trace: number }; result: Trace };
  condense: { params: { trace: number; function?: string | null; diagnostics: Array<Diagnostic> }; result: string };
  close: { params: { trace: number }; result: null };
  steps: { params: { of: FunctionRef }; result: Array<StepSummary> };
  step: { params: { of: FunctionRef; step: number }; result: Step };
  sizes: { params: { of: FunctionRef }; result: Array<number> | null };
  timelines: { params: { of: FunctionRef }; result: Array<Timeline> };
  assembly: { params: { of: FunctionRef }; result: Assembly | null };
  lineage: { params: { of: FunctionRef; place: Place }; result: Lineage };
  follow: { params: { of: FunctionRef; place: Place; step: number }; result: Array<Place> };
  first_appearance: { params: { of: FunctionRef; text: string }; result: Place | null };
  excerpt: { params: { of: FunctionRef; before: SnapshotRef; after: SnapshotRef }; result: string };
  compare: { params: { left: number; right: number }; result: Array<FunctionComparison> };
  explain: { params: { snapshot: SnapshotRef; line: number; operand?: number | null }; result: Explanation | null };
  facts: { params: { snapshot: SnapshotRef; start: number; end: number }; result: Array<LineFacts | null> };
  evolution: { params: { snapshot: SnapshotRef; start: number; end: number }; result: Array<string | null> };
  counts: { params: { pair: Pair }; result: Counts | null };
  outline: { params: { pair: Pair }; result: DiffOutline };
  rows: { params: { pair: Pair; start: number; end: number }; result: Array<Row> };
  find: { params: { pair: Pair; selection: Selection }; result: Array<number> };
  lines: { params: { pair: Pair; side: Side; lines: Array<number> }; result: Array<LineView> };
  instructions: { params: { pair: Pair; ids: Array<InstId> }; result: Array<LineView> };
  mentions: { params: { pair: Pair; side: Side; name: string }; result: Mentions };
  graph: { params: { pair: Pair; options: GraphOptions; folding?: Folding | null }; result: GraphView };
  block_lines: { params: { pair: Pair; block: number; shown: Shown; options: GraphOptions }; result: Array<BlockLine> };
}

export type Addition = { diagnostics: Array<Diagnostic>; function: FunctionSummary; notices: Array<Notice> };

export type Allocation = { coreRegisters: number; incidents: Array<Incident>; isOfResult: boolean; pressure: Array<Pressure>; ranges: Array<LiveRange>; subsets: Array<Subset>; vectorName: string | null; vectorRegisters: number };

export type Assembly = { inferred: boolean; rows: Array<AssemblyRow>; step: number };

export type AssemblyRow = { elsewhere: string | null; kind: AssemblyRowKind; line: number; sources: Array<number> };

export type AssemblyRowKind = "instruction" | "structure" | "directive";

export type Bank = "core" | "vector";

export type BlockFacts = { dominator: number | null; firstLine: number; label: string; lineCount: number; loopDepth: number; reachable: boolean };

export type BlockLine = (LineView & { kind: "line" }) | { count: number; kind: "skipped" };

export type Catalog = { passes: Array<PassInfo>; targets: Array<TargetInfo> };

export type Cell = { blame: string | null; kind: CellKind; text: string };

export type CellKind = "constant" | "fewConstants" | "properties" | "unknown";

export type Change = "same" | "changed" | "added" | "removed" | "renumbered" | "hidden" | "moved";

export type CheckReport = { checkFile: string; diagnostics: Array<Diagnostic>; directives: Array<DirectiveReport>; input: string; passed: boolean };

export type CheckVariable = { name: string; value: string | null };

export type Context = { isOfModule: boolean; sides: [Array<SnapshotId>, Array<SnapshotId>] };

export type Counts = { added: number; changed: number; hidden: number; moved: number; removed: number; renumbered: number };

export type Definition = { emitted: boolean; file: string | null; line: number | null; system: boolean };

export type Description = { about: string | null; dialect: Dialect | null; passes: Array<string>; show: string | null; target: string | null; title: string | null; tour: number | null };

export type Detail = "renamable" | "killFlag" | "defaultPredicate" | "memoryOperand" | "debugData" | "annotation";

export type Diagnostic = { location: Location | null; message: string; severity: Severity };

export type Dialect = "c" | "cpp";

export type DiffOptions = { compact: boolean; context: number; readable: boolean; strict: boolean; unified: boolean };

export type DiffOutline = { changes: Array<RowRange>; counts: Counts; folds: Array<RowRange>; widths: Array<number> };

export type DirectiveKind = "plain" | "next" | "same" | "empty" | "not" | "dag" | "label" | "count";

export type DirectiveReport = { captures: Array<CheckVariable>; kind: DirectiveKind; location: Location | null; matches: Array<InputRange>; message: string | null; name: string; nearestMiss: InputRange | null; pattern: string; searched: InputRange | null; status: DirectiveStatus; uses: Array<CheckVariable> };

export type DirectiveStatus = "notFound" | "passed" | "wrongLine" | "excluded" | "invalid" | "skipped";

export type EdgeFacts = { condition: string | null; label: string; probability: number | null };

export type Engine = { kind: "builtin" } | { kind: "llvm"; version: string } | { kind: "log" };

export type EventKind = "changed" | "moved" | "removed" | "made" | "lowered" | "unexplained";

export type Explanation = { details: Array<string>; title: string };

export type Extent = "listed" | "steps" | "whole";

export type Folding = { loops: Array<number>; opened: Array<number>; unchanged: boolean };

export type Format = "mir" | "ir" | "other" | "c";

export type FunctionComparison = { firstDifference: number | null; left: number | null; name: string; right: number | null; steps: Array<StepPair> };

export type FunctionRef = { function: number; trace: number };

export type FunctionSummary = { changed: boolean; definition: Definition | null; extent: Extent; failed: boolean; initial: SnapshotId; library: boolean; name: string; readable: ReadableName | null; refused: boolean; sourceLine: number | null; steps: number };

export type FunctionTrace = { definition: Definition | null; extent: Extent; initial: SnapshotId; name: string; sourceLine: number | null; steps: Array<Step>; storage: Array<[SnapshotId, Storage]> };

export type GraphBlock = { after: BlockFacts | null; before: BlockFacts | null; change: Change; height: number; width: number; x: number; y: number };

export type GraphEdge = { after: EdgeFacts | null; back: boolean; before: EdgeFacts | null; change: Change; from: number; labelAt: [number, number]; points: Array<[number, number]>; to: number };

export type GraphFold = { blocks: Array<number>; header: number | null };

export type GraphLoop = { change: Change; depth: number; header: number; height: number; width: number; x: number; y: number };

export type GraphOptions = { cellWidth: number; lineHeight: number; maxColumns: number; maxLines: number; noteColumns: number; padding: number };

export type GraphView = { blocks: Array<GraphBlock>; edges: Array<GraphEdge>; folds: Array<GraphFold>; height: number; loops: Array<GraphLoop>; width: number };

export type Home = { kind: "register"; name: string } | { kind: "spilled" } | { kind: "recomputed" } | { kind: "unknown" };

export type Incident = { at: InstId; message: string; title: string; values: Array<string> };

export type InputContent = string | { base64: string };

export type InputPosition = { column: number; line: number };

export type InputRange = { end: InputPosition; start: InputPosition };

export type Inputs = Record<string, InputContent | null>;

export type InstId = number;

export type Language = "assembly" | "ir" | "mir" | "machineDump";

export type LineFacts = { live: Array<string>; reaching: Array<[string, Array<number>]> };

export type LineView = { block: string | null; change: Change; instruction: InstId | null; isInstruction: boolean; line: number; partner: number | null; side: Side; spans: Array<Span> };

export type Lineage = { events: Array<LineageEvent>; source: SourceLine | null };

export type LineageEvent = { after: Array<Quote>; before: Array<Quote>; inferred: boolean; kind: EventKind; step: number };

export type LinkedFile = { inputs: string | null; name: string; text: string };

export type LiveRange = { bank: Bank; class: string; home: Home; origin: string | null; parts: Array<RegisterPart>; register: string; spans: Array<[InstId, InstId]> };

export type Location = { column: number; length: number; line: number };

export type Mentions = { counterpart: string | null; definitions: Array<number>; uses: Array<number> };

export type NamePlace = { function: string | null; line: number; text: string };

export type Notice = { id: string; message: string };

export type Occurrences = { definitions: Array<NamePlace>; liveIns: Array<NamePlace>; uses: Array<NamePlace> };

export type Origin = { from: Array<InstId>; made: InstId };

export type Outcome = "applied" | "declined" | "warning";

export type Overview = { command: string | null; description: Description; diagnostics: Array<Diagnostic>; format: Format; functions: Array<FunctionSummary>; notices: Array<Notice>; run: number | null; sourceFile: string | null; test: TestResult | null };

export type Pair = { after: SnapshotRef; before: SnapshotRef; files?: boolean; options: DiffOptions };

export type PassInfo = { architecture: string | null; id: string; legacy: boolean; title: string; tool: Tool };

export type PassName = { id: string; title: string };

export type Pick = { kind: "auto" } | { index: number; kind: "runLine" } | { kind: "command"; line: string };

export type Place = { line: number; side: Side; step: number };

export type Pressure = { after: InstId; core: number; vector: number };

export type Quote = { line: number; text: string };

export type ReadableName = { brief: string; full: string; symbol: string };

export type Reason = { about: Array<InstId>; checklist: Array<RuleCheck>; message: string; outcome: Outcome; remedy: string | null; rule: string; verdict: Verdict | null };

export type RegisterPart = { lane: number; name: string; spans: Array<[InstId, InstId]> };

export type Replay = { kind: "confirmed" } | { builtin: SnapshotId; kind: "differs"; llvm: SnapshotId };

export type Request = { name: string; pick: Pick; source: string };

export type Role = "def" | "use";

export type Row = { after: LineView | null; before: LineView | null; change: Change; otherEnd: number | null };

export type RowRange = { end: number; start: number };

export type RuleCheck = { about: Array<InstId>; message: string; remedy: string | null; rule: string; status: RuleStatus };

export type RuleStatus = "passed" | "failed" | "notChecked";

export type RunResult = { checks: Array<CheckReport>; firstLine: number; index: number; lastLine: number; status: TestStatus; stderr: string; stdout: string; text: string };

export type Selection = { id: InstId; kind: "instruction" } | { kind: "line"; line: number; side: Side } | { kind: "symbol"; name: string } | { kind: "text"; text: string };

export type Severity = "note" | "warning" | "error";

export type Shown = "before" | "after" | "both";

export type Side = "before" | "after";

export type Snapshot = { instructions: Array<InstId | null>; language: Language; text: string };

export type SnapshotId = number;

export type SnapshotRef = { id: SnapshotId; trace: number };

export type Snapshots = Array<Snapshot>;

export type SolverMove = { from: string | null; kind: "edge"; to: string; why: string } | { cell: Cell; definition: InstId; kind: "cell"; register: string; why: string };

export type SourceLine = { column: number; file: string | null; inferred: boolean; line: number };

export type Span = { changed?: boolean; column: number; detail?: Detail | null; kind: TokenKind; mangled?: string | null; operand?: number | null; role?: Role | null; symbol?: string | null; text: string };

export type StackSlot = { depth?: number | null; id: number; offset: number | null; size: number };

export type Step = { after: SnapshotId; allocation: Allocation | null; before: SnapshotId; context?: Context | null; engine: Engine; origins: Array<Origin>; pass: PassName; reasons: Array<Reason>; replay: Replay | null; solver: Array<SolverMove>; status: StepStatus };

export type StepPair = { differs: boolean; left: number | null; leftSnapshot: SnapshotId; right: number | null; rightSnapshot: SnapshotId };

export type StepStatus = { kind: "ran" } | { cause: string; kind: "refused" } | { cause: string; kind: "failed" };

export type StepSummary = { after: SnapshotId; allocates: boolean; before: SnapshotId; engine: Engine; language: Language | null; occurrence: number; pass: PassName; reasons: number; replay: Replay | null; status: StepStatus; warns: boolean };

export type Storage = { constants: Array<string>; jumpTables: Array<Array<number>>; stack: Array<StackSlot> };

export type Subset = { live: Array<number>; name: string; registers: number };

export type TargetInfo = { architecture: string; flags: string; title: string };

export type TestResult = { diagnostics: Array<Diagnostic>; expectsFailure: boolean; runs: Array<RunResult>; status: TestStatus };

export type TestStatus = { kind: "pass" } | { cause: string; kind: "fail" } | { cause: string; kind: "unsupported" };

export type Timeline = { droppedAt: number | null; line: number | null; stages: Array<TimelineStage>; summary: string };

export type TimelineStage = { message: string; pass: string; reached: boolean; reasons: Array<Reason>; remedy: string | null; step: number | null; title: string };

export type TokenKind = "opcode" | "immediate" | "string" | "metadata" | "comment" | "plain" | "keyword" | "register" | "value" | "block" | "global" | "type";

export type Tool = "llc" | "opt";

export type Trace = { functions: Array<FunctionTrace>; module: string | null; snapshots: Snapshots; sourceFile: string | null; triple: string | null };

export type Upgrade = { diagnostics: Array<Diagnostic>; text: string };

export type Verdict = { block: string; label: string };
