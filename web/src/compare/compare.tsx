// The page `/compare`: starts the comparison that its form names, follows it, and gives its patch.

import { signal, useSignal } from "@preact/signals";
import { type VNode, render } from "preact";
import { useEffect } from "preact/hooks";
import { fetchJson } from "../api";
import { siteUrl } from "../root";
import type { ComparedChange, Comparison, TestPatch } from "../routes";
import { DialogButton } from "../widgets/Dialog";
import { Causes, Review } from "./Review";
import { acceptedChanges, report } from "./state";
import { Prose, count, save } from "./text";

const POLL_MS = 400;

const form = document.querySelector<HTMLFormElement>(".compare-form")!;
const comparison = signal<Comparison | undefined>(undefined);
const problem = signal<string | undefined>(undefined);
let following = 0;

function fetchComparison(id: string): Promise<Comparison> {
  return fetchJson(`comparisons/${encodeURIComponent(id)}`);
}

async function follow(first: Promise<Comparison>): Promise<void> {
  const turn = ++following;
  problem.value = undefined;
  try {
    for (let state = await first; turn === following; state = await fetchComparison(state.id)) {
      [comparison.value, report.value] = [state, state.report ?? undefined];
      const address = `?${new URLSearchParams({ ...state.request, id: state.id }).toString()}`;
      if (location.search !== address) history.replaceState(null, "", address);
      if (state.report) return;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  } catch (error) {
    if (turn === following) problem.value = (error as Error).message;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const field = (name: string): string => new FormData(form).get(name) as string;
  const [path, old, flags] = [field("path"), field("old"), field("flags")];
  // The keys that step through the changes would go to the field.
  (document.activeElement as HTMLElement | null)?.blur();
  void follow(fetchJson("comparisons", { path, old, new: field("new"), flags }));
});

function explorerUrl(change: ComparedChange): string {
  const { request } = comparison.value!;
  const [vsCmd, cmd] = change.commands;
  const run = change.runs[0];
  const view = new URLSearchParams({ engine: request.new, vs: request.old, tab: "diff" });
  const command = cmd === vsCmd ? { run } : { cmd, vsCmd };
  for (const [key, value] of Object.entries({ ...command, fn: change.function, pass: change.step }))
    if (value) view.set(key, String(value));
  return siteUrl(
    `explore?${new URLSearchParams({ test: change.test }).toString()}#${view.toString()}`,
  );
}

function PatchMaker({ id }: { id: string }): VNode {
  const result = useSignal<TestPatch | Error | undefined>(undefined);
  useEffect(() => {
    const settle = (outcome: TestPatch | Error): void => void (result.value = outcome);
    const accepted = acceptedChanges.value.map((change) => change.id);
    fetchJson<TestPatch>("patch", { id, accepted }).then(settle, settle);
  }, []);
  const patch = result.value;
  if (!patch) return <p role="status">LLVM's scripts are rewriting copies of the tests…</p>;
  if (!(patch instanceof Error)) return <PatchResult patch={patch} />;
  return (
    <p role="alert">
      <Prose text={patch.message} />
    </p>
  );
}

function PatchResult({ patch: { text, updated, leftOut } }: { patch: TestPatch }): VNode {
  return (
    <div class="review-patch">
      {updated.length > 0 && (
        <>
          <p>
            It updates {count(updated.length, "test")}. Each was run again, and passes on the new
            build. Apply it with <code>git apply</code> or <code>patch -p1</code>.
          </p>
          <button class="button primary" onClick={() => save("tests.patch", text)}>
            Download tests.patch
          </button>
          <pre tabIndex={0}>{text.split("\n", 400).join("\n")}</pre>
        </>
      )}
      {leftOut.length > 0 && <p>Left out:</p>}
      <Causes entries={leftOut} />
    </div>
  );
}

function Page(): VNode | null {
  const state = comparison.value;
  if (problem.value)
    return (
      <p class="review-alert" role="alert">
        <Prose text={problem.value} />
      </p>
    );
  if (!state) return null;
  if (!state.report)
    return (
      <div class="review-summary">
        <progress value={state.done} max={state.total} aria-label="Files compared" />
        <p>{`${state.done} of ${count(state.total, "file")}, ${state.changed} changed so far`}</p>
        <button
          class="button"
          onClick={() => void follow(fetchJson("stop-comparison", { id: state.id }))}
        >
          Stop
        </button>
      </div>
    );
  const actions = (
    <>
      <button class="button" onClick={() => save("comparison.md", state.markdown)}>
        Markdown summary
      </button>
      {acceptedChanges.value.length > 0 && (
        <DialogButton label="Make a patch" title="Patch for the accepted changes" wide>
          {() => <PatchMaker id={state.id} />}
        </DialogButton>
      )}
    </>
  );
  return <Review report={state.report} summary={state.summary} {...{ actions, explorerUrl }} />;
}

const place = document.getElementById("comparison")!;
render(<Page />, place);
const id = new URLSearchParams(location.search).get("id");
if (id) void follow(fetchComparison(id));
