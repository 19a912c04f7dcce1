// The Loops tab: each loop of the file with its verdict, its cause and its fixes, beside its code.

import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { LoopRow, LoopSurvey } from "../routes";
import { commentStates } from "../source/c";
import { isNarrow } from "../state/comparison";
import { input } from "../state/input";
import { param, toggleParam } from "../state/view";
import { Splitter } from "../widgets/Splitter";
import { Empty, Toggle } from "../widgets/controls";
import { Prose, classes, count } from "../widgets/text";
import { LoopCard, type Source } from "./LoopCard";
import { isCurrent, keepSurveyCurrent, selected, surveyed, undo, undoable } from "./state";

export function LoopsControls(): VNode {
  return (
    <Toggle checked={Boolean(param("missed"))} onChange={() => toggleParam("missed")}>
      Missed only
    </Toggle>
  );
}

export function LoopsView(): VNode {
  useEffect(keepSurveyCurrent, []);
  const { product, survey, error, isTryingFixes } = surveyed.value ?? {};
  const isOfThisFile = product?.recipe.input.identity === input.value?.identity;
  const work = isCurrent.value ? isTryingFixes && "Trying fixes…" : "Compiling…";
  const cutShort = survey?.notices.find(({ id }) => id === "fixes-cut-short")?.message;
  const missed = survey?.loops.filter((row) => row.missed).length;
  return (
    <>
      <div class="strip loops-status">
        <span class="loop-grows" role="status">
          {survey && isOfThisFile && `${count(survey.loops.length, "loop")}, ${missed} missed. `}
          <Prose text={work || ((survey && error) ?? cutShort ?? "")} />
        </span>
        {undoable.value && (
          <>
            <span>
              Applied: <Prose text={undoable.value.title} />
            </span>
            <button class="button" onClick={undo}>
              Undo
            </button>
          </>
        )}
      </div>
      {survey && isOfThisFile ? (
        <Loops survey={survey} text={product?.recipe.input.text ?? ""} />
      ) : (
        <Empty>{error && isOfThisFile && <Prose text={error} />}</Empty>
      )}
    </>
  );
}

function Loops({ survey, text }: { survey: LoopSurvey; text: string }): VNode {
  const source = useMemo((): Source => {
    const lines = text.split(/\r\n?|\n/);
    return { file: survey.file, lines, inComment: commentStates(lines) };
  }, [survey.file, text]);
  const rows = survey.loops.filter(({ missed }) => missed || !param("missed"));
  if (rows.length === 0)
    return <Empty>No loop {survey.loops.length ? "was missed" : "is compiled"}.</Empty>;
  return (
    <div class={classes("loops-view", !isCurrent.value && "outdated")}>
      <ul class="loop-cards" aria-label="Loops">
        {rows.map((row) => (
          <LoopCard row={row} source={source} isSelected={row === selected.value} />
        ))}
      </ul>
      {!isNarrow.value && <Splitter label="Width of the loops" resizes="start" />}
      <MachineCode row={selected.value} />
    </div>
  );
}

function MachineCode({ row }: { row?: LoopRow }): VNode {
  if (!row?.assembly.length)
    return <Empty>{row ? "No loop is left of it." : "This function has no loop."}</Empty>;
  return (
    <section class="loop-code" aria-label="The loop's machine code" tabIndex={0}>
      <p class="soft">
        The loop on line {row.line}: {count(row.assembly.length, "instruction")}
      </p>
      <pre>
        {row.assembly.map((line) => {
          const [mnemonic = "", ...operands] = line.split(" ");
          return (
            <div>
              <span class="t-opcode">{mnemonic.padEnd(11)}</span> {operands.join(" ")}
            </div>
          );
        })}
      </pre>
    </section>
  );
}
