// Whatever the user should know before reading the result: faults, notices and work in progress.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { lastCrash } from "../core/channel";
import type { Diagnostic, Notice, Severity } from "../core/protocol";
import { answer, setAnswer } from "../state/consent";
import { storageProblem } from "../state/editing";
import { BUILTIN, engineTitle, llvmEngines } from "../state/engines";
import { locator } from "../state/address";
import { input, inputProblem } from "../state/input";
import type { Runner } from "../state/runner";
import { main, second } from "../state/traces";
import { setView } from "../state/view";
import { DialogButton, closeDialogs } from "../widgets/Dialog";
import { IconButton, Some } from "../widgets/controls";
import { Prose } from "../widgets/text";
import { NoClang } from "./NoClang";
import { type Note, Notices } from "./Notices";

/** The id of the notices that are shown on request only. */
const EXACT_COMMAND = "llvm-command";

function Message(props: { severity: Severity; text: string; children?: ComponentChildren }): VNode {
  return (
    <div class={`message ${props.severity}`}>
      <strong>{props.severity}</strong>
      <span title={props.severity === "error" ? undefined : props.text.replaceAll("`", "")}>
        <Prose text={props.text} />
      </span>
      {props.children}
    </div>
  );
}

export function DiagnosticMessage({ severity, message, location }: Diagnostic): VNode {
  return (
    <Message severity={severity} text={message}>
      {location && (
        <button
          class="link"
          disabled={input.value?.text === undefined}
          onClick={() => (closeDialogs(), setView({ tab: "source", line: String(location.line) }))}
        >
          line {location.line}:{location.column}
        </button>
      )}
    </Message>
  );
}

function NoticeMessage({ id, message }: Notice): VNode {
  const isAsking = main.latest.value?.withheld !== undefined;
  const llvm = ["not-built-in", "not-llvms"].includes(id) && !isAsking && llvmEngines.value[0];
  return (
    <Message severity="note" text={message}>
      {llvm && (
        <button class="link" onClick={() => setView({ engine: llvm.id, at: undefined })}>
          Run on {llvm.title}
        </button>
      )}
    </Message>
  );
}

function Dismissible(props: { severity?: Severity; text: string; dismiss: () => void }): VNode {
  const { severity = "error", text, dismiss } = props;
  return (
    <Message severity={severity} text={text}>
      <IconButton label="Dismiss" onClick={dismiss}>
        ✕
      </IconButton>
    </Message>
  );
}

function Failure(): VNode | null {
  const failure = main.failure.value;
  if (!failure) return null;
  const { message, recipe, onServer } = failure;
  return (
    <Message severity="error" text={message}>
      <button class="link" onClick={() => main.request(recipe)}>
        Try again
      </button>
      {onServer && (
        <button class="link" onClick={() => setView({ engine: BUILTIN })}>
          Use the built-in engine
        </button>
      )}
    </Message>
  );
}

/** The question before the user's text first goes to the server, and what remains of a no. */
function Consent(): VNode | null {
  const first = main.latest.value?.withheld;
  const engine = first ?? second.latest.value?.withheld;
  if (!engine) return null;
  const [title, { host }] = [engineTitle(engine), location];
  const isAsked = answer.value === undefined;
  const text = isAsked
    ? `To run ${title}, your text has to be sent to ${host}. Send it, now and from now on?`
    : `${title} did not run, because you chose not to send your text to ${host}.`;
  const meanwhile = first ? " What you see is from the built-in engine." : "";
  return (
    <Message severity={isAsked ? "warning" : "note"} text={text + meanwhile}>
      <button class="button" onClick={() => setAnswer("send")}>
        {isAsked ? "Send" : "Send from now on"}
      </button>
      {isAsked && (
        <button class="button" onClick={() => setAnswer("keep")}>
          Keep it in the browser
        </button>
      )}
    </Message>
  );
}

function StorageProblem(): VNode | null {
  const [dismissed, setDismissed] = useState<string>();
  const { draft, second } = locator.value;
  const files = [draft, second?.draft].join();
  if (!storageProblem.value || dismissed === files) return null;
  return (
    <Dismissible
      severity="warning"
      text={`This browser cannot keep a draft: ${storageProblem.value}. To keep your work, take a link from Share.`}
      dismiss={() => setDismissed(files)}
    />
  );
}

export function Messages(): VNode {
  const latest = input.value?.text === "" ? undefined : main.latest.value;
  const needsClang = latest?.engine === BUILTIN && latest.overview.format === "c";
  const { diagnostics = [], notices = [] } = (!needsClang && latest?.overview) || {};
  const ofLevel = (level: Severity) => diagnostics.filter(({ severity }) => severity === level);
  const isStale =
    main.shown.value !== main.latest.value ||
    (main.shown.value && main.failure.value && !main.failure.value.isOfFunction);
  const { engine, obstacle } = main.shown.value ?? {};
  const maker = engine && main.failure.value ? ` (${engineTitle(engine)})` : "";
  const crash = lastCrash.value;
  const remark = isStale
    ? `The last good result${maker} stays on show.`
    : engine &&
      obstacle &&
      `This result is from ${engineTitle(engine)}, as the built-in engine falls short. ${obstacle}`;
  const notes: Note[] = [
    ...(remark ? [{ text: remark, view: <Message severity="note" text={remark} /> }] : []),
    ...[...ofLevel("warning"), ...ofLevel("note")].map((each) => ({
      text: each.message,
      view: <DiagnosticMessage {...each} />,
    })),
    ...notices
      .filter(({ id }) => id !== EXACT_COMMAND)
      .map((each) => ({ text: each.message, view: <NoticeMessage {...each} /> })),
  ];
  return (
    <div class="messages" role="status">
      {inputProblem.value && (
        <Dismissible text={inputProblem.value} dismiss={() => (inputProblem.value = undefined)} />
      )}
      {crash && (
        <Dismissible
          text={`The core crashed and was restarted; your text is safe. This is a fault in passlens: ${crash}`}
          dismiss={() => (lastCrash.value = undefined)}
        />
      )}
      <Consent />
      <StorageProblem />
      <Failure />
      {needsClang && <NoClang product={latest} />}
      <Some
        items={ofLevel("error")}
        limit={3}
        noun="error"
        draw={(each) => <DiagnosticMessage {...each} />}
      />
      <Notices notes={notes} />
    </div>
  );
}

/** Every process that the server started for the trace, with all its arguments. */
export function ExactCommands(): VNode | null {
  const commands =
    main.latest.value?.overview.notices.filter(({ id }) => id === EXACT_COMMAND) ?? [];
  if (commands.length === 0) return null;
  return (
    <DialogButton label="As run" title="The exact commands" class="button quiet" wide>
      {() =>
        commands.map(({ message }) => (
          <p class="exact-command">
            <Prose text={message} />
          </p>
        ))
      }
    </DialogButton>
  );
}

/** The style sheet shows it only once the work has lasted a moment. */
export function Progress(): VNode | null {
  const runner: Runner = main.progress.value ? main : second;
  const progress = runner.progress.value;
  if (!progress) return null;
  const { label, fraction } = progress;
  return (
    <div class="progress">
      <span>{label}…</span>
      {fraction === undefined ? (
        <progress aria-label={label} />
      ) : (
        <progress aria-label={label} value={fraction} />
      )}
      <button class="button" onClick={() => runner.cancel()}>
        Cancel
      </button>
    </div>
  );
}
