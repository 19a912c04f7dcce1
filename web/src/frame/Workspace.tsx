import type { VNode } from "preact";
import { Panels } from "../panels/Panels";
import { SolverBar } from "../panels/SolverBar";
import { Timelines } from "../panels/Timeline";
import { Sidebar } from "../sidebar/Sidebar";
import { input } from "../state/input";
import { overlayProblem } from "../state/notes";
import { currentFunction, functionIndex } from "../state/position";
import { clearSelection } from "../state/selection";
import { useShortcuts } from "../state/shortcuts";
import { solver } from "../state/solver";
import { isAnswer, tab as tabOnShow } from "../state/tab";
import { main, overview } from "../state/traces";
import { setView } from "../state/view";
import { Empty } from "../widgets/controls";
import { Prose, classes } from "../widgets/text";
import { CompareBar } from "./Compare";
import { type Tab, offeredTabs } from "./tabs";

/** The address names even Diff, as a result that is still on its way may open on another tab. */
function show({ id }: Tab): void {
  setView({ tab: id });
}

export function Workspace(): VNode {
  const functions = overview.value?.functions ?? [];
  const tabs = offeredTabs();
  const named = (wanted: string) => tabs.find(({ id }) => id === wanted);
  const tab = named(tabOnShow.value) ?? named("diff")!;
  const { View, Controls, showsStep } = tab;
  const isUntraced = !currentFunction.value && functions[functionIndex.value]?.extent === "listed";
  const lacksFunction =
    ((showsStep || isAnswer(tab.id)) && functions.length === 0) ||
    ((showsStep || tab.id === "code") && isUntraced);
  useShortcuts({
    ...Object.fromEntries(tabs.map((each, index) => [index + 1, () => show(each)])),
    Escape: clearSelection,
  });
  return (
    <div class="workspace">
      {functions.length > 0 && <Sidebar functions={functions} />}
      <div class="stage">
        <div class="tab-bar">
          <TabList tabs={tabs} current={tab} />
          <div class="controls">{Controls && !lacksFunction && <Controls />}</div>
        </div>
        {showsStep && <StepStrips />}
        <div class={classes("stage", tab.tall && "tall")}>
          <div id="view" class="view" role="tabpanel" aria-labelledby={`tab-${tab.id}`}>
            {lacksFunction ? <NoFunction /> : <View />}
          </div>
          {showsStep && <Panels />}
          {tab.id === "code" && <Timelines />}
        </div>
      </div>
    </div>
  );
}

function TabList({ tabs, current }: { tabs: Tab[]; current: Tab }): VNode {
  function onKeyDown({ key }: KeyboardEvent): void {
    const direction = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const next = direction && tabs.at((tabs.indexOf(current) + direction) % tabs.length);
    if (!next) return;
    show(next);
    document.getElementById(`tab-${next.id}`)?.focus();
  }
  return (
    <div role="tablist" aria-label="Views" onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <button
          id={`tab-${tab.id}`}
          role="tab"
          aria-controls="view"
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          onClick={() => show(tab)}
        >
          {tab.title}
        </button>
      ))}
    </div>
  );
}

function StepStrips(): VNode {
  return (
    <>
      <CompareBar />
      {solver.value && <SolverBar state={solver.value} />}
      {overlayProblem.value && (
        <p class="strip soft" role="status">
          <span>
            No overlay here: <Prose text={overlayProblem.value} />
          </span>
        </p>
      )}
    </>
  );
}

function NoFunction(): VNode {
  if (main.progress.value || !main.latest.value)
    return <Empty>{main.progress.value && "Working…"}</Empty>;
  return (
    <Empty>
      There is no function to show.
      {input.value?.text !== undefined && (
        <button class="button" onClick={() => setView({ tab: "source" })}>
          Show the source
        </button>
      )}
    </Empty>
  );
}
