// Has the server shrink a miscompile or a crash, and shows the report for LLVM's tracker.

import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type ReduceRequest, type Reduction, fetchReduction } from "../api";
import { maySend } from "../state/consent";
import { BUILTIN } from "../state/engines";
import { openFile } from "../state/opening";
import type { Product } from "../state/produce";
import { messageOf } from "../state/resource";
import { setView } from "../state/view";
import { download } from "../widgets/download";
import { Prose, count } from "../widgets/text";

/** Each round goes on from the result of the last, so there is soon something to show and to keep. */
const SECONDS_OF_ROUNDS = [5, 10, 20, 40, 60, 60];

export interface Subject {
  product: Product;
  function: string;
  close: () => void;
}

interface State {
  best?: Reduction;
  isRunning: boolean;
  error?: string;
}

function requestOf({ product, function: name }: Subject): ReduceRequest {
  const { input, pick } = product.recipe;
  const engine = product.engine === BUILTIN ? undefined : product.engine;
  const source = (input.text ?? "").toWellFormed();
  return { name: input.name, source, pick, engine, test: input.test, function: name };
}

async function reduce(
  first: ReduceRequest,
  signal: AbortSignal,
  show: (state: State) => void,
): Promise<void> {
  let best: Reduction | undefined;
  try {
    for (const seconds of SECONDS_OF_ROUNDS) {
      const request = best ? { name: best.name, source: best.text, engine: first.engine } : first;
      best = await fetchReduction({ ...request, seconds }, signal);
      if (best.isComplete) break;
      show({ best, isRunning: true });
    }
    show({ best, isRunning: false });
  } catch (error) {
    if (!signal.aborted) show({ best, isRunning: false, error: messageOf(error) });
  }
}

export function Reduce(subject: Subject): VNode {
  const [isAllowed, setAllowed] = useState(subject.product.engine !== BUILTIN || maySend());
  if (isAllowed) return <Reducing {...subject} />;
  return (
    <>
      <p>LLVM does the shrinking, so this file has to go to the server.</p>
      <button class="button" onClick={() => setAllowed(true)}>
        Send it, and reduce
      </button>
    </>
  );
}

function Reducing(subject: Subject): VNode {
  const [request] = useState(() => requestOf(subject));
  const [{ best, isRunning, error }, show] = useState<State>({ isRunning: true });
  useEffect(() => {
    if (!isRunning) return;
    const running = new AbortController();
    void reduce(request, running.signal, show);
    return () => running.abort();
  }, [isRunning]);

  async function open({ name, text }: Reduction): Promise<void> {
    subject.close();
    await openFile(new File([text], name));
    setView({ engine: request.engine ?? undefined, tab: "run" }, "replace");
  }

  const problem = error ?? best?.obstacle;
  return (
    <>
      <p class="reduce-status" role="status">
        {isRunning && <progress aria-label="Shrinking" />}
        <span>{status(request.source, best, isRunning)}</span>
        {isRunning && (
          <button class="button" onClick={() => show({ best, isRunning: false })}>
            Stop
          </button>
        )}
      </p>
      {problem && (
        <p class="message error" role="alert">
          <span>
            <Prose text={problem} />
          </span>
        </p>
      )}
      {best && <Report reduction={best} onOpen={() => void open(best)} />}
    </>
  );
}

function status(source: string, best: Reduction | undefined, isRunning: boolean): string {
  const lines = (text: string) => count(text.trimEnd().split("\n").length, "line");
  if (!best) return isRunning ? `Shrinking ${lines(source)}…` : "Nothing was reduced.";
  const state = isRunning ? " so far…" : best.isComplete ? "." : ". It may shrink further.";
  return `${best.name} has ${lines(best.text)}${state}`;
}

function Report({ reduction, onOpen }: { reduction: Reduction; onOpen: () => void }): VNode {
  const { name, text, report } = reduction;
  const [copied, setCopied] = useState<string>();
  // Browsers have no clipboard for pages that come over plain HTTP.
  const clipboard = navigator.clipboard as Clipboard | undefined;
  const copy = () => void clipboard?.writeText(report).then(() => setCopied(report));
  return (
    <>
      <pre class="reduce-report" role="group" aria-label="report.md" tabIndex={0}>
        {report}
      </pre>
      <div class="dialog-actions reduce-actions">
        <button class="button" onClick={onOpen}>
          Open {name}
        </button>
        <button class="button" onClick={() => download(new Blob([text]), name)}>
          Save {name}
        </button>
        <button class="button" onClick={() => download(new Blob([report]), "report.md")}>
          Save report.md
        </button>
        {clipboard && (
          <button class="button primary" onClick={copy}>
            {copied === report ? "Copied" : "Copy the report"}
          </button>
        )}
      </div>
    </>
  );
}
