// Notes that need no action share one line, until they are opened or dismissed.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { input } from "../state/input";
import { IconButton } from "../widgets/controls";

const MOST_IN_A_LINE = 3;
const MOST_OPEN = 100;

export interface Note {
  /** A dismissed note stays away for as long as this and the file are the same. */
  text: string;
  view: VNode;
}

export function Notices({ notes }: { notes: Note[] }): VNode | null {
  const [isOpen, setOpen] = useState(false);
  const [dismissed, setDismissed] = useState<{ file?: symbol; texts: string[] }>({ texts: [] });
  const file = input.value?.identity;
  const gone = dismissed.file === file ? dismissed.texts : [];
  const left = notes.filter(({ text }) => !gone.includes(text));
  if (left.length === 0) return null;
  const shown = left.slice(0, isOpen ? MOST_OPEN : MOST_IN_A_LINE);
  return (
    <div class={isOpen ? "notices" : "notices one-line"}>
      <div>{shown.map(({ view }) => view)}</div>
      {left.length > shown.length && <span class="soft">+{left.length - shown.length}</span>}
      <IconButton
        label={isOpen ? "Put the notices on one line" : "Show the notices whole"}
        onClick={() => setOpen(!isOpen)}
      >
        {isOpen ? "▴" : "▾"}
      </IconButton>
      <IconButton
        label="Dismiss the notices"
        onClick={() => setDismissed({ file, texts: [...gone, ...left.map(({ text }) => text)] })}
      >
        ✕
      </IconButton>
    </div>
  );
}
