import type { VNode } from "preact";
import { shortcutsEnabled } from "../state/shortcuts";
import { DialogButton } from "../widgets/Dialog";
import { Toggle } from "../widgets/controls";
import { offeredTabs } from "./tabs";

const keysWith = (tabs: string[]): [keys: string[], action: string][] => [
  [["j", "k"], "Next and previous pass that did something"],
  [["]", "["], "Next and previous function"],
  [["n", "p"], "Next and previous change, or check"],
  [["↓", "↑"], "Select the next and previous line, in a listing"],
  [["Esc"], "Clear the selection"],
  [tabs.map((_, index) => String(index + 1)), tabs.join(", ")],
  [["c"], "Compact on and off"],
  [["u"], "Split or unified diff"],
  [["w"], "Fold and unfold Why"],
  [["o"], "Next overlay"],
  [["b"], "Graph before or after"],
  [["+", "-", "0"], "Zoom the graph in and out, and fit it"],
  [["z"], "Fold and unfold what is unchanged in the graph"],
  [[".", ","], "Step the solver, or both sides of a run, forward and back"],
  [["Home"], "Both sides of a run back to the start"],
  [["f"], "Filter passes, or find where code first appears"],
  [["s"], "Share"],
  [["/"], "Search tests and the manual"],
];

export function HelpButton(): VNode {
  return (
    <DialogButton label="?" title="Keyboard shortcuts" shortcut="?" class="button quiet icon">
      {() => (
        <>
          <dl class="keys">
            {keysWith(offeredTabs().map(({ title }) => title)).map(([keys, action]) => (
              <>
                <dt>
                  {keys.map((key) => (
                    <kbd>{key}</kbd>
                  ))}
                </dt>
                <dd>{action}</dd>
              </>
            ))}
          </dl>
          <Toggle
            checked={shortcutsEnabled.value}
            onChange={() => (shortcutsEnabled.value = !shortcutsEnabled.value)}
          >
            Use single-key shortcuts
          </Toggle>
        </>
      )}
    </DialogButton>
  );
}
