// Opened files and edits stay in this browser, under an id that the explorer's address names.

import { createStore, delMany, get, keys, set } from "idb-keyval";

const KEPT_DRAFTS = 40;
const store = createStore("passlens", "drafts");

/** Ids sort by age. */
export function newDraftId(): string {
  return Date.now().toString(36) + Math.random().toString(36).slice(2, 5);
}

export function readDraft(id: string): Promise<File | undefined> {
  return get<File>(id, store);
}

export function saveDraft(id: string, file: File): Promise<void> {
  return set(id, file, store);
}

export async function forgetOldDrafts(): Promise<void> {
  await delMany((await keys(store)).slice(0, -KEPT_DRAFTS), store);
}
