import { type VNode, render } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { HoverCard } from "../code/Hover";
import { host } from "../host";
import { keepAddressCurrent } from "../state/address";
import { input, inputProblem } from "../state/input";
import { nameOf } from "../state/names";
import { currentFunction } from "../state/position";
import { keepTracesCurrent } from "../state/traces";
import { keepFunctionTraced } from "../state/tracing";
import { closeDialogs } from "../widgets/Dialog";
import { Empty } from "../widgets/controls";
import { FileBar } from "./FileBar";
import { Header } from "./Header";
import { Intake } from "./Intake";
import { Messages, Progress } from "./Messages";
import { Workspace } from "./Workspace";
import { loadLaterViews } from "./lazy";

function Title(): null {
  const summary = currentFunction.value?.summary;
  const title = [summary && nameOf(summary), input.value?.name, "passlens"]
    .filter(Boolean)
    .join(" · ");
  useEffect(() => void (document.title = title), [title]);
  return null;
}

function App(): VNode {
  useLayoutEffect(closeDialogs, [input.value?.identity]);
  return (
    <>
      <Title />
      <Header />
      <main>
        {input.value && <FileBar input={input.value} />}
        <Messages />
        {input.value ? (
          <Workspace />
        ) : (
          <Empty>{inputProblem.value ? "Open, paste or drop a file." : "Loading…"}</Empty>
        )}
        <Progress />
        <HoverCard />
        {host().hasSite && <Intake />}
      </main>
    </>
  );
}

/** Call it once the host is set. */
export function startApp(): void {
  const root = document.getElementById("app")!;
  keepAddressCurrent();
  keepTracesCurrent();
  keepFunctionTraced();
  addEventListener("popstate", closeDialogs);
  // Whoever moves the pointer or types will soon want another view, and may be offline by then.
  for (const event of ["pointermove", "keydown"])
    addEventListener(event, () => void loadLaterViews().catch(() => undefined), { once: true });
  root.replaceChildren();
  render(<App />, root);
}
