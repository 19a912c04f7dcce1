import type { VNode } from "preact";
import type { DirectiveReport, TestResult, TestStatus } from "../core/protocol";
import { main } from "../state/traces";
import { setView } from "../state/view";
import type { MarkKind } from "../widgets/Mark";
import { count } from "../widgets/text";

export function markOfDirective({ status }: DirectiveReport): MarkKind {
  return status === "passed" || status === "skipped" ? status : "failed";
}

export function markOfStatus({ kind }: TestStatus): MarkKind {
  return ({ pass: "passed", fail: "failed", unsupported: "skipped" } as const)[kind];
}

function summaryOf({ status, runs, expectsFailure }: TestResult): [tone: string, text: string] {
  const directives = runs.flatMap(({ checks }) => checks.flatMap(({ directives }) => directives));
  const passed = directives.filter(({ status }) => status === "passed").length;
  const score = `${passed} of ${count(directives.length, "check")}`;
  switch (status.kind) {
    case "pass":
      if (expectsFailure) return ["good", "✓ fails, as expected"];
      return ["good", directives.length > 0 ? `✓ ${score}` : "✓ passes"];
    case "fail":
      return ["bad", passed < directives.length ? `✗ ${score}` : "✗ fails"];
    case "unsupported":
      return ["", passed > 0 ? `${score}, not all run` : "not run"];
  }
}

/** The test's verdict, which leads to the Checks tab. */
export function TestBadge(): VNode | null {
  const test = main.latest.value?.overview.test;
  if (!test) return null;
  const [tone, text] = summaryOf(test);
  return (
    <button
      class={`badge verdict ${tone}`}
      title={test.status.kind === "pass" ? undefined : test.status.cause}
      onClick={() => setView({ tab: "checks" })}
    >
      {text}
    </button>
  );
}
