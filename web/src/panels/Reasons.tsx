// What a pass decided, and why.

import type { VNode } from "preact";
import { LineLink, QuotedLine } from "../code/Code";
import { call } from "../core/client";
import type { InstId, Reason, RuleCheck } from "../core/protocol";
import { comparison } from "../state/comparison";
import { useLoaded } from "../state/resource";
import { Mark } from "../widgets/Mark";
import { RuleLink } from "../widgets/RuleLink";
import { Some } from "../widgets/controls";
import { Prose, count } from "../widgets/text";

/** Warnings come first, then verdicts on whole loops, then the rest as the pass gave them. */
function rank({ outcome, verdict }: Reason): number {
  return outcome === "warning" ? 0 : verdict ? 1 : 2;
}

export function Reasons({ reasons }: { reasons: Reason[] }): VNode {
  const sorted = reasons.toSorted((a, b) => rank(a) - rank(b));
  return (
    <Some items={sorted} limit={30} noun="reason" draw={(reason) => <Decision reason={reason} />} />
  );
}

function Decision({ reason }: { reason: Reason }): VNode {
  const { outcome, verdict, checklist } = reason;
  const failed = checklist.filter(({ status }) => status === "failed");
  const others = checklist.filter(({ status }) => status !== "failed");
  const passed = others.filter(({ status }) => status === "passed").length;
  // A loop's own remedy repeats that of a failed rule, which stands right below it.
  const repeats = failed.some(({ remedy }) => remedy === reason.remedy);
  return (
    <div class={`reason ${outcome}`}>
      <Mark kind={outcome} />
      <div>
        <Statement
          {...reason}
          remedy={repeats ? null : reason.remedy}
          about={reason.about}
          brief={outcome === "applied" || failed.length > 0}
        >
          {verdict && <strong class={`badge ${outcome}`}>{verdict.label}</strong>}
        </Statement>
        {failed.map((check) => (
          <Rule check={check} />
        ))}
        {others.length > 0 && (
          <details class="checklist">
            <summary>
              {passed} of {count(checklist.length, "rule")} passed
            </summary>
            {others.map((check) => (
              <Rule check={{ ...check, about: [] }} />
            ))}
          </details>
        )}
      </div>
    </div>
  );
}

function Rule({ check }: { check: RuleCheck }): VNode {
  return (
    <div class={`reason rule ${check.status}`}>
      <Mark kind={check.status === "notChecked" ? "skipped" : check.status} />
      <div>
        <Statement {...check} />
      </div>
    </div>
  );
}

type StatementProps = Pick<Reason, "rule" | "message" | "about" | "remedy"> & {
  /** Gives the instructions by their line numbers, where the diff says enough about them. */
  brief?: boolean;
  children?: VNode | null;
};

function Statement({ rule, message, about, remedy, brief, children }: StatementProps): VNode {
  return (
    <>
      <p>
        <RuleLink id={rule} />
        {children} <Prose text={message} />{" "}
        {about.length > 0 && brief && <Instructions ids={about} brief />}
      </p>
      {about.length > 0 && !brief && <Instructions ids={about} />}
      {remedy && <Remedy text={remedy} />}
    </>
  );
}

export function Remedy({ text }: { text: string }): VNode {
  return (
    <p class="remedy">
      <strong>To change this:</strong> <Prose text={text} />
    </p>
  );
}

export function Instructions({ ids, brief }: { ids: InstId[]; brief?: boolean }): VNode {
  const pair = comparison.value?.pair;
  const { value = [] } = useLoaded(
    () => pair && call("instructions", { pair, ids }),
    [pair, ids.join()],
  );
  const Line = brief ? LineLink : QuotedLine;
  return <Some items={value} limit={3} noun="instruction" draw={(line) => <Line line={line} />} />;
}
