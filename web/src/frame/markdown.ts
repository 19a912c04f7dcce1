// The diff on show with its reasons, as Markdown for a review.

import { isChange } from "../code/lines";
import { call } from "../core/client";
import type { LineView, Reason } from "../core/protocol";
import { itemsOf } from "../diff/listing";
import type { Comparison } from "../state/comparison";
import { count } from "../widgets/text";

/** With these, a diff and a link fit the 65,536 characters of a comment on GitHub. */
const MOST_ROWS = 300;
const MOST_REASONS = 12;

/** More backticks than any run in `text`, so that it cannot close them. */
function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

function code(text: string): string {
  const [fence, line] = [fenceFor(text, 1), text.replace(/\s+/g, " ")];
  return fence.length > 1 ? `${fence} ${line} ${fence}` : fence + line + fence;
}

/** A sentence of the core's keeps its code, and nothing else in it is markup. */
function prose(text: string): string {
  const plain = (part: string) => part.replace(/[\\`*_[\]<>&#@!|~$]/g, "\\$&").replace(/\s+/g, " ");
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? code(part) : plain(part)))
    .join("");
}

function diffLine({ change, side, spans }: LineView): string {
  const sign = isChange(change) ? { before: "-", after: "+" }[side] : " ";
  return sign + spans.map(({ text }) => text).join("");
}

async function diffText(shown: Comparison): Promise<string> {
  const pair = { ...shown.pair, options: { ...shown.pair.options, unified: true } };
  const items = itemsOf(await call("outline", { pair }), new Set());
  const lines = items.slice(0, MOST_ROWS).map(async (item) => {
    if (typeof item !== "number") return `@@ ${count(item.end - item.start, "unchanged line")} @@`;
    const [row] = await call("rows", { pair, start: item, end: item + 1 });
    return diffLine((row?.after ?? row?.before)!);
  });
  const rest = items.length > MOST_ROWS ? ["@@ the rest is in the link @@"] : [];
  return [...(await Promise.all(lines)), ...rest].join("\n");
}

function reasonItem({ outcome, message, remedy, rule }: Reason): string {
  const cure = remedy ? ` To change this: ${prose(remedy)}` : "";
  return `- **${outcome}** ${prose(message)}${cure} (${code(rule)})`;
}

export async function asMarkdown(
  shown: Comparison,
  name: string,
  reasons: Reason[],
  link: string,
): Promise<string> {
  const diff = await diffText(shown);
  const fence = fenceFor(diff, 3);
  const items = reasons.slice(0, MOST_REASONS).map(reasonItem);
  if (reasons.length > MOST_REASONS)
    items.push(`- ${count(reasons.length - MOST_REASONS, "more reason")}`);
  const parts = [
    `${code(name)}: ${prose(shown.before.title)} → ${prose(shown.after.title)}`,
    `${fence}diff\n${diff}\n${fence}`,
    items.join("\n"),
    `[Open in passlens](<${link}>)`,
  ];
  return parts.filter(Boolean).join("\n\n") + "\n";
}
