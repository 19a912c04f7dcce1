import type { ComponentType } from "preact";
import { ChecksView } from "../checks/ChecksView";
import { DiffControls } from "../diff/Controls";
import { DiffView } from "../diff/DiffView";
import { GraphControls, GraphView } from "../graph/GraphView";
import { SourceView } from "../source/SourceView";
import { UpgradeButton } from "../source/Upgrade";

export interface Tab {
  /** Its name in the address. */
  id: string;
  title: string;
  View: ComponentType;
  /** Its options, at the end of the tab bar. */
  Controls?: ComponentType;
  /** It shows the current step, so it needs a function, and has Why and the selection below it. */
  showsStep?: boolean;
}

/** The first is the default. The keys 1, 2, … go by this order. */
export const TABS: [Tab, ...Tab[]] = [
  { id: "diff", title: "Diff", View: DiffView, Controls: DiffControls, showsStep: true },
  { id: "graph", title: "Graph", View: GraphView, Controls: GraphControls, showsStep: true },
  { id: "checks", title: "Checks", View: ChecksView },
  { id: "source", title: "Source", View: SourceView, Controls: UpgradeButton },
];
