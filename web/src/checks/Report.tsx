// One run of FileCheck: its directives beside the text that they were matched with.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { wrappedHeight } from "../code/font";
import type { CheckReport, DirectiveReport, InputRange } from "../core/protocol";
import { currentFunction } from "../state/position";
import { useShortcuts } from "../state/shortcuts";
import { setView } from "../state/view";
import { Mark } from "../widgets/Mark";
import { VirtualList } from "../widgets/VirtualList";
import { Prose, classes } from "../widgets/text";
import { markOfDirective } from "./status";

const GUTTER_WIDTH = 70;

interface Props {
  report: CheckReport;
  /** The index of the selected directive, or -1. */
  chosen: number;
  onChoose: (directive: number) => void;
}

/** For each line of the input that a directive matched, the first such directive. */
function ownersOfLines({ directives }: CheckReport): Map<number, number> {
  const owners = new Map<number, number>();
  for (const [index, { matches }] of directives.entries()) {
    for (const { start } of matches) if (!owners.has(start.line)) owners.set(start.line, index);
  }
  return owners;
}

/** The CHECK-LABEL that opens a function's directives, or else the first directive. */
function labelOf(directives: DirectiveReport[], name = ""): number {
  const names = ({ kind, pattern }: DirectiveReport) =>
    kind === "label" && pattern.split(/[^\w.$]+/).includes(name);
  return Math.max(0, directives.findIndex(names));
}

export function Report({ report, chosen, onChoose }: Props): VNode {
  const { directives } = report;
  const lines = useMemo(() => report.input.replace(/\n$/, "").split("\n"), [report]);
  const owners = useMemo(() => ownersOfLines(report), [report]);
  const directive = directives[chosen];
  const shown = directive ? chosen : labelOf(directives, currentFunction.value?.summary.name);
  const focus = directives[shown];
  const place = focus && (focus.matches[0] ?? focus.nearestMiss ?? focus.searched);
  const reveal = useMemo(
    () => ({ directive: { index: shown }, line: { index: (place?.start.line ?? 0) - 1 } }),
    [shown, place?.start.line],
  );

  const step = (direction: number) =>
    directives[chosen + direction] && onChoose(chosen + direction);
  useShortcuts({ n: () => step(1), p: () => step(-1) });

  function drawDirective(each: DirectiveReport, index: number): VNode {
    return (
      <button
        key={index}
        class={classes("line directive", index === chosen && "selected")}
        aria-current={index === chosen}
        onClick={() => onChoose(index)}
      >
        <span class="number" data-number={each.location?.line} />
        <span class="sign">
          <Mark kind={markOfDirective(each)} />
        </span>
        <code class="text">
          <span class="t-keyword">{each.name}:</span> {each.pattern}
        </code>
      </button>
    );
  }

  function drawLine(text: string, index: number): VNode {
    const number = index + 1;
    const owner = owners.get(number) ?? -1;
    const match = directive?.matches.find((range) => covers(range, number));
    const miss =
      directive?.nearestMiss && covers(directive.nearestMiss, number) && directive.nearestMiss;
    const marks = classes(
      directive?.searched && covers(directive.searched, number) && "searched",
      match && (directive?.status === "passed" ? "selected" : "removed"),
      miss && "near-miss",
      owner < 0 && "unchecked",
    );
    return (
      <div key={index} class={`line ${marks}`} onClick={() => owner >= 0 && onChoose(owner)}>
        <span class="number" data-number={number} />
        <span class="sign">
          {directives[owner] && <Mark kind={markOfDirective(directives[owner])} />}
        </span>
        <code class="text">
          <Marked {...{ text, number }} range={match ?? (miss || undefined)} />
          {miss && <span class="note miss">nearest miss</span>}
        </code>
      </div>
    );
  }

  return (
    <>
      {report.diagnostics.map(({ message, location }) => (
        <p class="message error">
          {location && `Line ${location.line}: `}
          {message}
        </p>
      ))}
      <div class="diff-titles">
        <span>CHECK lines</span>
        <span>output</span>
      </div>
      <div class="check-panes">
        <VirtualList
          class="listing directives"
          label="CHECK lines"
          items={directives}
          estimate={({ name, pattern }, width) =>
            wrappedHeight(name.length + pattern.length, width - GUTTER_WIDTH)
          }
          draw={drawDirective}
          reveal={reveal.directive}
        />
        <VirtualList
          class="listing output"
          label="Output"
          items={lines}
          estimate={(text, width) => wrappedHeight(text.length, width - GUTTER_WIDTH)}
          draw={drawLine}
          reveal={reveal.line}
        />
      </div>
      {directive && <Finding directive={directive} />}
    </>
  );
}

function lastLine({ start, end }: InputRange): number {
  return end.column === 1 && end.line > start.line ? end.line - 1 : end.line;
}

function covers(range: InputRange, line: number): boolean {
  return range.start.line <= line && line <= lastLine(range);
}

function Marked(props: { text: string; number: number; range?: InputRange }): VNode {
  const { text, number, range } = props;
  if (!range) return <>{text}</>;
  const characters = [...text];
  const start = range.start.line === number ? range.start.column - 1 : 0;
  const end = range.end.line === number ? range.end.column - 1 : characters.length;
  return (
    <>
      {characters.slice(0, start).join("")}
      <mark>{characters.slice(start, end).join("")}</mark>
      {characters.slice(end).join("")}
    </>
  );
}

function outcomeOf({ status, message, matches }: DirectiveReport): string {
  if (message) return message;
  if (status === "skipped") return "An earlier failure kept FileCheck from reaching this line.";
  if (matches.length === 0) return "The pattern does not occur, as required.";
  return `Matched output line ${matches.map(({ start }) => start.line).join(", ")}.`;
}

/** What became of the selected directive, in words. */
function Finding({ directive }: { directive: DirectiveReport }): VNode {
  const { location, searched, nearestMiss, uses, captures } = directive;
  const variables = [
    ...uses.map((variable) => ({ ...variable, verb: "Uses" })),
    ...captures.map((variable) => ({ ...variable, verb: "Sets" })),
  ];
  return (
    <section class="finding" aria-label="The selected check" aria-live="polite" tabIndex={0}>
      <p>
        <Mark kind={markOfDirective(directive)} /> <Prose text={outcomeOf(directive)} />{" "}
        {location && (
          <button
            class="link"
            onClick={() => setView({ tab: "source", line: String(location.line) })}
          >
            Edit line {location.line}
          </button>
        )}
      </p>
      {searched && (
        <p>
          Searched output lines {searched.start.line} to {lastLine(searched)}.
          {nearestMiss && ` The nearest miss is on line ${nearestMiss.start.line}.`}
        </p>
      )}
      {variables.map(({ verb, name, value }) => (
        <p>
          {verb} <code>{name}</code>
          {value === null ? ", which is not defined" : [" = ", <code>{value}</code>]}
        </p>
      ))}
    </section>
  );
}
