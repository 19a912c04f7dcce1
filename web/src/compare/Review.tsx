// The kinds of change on the left, and the open change on the right.

import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ChangeKind, ComparedChange, ComparisonReport, Skipped } from "../routes";
import { useShortcuts } from "../state/shortcuts";
import { DiffText } from "./DiffText";
import * as review from "./state";
import { ConcernBadge, Costs, Prose, classes, count } from "./text";

/** Of a long kind, the list has this many changes on each side of the open one. */
const REACH = 150;

interface Props {
  report: ComparisonReport;
  summary: string;
  /** What can be done with the accepted changes. */
  actions: ComponentChildren;
  explorerUrl?: (change: ComparedChange) => string;
}

export function Review({ report, summary, actions, explorerUrl }: Props): VNode {
  const place = review.current.value;
  return (
    <>
      <div class="review-summary">
        <p role="status">{summary}</p>
        {place && (
          <span class="soft">{`${review.acceptedChanges.value.length} of ${report.changes.length} accepted`}</span>
        )}
        {actions}
      </div>
      {!review.areKept.value && (
        <p class="review-alert" role="alert">
          This browser does not store what you accept, so it lasts only as long as this page.
        </p>
      )}
      <div class="review">
        <nav class="review-kinds" aria-label="Changes">
          {report.kinds.map((kind) => (
            <Kind kind={kind} />
          ))}
          <Others title="could not be compared in full" entries={report.skipped} />
          <Others
            title="with only other spelling"
            entries={report.respelled.map((test) => ({ test, cause: "" }))}
          />
        </nav>
        {place && <Change {...place} explorerUrl={explorerUrl} />}
      </div>
    </>
  );
}

function Kind({ kind }: { kind: ChangeKind }): VNode {
  const [changes, place] = [review.changesOf(kind), review.current.value];
  const at = place?.kind === kind ? changes.indexOf(place.change) : -1;
  const done = changes.filter(review.isAccepted).length;
  return (
    <section class="review-kind">
      <button aria-expanded={at >= 0} onClick={() => review.open(changes[0]!)}>
        <span class="review-kind-head">
          <strong>{kind.pass ?? "no pass"}</strong>
          <ConcernBadge concern={kind.concern} />
        </span>
        <span>
          <Prose text={kind.title} />
        </span>
        <span class="soft">
          {`${count(changes.length, "change")} in ${count(kind.tests, "file")}`}
          {done > 0 && `, ${done === changes.length ? "all" : done} accepted`}
        </span>
      </button>
      {at >= 0 && (
        <ul>
          {changes.slice(Math.max(0, at - REACH), at + REACH).map((change) => (
            <Entry key={change.id} change={change} isOpen={change === place?.change} />
          ))}
        </ul>
      )}
    </section>
  );
}

function Entry({ change, isOpen }: { change: ComparedChange; isOpen: boolean }): VNode {
  const item = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (isOpen) item.current?.scrollIntoView({ block: "nearest" });
  }, [isOpen]);
  const [old = 0, fresh = 0] = change.instructions ?? [];
  return (
    <li ref={item}>
      <button aria-current={isOpen} title={change.test} onClick={() => review.open(change)}>
        <span
          class="review-tick"
          {...(review.isAccepted(change) && { role: "img", title: "accepted" })}
        >
          {review.isAccepted(change) && "✓"}
        </span>
        <span class="review-name">
          {change.readableName} <span class="soft">{change.test.split("/").at(-1)}</span>
        </span>
        {old !== fresh && (
          <span class="soft">{fresh > old ? `+${fresh - old}` : `−${old - fresh}`}</span>
        )}
      </button>
    </li>
  );
}

function Others({ title, entries }: { title: string; entries: Skipped[] }): VNode | null {
  const isOpen = useSignal(false);
  if (entries.length === 0) return null;
  return (
    <details class="review-others" onToggle={(event) => (isOpen.value = event.currentTarget.open)}>
      <summary>{`${count(entries.length, "file")} ${title}`}</summary>
      {isOpen.value && <Causes entries={entries} />}
    </details>
  );
}

