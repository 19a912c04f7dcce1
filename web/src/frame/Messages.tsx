// Whatever the user should know before reading the result: faults, notices and work in progress.

import type { ComponentChildren, VNode } from "preact";
import { lastCrash } from "../core/channel";
import type { Diagnostic, Notice, Severity } from "../core/protocol";
import { BUILTIN, llvmEngines } from "../state/engines";
import { input, inputProblem } from "../state/input";
import type { Runner } from "../state/runner";
import { main, second } from "../state/traces";
import { setView } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { IconButton, Some } from "../widgets/controls";
import { Prose } from "../widgets/text";

const SEVERITIES: Severity[] = ["error", "warning", "note"];

/** The id of the notices that are shown on request only. */
const EXACT_COMMAND = "llvm-command";

function Message(props: { severity: Severity; text: string; children?: ComponentChildren }): VNode {
  return (
    <div class={`message ${props.severity}`}>
      <strong>{props.severity}</strong>
      <span>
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
          onClick={() => setView({ tab: "source", line: String(location.line) })}
        >
          line {location.line}:{location.column}
        </button>
      )}
    </Message>
  );
}

function NoticeMessage({ id, message }: Notice): VNode {
  const llvm = id === "not-built-in" && llvmEngines.value[0];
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

function Dismissible({ text, dismiss }: { text: string; dismiss: () => void }): VNode {
  return (
    <Message severity="error" text={text}>
      <IconButton label="Dismiss" onClick={dismiss}>
        ✕
      </IconButton>
    </Message>
  );
}

function Failure(): VNode | null {
  const failure = main.failure.value;
  if (!failure) return null;
  const { message, recipe } = failure;
  return (
    <Message severity="error" text={message}>
      <button class="link" onClick={() => main.request(recipe)}>
        Try again
      </button>
      {recipe.engine && recipe.engine !== BUILTIN && (
        <button class="link" onClick={() => setView({ engine: BUILTIN })}>
          Use the built-in engine
        </button>
      )}
    </Message>
  );
}

export function Messages(): VNode {
  const { diagnostics = [], notices = [] } =
    (input.value?.text !== "" && main.latest.value?.overview) || {};
  const sorted = SEVERITIES.flatMap((level) =>
    diagnostics.filter(({ severity }) => severity === level),
  );
  const isStale =
    main.shown.value !== main.latest.value || (main.shown.value && main.failure.value);
  const crash = lastCrash.value;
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
      <Failure />
      <Some
        items={sorted}
        limit={3}
        noun="message"
        draw={(each) => <DiagnosticMessage {...each} />}
      />
      {isStale && <Message severity="note" text="The last good result stays on show." />}
      {notices.map((notice) => notice.id !== EXACT_COMMAND && <NoticeMessage {...notice} />)}
    </div>
  );
}

/** Every process that the server started for the trace, with all its arguments. */
export function ExactCommands(): VNode | null {
  const commands =
    main.latest.value?.overview.notices.filter(({ id }) => id === EXACT_COMMAND) ?? [];
  if (commands.length === 0) return null;
  return (
    <DialogButton label="As run" title="The exact commands" class="button quiet">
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
