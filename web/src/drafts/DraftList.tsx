import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { siteUrl } from "../root";
import { messageOf } from "../state/resource";
import { Some } from "../widgets/controls";
import { refusals } from "./database";
import { type Draft, deleteDraft, listDrafts } from "./drafts";

/** Goes to an address of the explorer's without loading the page anew. */
export type Visit = (address: string) => void;

/** Nothing until they are read. Back may bring a page out of the browser's cache, hours old. */
export function useDrafts(): Draft[] | undefined {
  const [drafts, setDrafts] = useState<Draft[]>();
  useEffect(() => {
    const load = () => void listDrafts().then(setDrafts);
    load();
    addEventListener("pageshow", load);
    return () => removeEventListener("pageshow", load);
  }, []);
  return drafts;
}

export function DraftList({ drafts, visit }: { drafts: Draft[]; visit?: Visit }): VNode {
  return (
    <div class="drafts">
      <Some
        items={drafts}
        limit={10}
        noun="draft"
        draw={(draft) => <Row key={draft.id} {...{ draft, visit }} />}
      />
    </div>
  );
}

function addressOf({ id, revision, test }: Draft): string {
  const query = { ...(test && { test }), draft: id, ...(revision > 0 && { rev: `${revision}` }) };
  return siteUrl(`explore?${new URLSearchParams(query).toString()}`);
}

function particularsOf({ id, size, time }: Draft): string {
  const when = new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  const room = size < 1e6 ? `${Math.ceil(size / 1e3)} KB` : `${(size / 1e6).toFixed(1)} MB`;
  return [when, room, refusals.value[id] && "not stored"].filter(Boolean).join(" · ");
}

function Row({ draft, visit }: { draft: Draft; visit?: Visit }): VNode {
  const [deletion, setDeletion] = useState<{ undo: () => Promise<unknown> }>();
  const [problem, setProblem] = useState<string>();
  const [title, address] = [draft.test ?? draft.name, addressOf(draft)];

  async function deleteOrUndo(): Promise<void> {
    await deletion?.undo();
    setDeletion(deletion ? undefined : { undo: await deleteDraft(draft.id) });
  }

  function open(event: MouseEvent): void {
    if (!visit || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(address);
  }

  return (
    <div class="draft">
      {deletion ? (
        <s>{title}</s>
      ) : (
        <a href={address} onClick={open}>
          {title}
        </a>
      )}
      <span class="soft">{problem ?? (deletion ? "deleted" : particularsOf(draft))}</span>
      <button
        class="button quiet"
        aria-label={`${deletion ? "Undo deleting" : "Delete"} ${title}`}
        onClick={() => void deleteOrUndo().catch((error) => setProblem(messageOf(error)))}
      >
        {deletion ? "Undo" : "Delete"}
      </button>
    </div>
  );
}
