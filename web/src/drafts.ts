// Opened files and edits stay in this browser, under an id that the explorer's address names.

import { createStore, delMany, get, keys, set } from "idb-keyval";

const KEPT_DRAFTS = 40;
const RESCUE_KEY = "passlens.draft";
const store = createStore("passlens", "drafts");

interface Rescued {
  id: string;
  name: string;
  text: string;
}

/** Ids sort by age. */
export function newDraftId(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2, 5);
}

export async function readDraft(id: string): Promise<File | undefined> {
  const rescued = JSON.parse(sessionStorage.getItem(RESCUE_KEY) ?? "null") as Rescued | null;
  return rescued?.id === id ? new File([rescued.text], rescued.name) : get<File>(id, store);
}

/** Given its `text` too, the draft outlives even a reload that comes before it is written. */
export async function saveDraft(
  id: string,
  file: File | Promise<File>,
  { name, text }: Partial<Rescued> = {},
): Promise<void> {
  const listening = new AbortController();
  const rescue = () => sessionStorage.setItem(RESCUE_KEY, JSON.stringify({ id, name, text }));
  sessionStorage.removeItem(RESCUE_KEY);
  if (text !== undefined) addEventListener("pagehide", rescue, listening);
  await set(id, await file, store);
  listening.abort();
}

export async function forgetOldDrafts(): Promise<void> {
  await delMany((await keys(store)).slice(0, -KEPT_DRAFTS), store);
}
