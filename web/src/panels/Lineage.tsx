// The passes that made, changed and removed the selected instruction.

import type { VNode } from "preact";
import { call } from "../core/client";
import type { LineageEvent, Place, SourceLine } from "../core/protocol";
import { input } from "../state/input";
import { type OpenFunction, goToStep, stepIndex } from "../state/position";
import { useLoaded } from "../state/resource";
import { placeField } from "../state/selection";
import { overview } from "../state/traces";
import { setView } from "../state/view";
import { Some } from "../widgets/controls";
import { Readable } from "../widgets/text";

const INFERRED = "Worked out from the text: the pass did not record this link.";

export function Lineage({ open, place }: { open: OpenFunction; place: Place }): VNode | null {
  const { value, error } = useLoaded(() => call("lineage", { of: open.of, place }), [open, place]);
  if (!value) return error ? <p class="soft">{error}</p> : null;
  return (
    <div class="lineage">
      <h3>Lineage</h3>
      {value.source && <Origin source={value.source} />}
      <Some
        items={value.events}
        limit={40}
        noun="step"
        draw={(event) => <Event {...{ event, open }} />}
      />
      {value.events.length === 0 && <p class="soft">No pass touched this instruction.</p>}
    </div>
  );
}

function Inferred(): VNode {
  return (
    <span class="badge" title={INFERRED}>
      inferred
    </span>
  );
}

function Origin({ source }: { source: SourceLine }): VNode {
  const inOwnFile = source.file !== null && source.file === overview.value?.sourceFile;
  const text = inOwnFile ? input.value?.text?.split("\n")[source.line - 1] : undefined;
  const show = () => setView({ tab: "code", line: String(source.line) });
  return (
    <button class="event" disabled={text === undefined} onClick={show}>
      <span>
        written at {inOwnFile ? "" : source.file} line {source.line}{" "}
        {source.inferred && <Inferred />}
      </span>
      {text && <code>{text.trim()}</code>}
    </button>
  );
}

function unexplained({ before, after }: LineageEvent): string {
  if (before.length === 0) return "the log does not show where this came from";
  if (after.length === 0) return "the log does not show what became of this";
  return "changed by a pass that the log does not show";
}

function Event({ event, open }: { event: LineageEvent; open: OpenFunction }): VNode {
  const { step, kind, inferred, before, after } = event;
  const side = after.length > 0 ? "after" : "before";
  // An unexplained change lies between steps, so its lines are not this step's.
  const isExplained = kind !== "unexplained";
  const line = isExplained ? event[side][0]?.line : undefined;
  const go = () => goToStep(step, line === undefined ? {} : placeField({ step, side, line }));
  return (
    <button class="event" aria-current={step === stepIndex.value} onClick={go}>
      <span>
        {isExplained ? (
          <>
            {kind} by <strong>{open.steps[step]?.pass.id}</strong>
          </>
        ) : (
          unexplained(event)
        )}{" "}
        {inferred && <Inferred />}
      </span>
      {kind !== "moved" &&
        before.map(({ text }) => (
          <code class="bad">
            − <Readable text={text.trim()} />
          </code>
        ))}
      {after.map(({ text }) => (
        <code>
          {kind === "moved" ? "↕" : "+"} <Readable text={text.trim()} />
        </code>
      ))}
    </button>
  );
}
