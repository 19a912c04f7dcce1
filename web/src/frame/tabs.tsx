import type { ComponentType } from "preact";
import { CodeControls, CodeView } from "../assembly/CodeView";
import { ChecksView } from "../checks/ChecksView";
import { DiffControls } from "../diff/Controls";
import { DiffView } from "../diff/DiffView";
import { GraphControls, GraphView } from "../graph/GraphView";
import { LoopsControls, LoopsView } from "../loops/LoopsView";
import { LazyRegisters, allocatingStep } from "../registers/allocators";
import { RunControls, RunView } from "../run/RunView";
import { SourceView } from "../source/SourceView";
import { UpgradeButton } from "../source/Upgrade";
import { hasLoops, isSourceCode } from "../state/tab";
import { overview } from "../state/traces";

export interface Tab {
  /** Its name in the address. */
  id: string;
  title: string;
  View: ComponentType;
  /** Its options, at the end of the tab bar. */
  Controls?: ComponentType;
  /** It shows the current step, so it needs a function, and has Why and the selection below it. */
  showsStep?: boolean;
  /** It needs height more than width, so on a wide screen the panels stand beside it. */
  tall?: boolean;
  /** For a tab that only some functions have. */
  applies?: () => boolean;
}

const TABS: Tab[] = [
  {
    id: "loops",
    title: "Loops",
    View: LoopsView,
    Controls: LoopsControls,
    applies: () => hasLoops.value,
  },
  {
    id: "code",
    title: "Code",
    View: CodeView,
    Controls: CodeControls,
    applies: () => isSourceCode.value,
  },
  { id: "diff", title: "Diff", View: DiffView, Controls: DiffControls, showsStep: true },
  {
    id: "graph",
    title: "Graph",
    View: GraphView,
    Controls: GraphControls,
    showsStep: true,
    tall: true,
  },
  {
    id: "checks",
    title: "Checks",
    View: ChecksView,
    applies: () => !isSourceCode.value || Boolean(overview.value?.test),
  },
  { id: "source", title: "Source", View: SourceView, Controls: UpgradeButton },
  { id: "run", title: "Run", View: RunView, Controls: RunControls },
  {
    id: "registers",
    title: "Registers",
    View: LazyRegisters,
    showsStep: true,
    applies: () => allocatingStep() >= 0,
  },
];

/** The keys 1, 2, … go by this order. */
export function offeredTabs(): Tab[] {
  return TABS.filter(({ applies }) => applies?.() ?? true);
}
