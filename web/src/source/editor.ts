// CodeMirror, set up. It is loaded only when the Source tab is opened.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, search, searchKeymap } from "@codemirror/search";
import { EditorState, type Text, Transaction } from "@codemirror/state";
import {
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import type { Diagnostic, Location } from "../core/protocol";
import { NAME, syntax } from "./syntax";

export interface EditorOptions {
  text: string;
  readOnly: boolean;
  onEdit: (text: string) => void;
  /** The user moved the cursor to this line (from 1), perhaps onto a name. */
  onCursor: (line: number, name: string | undefined) => void;
}

/** The core counts characters, and CodeMirror UTF-16 units. */
function rangeOf(doc: Text, { line, column, length }: Location): { from: number; to: number } {
  const { from, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  const units = (characters: number) => [...text].slice(0, characters).join("").length;
  return { from: from + units(column - 1), to: from + units(column - 1 + length) };
}

function nameAt(text: string, offset: number): string | undefined {
  const names = [...text.matchAll(new RegExp(NAME, "g"))];
  const found = names.find(
    ({ index, 0: name }) => index <= offset && offset <= index + name.length,
  );
  return found && !/^-?\d/.test(found[0]) ? found[0] : undefined;
}

export class Editor {
  private readonly view: EditorView;
  private text: string;

  constructor({ text, readOnly, onEdit, onCursor }: EditorOptions) {
    const nonce = document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content;
    const listener = EditorView.updateListener.of(({ state, docChanged, transactions }) => {
      if (transactions.some((each) => each.annotation(Transaction.remote))) return;
      if (docChanged) return onEdit((this.text = state.doc.toString()));
      if (!transactions.some((each) => each.isUserEvent("select"))) return;
      const { head } = state.selection.main;
      const line = state.doc.lineAt(head);
      onCursor(line.number, nameAt(line.text, head - line.from));
    });
    this.text = text;
    this.view = new EditorView({
      doc: text,
      extensions: [
        [lintGutter(), lineNumbers(), highlightActiveLine(), highlightActiveLineGutter()],
        [highlightSpecialChars(), highlightSelectionMatches(), syntax, EditorView.lineWrapping],
        [
          history(),
          search({ top: true }),
          keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        ],
        placeholder("Paste MIR, LLVM IR, C, C++ or a dump log here, or drop a file on the page."),
        EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
        EditorView.cspNonce.of(nonce ?? ""),
        EditorState.readOnly.of(readOnly),
        listener,
      ],
    });
  }

  /** The editor outlives its tab, with its history of edits. */
  mountIn(parent: HTMLElement): void {
    parent.replaceChildren(this.view.dom);
    this.view.dispatch({
      effects: EditorView.scrollIntoView(this.view.state.selection.main, { y: "center" }),
    });
    if (this.text === "") this.view.focus();
  }

  /** Takes a text that was changed elsewhere. The user can undo that too. */
  setText(text: string): void {
    if (text === this.text) return;
    this.text = text;
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }

  setDiagnostics(diagnostics: Diagnostic[]): void {
    const { state } = this.view;
    const marks = diagnostics.flatMap(({ location, severity, message }) => {
      const level = severity === "note" ? ("info" as const) : severity;
      return location ? [{ ...rangeOf(state.doc, location), severity: level, message }] : [];
    });
    this.view.dispatch(setDiagnostics(state, marks));
  }

  goToLine(line: number): void {
    const { doc, selection } = this.view.state;
    if (doc.lineAt(selection.main.head).number === line) return;
    const { from } = rangeOf(doc, { line, column: 1, length: 0 });
    const effects = EditorView.scrollIntoView(from, { y: "center" });
    this.view.dispatch({ selection: { anchor: from }, effects });
  }

  destroy(): void {
    this.view.destroy();
  }
}
