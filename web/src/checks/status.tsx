import type { VNode } from "preact";
import type { DirectiveReport, RunResult, TestResult } from "../core/protocol";
import { main } from "../state/traces";
import { setView } from "../state/view";
import type { MarkKind } from "../widgets/Mark";
import { count } from "../widgets/text";

export function markOfDirective({ status }: DirectiveReport): MarkKind {
  return status === "passed" || status === "skipped" ? status : "failed";
}

/** Its checks ran and do not match, but on output that was not meant to be LLVM's. */
function differs({ status, checks }: RunResult): boolean {
  return status.kind === "unsupported" && checks.some(({ passed }) => !passed);
}

export function markOfRun(run: RunResult): MarkKind {
  if (differs(run)) return "differs";
  return ({ pass: "passed", fail: "failed", unsupported: "skipped" } as const)[run.status.kind];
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
    case "unsupported": {
      if (runs.some(differs)) return ["warn", `≠ ${score}: the output differs`];
      const ran = runs.filter(({ status }) => status.kind !== "unsupported").length;
      if (ran === 0 && directives.length === 0) return ["", "not run"];
      // If every line ran, the test asks for something that is not here, as with REQUIRES.
      const caveat = ran < runs.length ? "not all run" : "but unsupported here";
      return ["", directives.length > 0 ? `${score}, ${caveat}` : `ran, ${caveat}`];
    }
  }
}

/** The verdict of the test's RUN lines, which leads to the Checks tab. */
export function TestBadge({ isTyping }: { isTyping: boolean }): VNode | null {
  const product = main.latest.value;
  const test = product?.overview.test;
  // After a failure, and during slow work, the verdict is that of another text, command or engine.
  if (!test || main.failure.value || main.progress.value?.slow) return null;
  const [tone, text] = summaryOf(test);
  const isOfCommand = !isTyping && product.recipe.pick.kind !== "command";
  const cause = test.status.kind === "pass" ? undefined : test.status.cause;
  return (
    <button
      class={`badge verdict ${isOfCommand ? tone : ""}`}
      title={isOfCommand ? cause : `The RUN lines, which this command is not one of: ${text}`}
      onClick={() => setView({ tab: "checks" })}
    >
      {isOfCommand ? text : "command not checked"}
    </button>
  );
}
