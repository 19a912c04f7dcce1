// The user's drafts, on the server's pages.

import { type VNode, render } from "preact";
import { DraftList, useDrafts } from "../drafts/DraftList";
import { OpenButton } from "../drafts/OpenButton";
import { watchOverDrafts } from "../drafts/drafts";
import { open } from "./open";

function HomeDrafts(): VNode | null {
  const drafts = useDrafts();
  if (!drafts?.length) return null;
  return (
    <section class="family">
      <header>
        <h2>Your drafts</h2>
        <p>This browser keeps them until you delete them.</p>
      </header>
      <DraftList drafts={drafts} />
    </section>
  );
}

export function showDrafts(): void {
  watchOverDrafts();
  render(<OpenButton onFile={open} />, document.getElementById("open")!);
  const list = document.getElementById("drafts");
  if (list) render(<HomeDrafts />, list);
}
