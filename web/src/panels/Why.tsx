import type { VNode } from "preact";
import type { Step } from "../core/protocol";
import { host } from "../host";
import { siteUrl } from "../root";
import { stepDetail } from "../state/position";
import { param, toggleParam } from "../state/view";
import { Mark } from "../widgets/Mark";
import { IconButton } from "../widgets/controls";
import { Prose } from "../widgets/text";
import { PassNote } from "./PassNote";
import { Reasons } from "./Reasons";
import { Timelines } from "./Timeline";

export function Why(): VNode | null {
  const step = stepDetail.value;
  if (!step) return null;
  const { pass, status, reasons } = step;
  return (
    <section class="panel why" aria-label="Why" tabIndex={0}>
      <header>
        <h2>Why</h2>
        <code>
          {host().hasServer ? (
            <a href={siteUrl(`passes/${encodeURIComponent(pass.id)}`)} target="_blank">
              {pass.id}
            </a>
          ) : (
            pass.id
          )}
        </code>
        {pass.title !== pass.id && <span class="soft">{pass.title}</span>}
        {pass.id.startsWith("lens-") && <span class="badge">passlens's own pass, not LLVM's</span>}
        <ReplayMark step={step} />
        <IconButton
          label={param("folded") ? "Unfold the panels" : "Fold the panels"}
          onClick={() => toggleParam("folded")}
        >
          {param("folded") ? "▴" : "▾"}
        </IconButton>
      </header>
      {step.engine.kind !== "builtin" && <PassNote id={pass.id} />}
      <Timelines />
      {status.kind !== "ran" && (
        <div class="reason">
          <Mark kind="failed" />
          <p>
            <strong>{status.kind === "refused" ? "Refused:" : "Failed:"}</strong>{" "}
            <Prose text={status.cause} />
          </p>
        </div>
      )}
      <Reasons reasons={reasons} />
      {reasons.length === 0 && status.kind === "ran" && <p class="soft">{silence(step)}</p>}
    </section>
  );
}

function silence({ engine, before, after, replay }: Step): string {
  if (replay?.kind === "differs")
    return "The built-in pass's reasons would not explain this result.";
  if (engine.kind === "log") return "A dump log records no reasons.";
  if (engine.kind === "llvm" && !replay)
    return `LLVM ${engine.version} gives no reasons for this pass.`;
  return before === after ? "The pass found nothing to decide here." : "The pass gave no reasons.";
}

/** How the built-in pass fared on the same input as a real LLVM's. */
function ReplayMark({ step: { replay, engine } }: { step: Step }): VNode | null {
  const llvm = engine.kind === "llvm" ? `LLVM ${engine.version}` : "LLVM";
  if (!replay) return null;
  if (replay.kind === "confirmed")
    return <span class="badge good">✓ confirmed against {llvm}</span>;
  return (
    <button
      class="badge warn"
      aria-pressed={Boolean(param("replay"))}
      onClick={() => toggleParam("replay")}
    >
      ≠ the built-in pass differs from {llvm}: {param("replay") ? "hide" : "show"} how
    </button>
  );
}
