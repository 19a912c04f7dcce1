// How far each MVE loop got on its way from C to a tail-predicated loop.

import type { VNode } from "preact";
import type { Timeline, TimelineStage } from "../core/protocol";
import { currentFunction, goToStep, stepIndex } from "../state/position";
import { Mark } from "../widgets/Mark";
import { Some } from "../widgets/controls";
import { Prose } from "../widgets/text";
import { Remedy } from "./Reasons";

export function Timelines(): VNode | null {
  const timelines = currentFunction.value?.timelines ?? [];
  if (timelines.length === 0) return null;
  return (
    <section class="timelines" aria-label="The way of each loop" tabIndex={0}>
      <Some items={timelines} limit={4} noun="loop" draw={(timeline) => <Way {...timeline} />} />
    </section>
  );
}

function Way({ line, summary, droppedAt, stages }: Timeline): VNode {
  const remedy = stages[droppedAt ?? -1]?.remedy;
  return (
    <div class="timeline">
      <div class="stages">
        <strong>{line === null ? "Loop" : `Loop at line ${line}`}</strong>
        {stages.map((stage, index) => (
          <Stage stage={stage} dropped={index === droppedAt} />
        ))}
      </div>
      <p>
        <Prose text={summary} />
      </p>
      {remedy && <Remedy text={remedy} />}
    </div>
  );
}

function Stage({ stage, dropped }: { stage: TimelineStage; dropped: boolean }): VNode {
  const { title, reached, pass, step, message } = stage;
  return (
    <button
      class="stage-mark"
      title={`${pass}: ${message}`}
      aria-current={step === stepIndex.value}
      disabled={step === null}
      onClick={() => goToStep(step ?? -1)}
    >
      <Mark kind={reached ? "passed" : dropped ? "failed" : "skipped"} /> {title}
    </button>
  );
}
