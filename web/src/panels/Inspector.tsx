// All that is known about the selected instruction and name.

import type { VNode } from "preact";
import { QuotedLine } from "../code/Code";
import { ExplanationText } from "../code/Hover";
import { call } from "../core/client";
import type { LineView } from "../core/protocol";
import { currentFunction } from "../state/position";
import { remarksOn } from "../state/reasons";
import { useLoaded } from "../state/resource";
import {
  SIDES,
  clearSelection,
  selectedLines,
  selectedName,
  selectedPlace,
} from "../state/selection";
import { solver } from "../state/solver";
import { param } from "../state/view";
import { Mark } from "../widgets/Mark";
import { IconButton, Some } from "../widgets/controls";
import { Prose, Readable, count } from "../widgets/text";
import { Constant } from "./Constant";
import { Lineage } from "./Lineage";

const MAX_LISTED_MENTIONS = 200;

function useSelectedLine() {
  const [lines, place] = [selectedLines.value, selectedPlace.value];
  return useLoaded(async () => {
    const side =
      lines && [place?.side ?? "before", ...SIDES].find((side) => lines[side].length > 0);
    if (!side) return undefined;
    const { pair } = lines;
    const [line] = await call("lines", { pair, side, lines: lines[side].slice(0, 1) });
    const question = line?.isInstruction && {
      snapshot: pair[line.side],
      line: line.line,
      operand: null,
    };
    return { line, explanation: question ? await call("explain", question) : null };
  }, [lines]).value;
}

export function Inspector(): VNode {
  const [open, place, state] = [currentFunction.value, selectedPlace.value, solver.value];
  const { line, explanation } = useSelectedLine() ?? {};
  const defined =
    line?.instruction != null && state?.definedBy.get(line.instruction)?.[0]?.register;
  const register = param("name") ?? defined;
  return (
    <section class="panel inspector" aria-label="Selection" tabIndex={0}>
      <header>
        <h2>Selection</h2>
        <IconButton label="Clear the selection" onClick={clearSelection}>
          ✕
        </IconButton>
      </header>
      {line && <QuotedLine line={line} />}
      {place && !line && <p class="soft">The selected instruction is not there at this pass.</p>}
      {line && <Remarks line={line} />}
      {state && register && <Constant {...{ state, register }} />}
      <Mentions />
      {open && place && open.steps.length > 0 && line?.isInstruction !== false && (
        <Lineage {...{ open, place }} />
      )}
      {explanation && <ExplanationText explanation={explanation} />}
    </section>
  );
}

function Remarks({ line }: { line: LineView }): VNode {
  return (
    <>
      {remarksOn(line).map(({ outcome, message }) => (
        <div class="reason">
          <Mark kind={outcome} />
          <p>
            <Prose text={message} />
          </p>
        </div>
      ))}
    </>
  );
}

function Mentions(): VNode | null {
  const selected = selectedName.value;
  const { value } = useLoaded(async () => {
    if (!selected) return undefined;
    const { pair, side, mentions } = selected;
    const views = (lines: number[]) =>
      call("lines", { pair, side, lines: lines.slice(0, MAX_LISTED_MENTIONS) });
    return { definitions: await views(mentions.definitions), uses: await views(mentions.uses) };
  }, [selected]);
  if (!selected || !value) return null;
  const draw = (line: LineView) => <QuotedLine line={line} />;
  return (
    <div class="mentions">
      <h3>
        <code>
          <Readable text={selected.names[selected.side]} />
        </code>{" "}
        has {count(selected.mentions.definitions.length, "definition")}
      </h3>
      <Some items={value.definitions} limit={3} noun="definition" draw={draw} />
      <h3>and {count(selected.mentions.uses.length, "use")}</h3>
      <Some items={value.uses} limit={3} noun="use" draw={draw} />
    </div>
  );
}
