// The Source tab: the editor, and beside it the diff that follows each keystroke.

import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Diagnostic, Overview } from "../core/protocol";
import { DiffView } from "../diff/DiffView";
import { host } from "../host";
import { Panels } from "../panels/Panels";
import { isNarrow } from "../state/comparison";
import { type Input, input } from "../state/input";
import { edit } from "../state/editing";
import { currentFunction } from "../state/position";
import { useLoaded } from "../state/resource";
import { main, overview } from "../state/traces";
import { numberParam, setView } from "../state/view";
import { Splitter } from "../widgets/Splitter";
import { Empty } from "../widgets/controls";
import { Names } from "./Names";
import type { Editor } from "./editor";

const nameUnderCursor = signal<string>();
let kept: { identity: symbol; editor: Editor } | undefined;

/** The diff follows the cursor from function to function. */
function onCursor(line: number, name: string | undefined): void {
  const inside = overview.value?.functions.findLast(
    ({ sourceLine }) => sourceLine !== null && sourceLine <= line,
  );
  const leaves = inside && inside.name !== currentFunction.value?.summary.name;
  nameUnderCursor.value = name;
  setView({ line: String(line), ...(leaves && { fn: inside.name, at: undefined }) }, "replace");
}

async function editorFor({ identity, text = "" }: Input): Promise<Editor> {
  const { Editor } = await import("./editor");
  if (kept?.identity !== identity) {
    kept?.editor.destroy();
    nameUnderCursor.value = undefined;
    const editor = new Editor({ text, readOnly: !host().hasSite, onEdit: edit, onCursor });
    kept = { identity, editor };
  }
  return kept.editor;
}

/** The faults of the text, and the CHECK lines in it that fail. */
function marksOf({ diagnostics, test }: Overview, name: string): Diagnostic[] {
  const reports = test?.runs.flatMap(({ checks }) => checks) ?? [];
  const own = reports.filter(({ checkFile }) => checkFile.endsWith(name));
  const failures = own.flatMap(({ directives }) => directives.filter(({ message }) => message));
  const warn = ({ message, location }: (typeof failures)[number]): Diagnostic => ({
    severity: "warning",
    message: message ?? "",
    location,
  });
  return [...diagnostics, ...own.flatMap((report) => report.diagnostics), ...failures.map(warn)];
}

export function SourceView(): VNode {
  const current = input.value;
  if (current?.text === undefined) {
    return <Empty>The text of this log is not kept: only its passes are.</Empty>;
  }
  return (
    <div class="source">
      <div class="source-text">
        <EditorPane current={current} text={current.text} />
        <Names name={nameUnderCursor.value} />
      </div>
      {!isNarrow.value && currentFunction.value && (
        <>
          <Splitter label="Width of the editor" resizes="start" />
          <div class="stage">
            <DiffView />
            <Panels />
          </div>
        </>
      )}
    </div>
  );
}

function EditorPane({ current, text }: { current: Input; text: string }): VNode {
  const parent = useRef<HTMLDivElement>(null);
  const { value, error } = useLoaded(
    () => editorFor(current).then((editor) => ({ editor, identity: current.identity })),
    [current.identity],
  );
  const editor = value?.identity === current.identity ? value.editor : undefined;
  const latest = main.latest.value;
  const line = numberParam("line");
  const summary = currentFunction.value?.summary;

  useLayoutEffect(() => editor?.mountIn(parent.current!), [editor]);
  useLayoutEffect(() => editor?.setText(text), [editor, text]);
  useLayoutEffect(() => {
    if (latest?.recipe.input.text === text)
      editor?.setDiagnostics(marksOf(latest.overview, current.name));
  }, [editor, latest]);
  useLayoutEffect(() => {
    const isTyping = parent.current?.contains(document.activeElement);
    const wanted = line ?? summary?.sourceLine;
    if (wanted && !isTyping) editor?.goToLine(wanted);
  }, [editor, line, summary?.name]);

  return error ? (
    <Empty>The editor cannot be loaded. {error}</Empty>
  ) : (
    <div ref={parent} class="editor" />
  );
}
