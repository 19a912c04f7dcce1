import { computed } from "@preact/signals";
import type { InstId, LineView, Outcome } from "../core/protocol";
import { stepDetail } from "./position";

/** What a reason, or a failed rule of its checklist, says about one instruction. */
export interface Remark {
  outcome: Outcome;
  message: string;
  remedy: string | null;
}

const remarks = computed(() => {
  const byInstruction = new Map<InstId, Remark[]>();
  const add = (about: InstId[], remark: Remark) => {
    for (const id of new Set(about)) {
      if (!byInstruction.get(id)?.push(remark)) byInstruction.set(id, [remark]);
    }
  };
  for (const reason of stepDetail.value?.reasons ?? []) {
    const failed = reason.checklist.filter(({ status }) => status === "failed");
    for (const { about, message, remedy } of failed) {
      add(about.slice(0, 1), { outcome: "declined", message, remedy });
    }
    add(reason.about, reason);
  }
  return byInstruction;
});

export function remarksOn({ instruction }: LineView): Remark[] {
  return (instruction !== null && remarks.value.get(instruction)) || [];
}

/** The reasons that give a loop its verdict, by the label of its header. */
export const verdicts = computed(() => {
  const reasons = stepDetail.value?.reasons ?? [];
  return new Map(
    reasons.flatMap(({ verdict, outcome, message }) =>
      verdict ? [[verdict.block, { label: verdict.label, outcome, message }] as const] : [],
    ),
  );
});
