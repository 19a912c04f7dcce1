// The Checks tab: the RUN lines, and what each CHECK line matched.

import type { VNode } from "preact";
import type { RunResult, TestResult } from "../core/protocol";
import { main } from "../state/traces";
import { param, setView } from "../state/view";
import { Mark } from "../widgets/Mark";
import { Empty } from "../widgets/controls";
import { Prose, classes } from "../widgets/text";
import { Report } from "./Report";
import { markOfDirective, markOfRun } from "./status";

/** Indexes of a RUN line, of one of its FileChecks, and of a directive of that. */
type Choice = [run: number, report: number, directive: number];

/** The first failure of a RUN line, or else its start. */
function firstOfInterest({ index, checks }: RunResult): Choice {
  const report = Math.max(
    0,
    checks.findIndex(({ passed }) => !passed),
  );
  const failure = checks[report]?.directives.findIndex(
    (each) => markOfDirective(each) === "failed",
  );
  return [index, report, failure ?? -1];
}

function choiceIn({ runs }: TestResult): Choice | undefined {
  const [run = -1, report = 0, directive = -1] = param("check")?.split(":").map(Number) ?? [];
  if (runs[run]) return [run, report, directive];
  const failed = runs.find(({ status }) => status.kind === "fail");
  const usual = failed ?? runs[main.latest.value?.overview.run ?? 0];
  return usual && firstOfInterest(usual);
}

function choose(choice: Choice): void {
  setView({ check: choice.join(":") }, "replace");
}

export function ChecksView(): VNode {
  const test = main.latest.value?.overview.test;
  const choice = test && choiceIn(test);
  if (!choice) {
    return (
      <Empty>
        This file has no <code>RUN:</code> line, so there is nothing to check.
      </Empty>
    );
  }
  const run = test.runs[choice[0]]!;
  const report = run.checks[choice[1]];
  return (
    <div class="checks">
      {param("cmd") && (
        <p class="message note">These are the file's RUN lines. Your command is not checked.</p>
      )}
      <div class="runs">
        {test.runs.map((each) => (
          <button
            class={classes("run", each === run && test.runs.length > 1 && "selected")}
            aria-current={each === run}
            onClick={() => choose(firstOfInterest(each))}
          >
            <Mark kind={markOfRun(each)} />
            <code>{each.text}</code>
          </button>
        ))}
      </div>
      {run.checks.length > 1 && (
        <div class="strip">
          {run.checks.map(({ passed }, index) => (
            <button
              class="button quiet"
              aria-pressed={index === choice[1]}
              onClick={() => choose([run.index, index, -1])}
            >
              <Mark kind={passed ? "passed" : "failed"} /> FileCheck {index + 1}
            </button>
          ))}
        </div>
      )}
      {run.status.kind !== "pass" && !(run.status.kind === "fail" && report?.passed === false) && (
        <p class={classes("message", run.status.kind === "fail" ? "error" : "note")}>
          <span>
            <Prose text={run.status.cause} />
          </span>
        </p>
      )}
      <Streams run={run} open={!report} />
      {report && (
        <Report
          report={report}
          chosen={choice[2]}
          onChoose={(directive) => choose([run.index, choice[1], directive])}
        />
      )}
    </div>
  );
}

function Streams({ run, open }: { run: RunResult; open: boolean }): VNode {
  const streams = { "Standard error": run.stderr, "Standard output": run.stdout };
  return (
    <>
      {Object.entries(streams).map(
        ([title, text]) =>
          text && (
            <details class="stream" open={open}>
              <summary>{title}</summary>
              <pre tabIndex={0}>{text}</pre>
            </details>
          ),
      )}
    </>
  );
}
