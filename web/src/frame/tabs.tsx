import type { ComponentType } from "preact";
import { DiffControls } from "../diff/Controls";
import { DiffView } from "../diff/DiffView";
import { allocatingStep } from "../registers/allocators";
import { SourceView } from "../source/SourceView";
import { UpgradeButton } from "../source/Upgrade";
import { hasLoops, isSourceCode } from "../state/tab";
import { overview } from "../state/traces";
import { lazy } from "./lazy";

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
    View: lazy("LoopsView"),
    Controls: lazy("LoopsControls"),
    applies: () => hasLoops.value,
  },
  {
    id: "code",
    title: "Code",
    View: lazy("CodeView"),
    Controls: lazy("CodeControls"),
    applies: () => isSourceCode.value,
  },
  { id: "diff", title: "Diff", View: DiffView, Controls: DiffControls, showsStep: true },
  {
    id: "graph",
    title: "Graph",
    View: lazy("GraphView"),
    Controls: lazy("GraphControls"),
    showsStep: true,
    tall: true,
  },
  {
    id: "checks",
    title: "Checks",
    View: lazy("ChecksView"),
    applies: () => !isSourceCode.value || Boolean(overview.value?.test),
  },
  { id: "source", title: "Source", View: SourceView, Controls: UpgradeButton },
  { id: "run", title: "Run", View: lazy("RunView"), Controls: lazy("RunControls") },
  {
    id: "registers",
    title: "Registers",
    View: lazy("RegistersView"),
    showsStep: true,
    applies: () => allocatingStep() >= 0,
  },
];

/** The keys 1, 2, … go by this order. */
export function offeredTabs(): Tab[] {
  return TABS.filter(({ applies }) => applies?.() ?? true);
}