export function Causes({ entries }: { entries: Skipped[] }): VNode {
  return (
    <ul class="review-causes">
      {entries.map(({ test, cause }) => (
        <li>
          <code>{test}</code> <span class="soft">{cause && <Prose text={cause} />}</span>
        </li>
      ))}
    </ul>
  );
}

function verdictOf({ passes: [old, fresh] }: ComparedChange): string | undefined {
  if (fresh === null || fresh === undefined) return undefined;
  if (old === fresh) return fresh ? "the test still passes" : "the test fails on both sides";
  return fresh ? "the test now passes" : "the test now fails";
}

function Change({ kind, change, explorerUrl }: review.Place & Pick<Props, "explorerUrl">): VNode {
  const showsPass = useSignal(false);
  const isAccepted = review.isAccepted(change);
  const toggle = (): void =>
    isAccepted ? review.setAccepted([change], false) : review.acceptAndGoOn([change]);
  const acceptKind = (): void => review.acceptAndGoOn(review.changesOf(kind));
  const isAlarming = kind.concern === "crash" || kind.concern === "counterexample";
  useShortcuts({
    j: () => review.step(1),
    k: () => review.step(-1),
    "]": () => review.stepKind(1),
    "[": () => review.stepKind(-1),
    a: () => review.acceptAndGoOn([change]),
    u: () => review.setAccepted([change], false),
    A: () => !isAlarming && acceptKind(),
    d: () => (showsPass.value = !showsPass.value),
  });
  const passDiff = showsPass.value ? change.passDiff : null;
  const verdict = verdictOf(change);
  return (
    <article class="review-change">
      <header>
        <h2>
          {change.readableName ?? "Outside the functions"}{" "}
          <span class="soft">
            {change.test}
            {change.runs.length > 0 && `, RUN ${change.runs.join(", ")}`}
          </span>
        </h2>
        <div class="review-badges">
          <ConcernBadge concern={change.concern} />
          {change.pass && <span class="badge accent">first differs at {change.pass}</span>}
          <Costs cost={change} />
          {verdict && <span class="badge">{verdict}</span>}
        </div>
        <code class="soft">{change.commands[1]}</code>
        {change.note && (
          <p>
            <Prose text={change.note} />
          </p>
        )}
        {change.verify && (
          <p class={classes("review-check", change.verify.kind)}>
            Old against new: <Prose text={change.verify.text} />
          </p>
        )}
        <div class="review-buttons">
          <button class={classes("button", !isAccepted && "primary")} onClick={toggle}>
            {isAccepted ? "Take back" : "Accept"}
          </button>
          {!isAlarming && kind.changes.length > 1 && (
            <button class="button" onClick={acceptKind}>
              Accept all {kind.changes.length} of this kind
            </button>
          )}
          {change.passDiff && (
            <label class="toggle">
              <input
                type="checkbox"
                checked={showsPass.value}
                onChange={() => (showsPass.value = !showsPass.value)}
              />
              Right after {change.pass}
            </label>
          )}
          {explorerUrl && (
            <a href={explorerUrl(change)} target="_blank">
              Open in the explorer
            </a>
          )}
        </div>
      </header>
      <div class="review-diffs" key={change.id} tabIndex={0} role="region" aria-label="Diff">
        <DiffText
          diff={passDiff ?? change.diff}
          title={passDiff ? `After ${change.pass}` : "Result"}
        />
        {change.otherDiff && <DiffText diff={change.otherDiff} title="The rest of the output" />}
      </div>
      <footer class="soft">
        <kbd>j</kbd> <kbd>k</kbd> changes · <kbd>]</kbd> <kbd>[</kbd> kinds · <kbd>a</kbd> accept ·{" "}
        <kbd>A</kbd> accept the kind · <kbd>u</kbd> take back · <kbd>d</kbd> result or pass
      </footer>
    </article>
  );
}
