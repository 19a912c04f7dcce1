// Keeps what the user opens and edits: as a draft and, if it is small, in the address.

import { batch, computed, effect } from "@preact/signals";
import { call } from "../core/client";
import { refusals, rescueUnwritten } from "../drafts/database";
import { type Draft, mayBeStored, reviseDraft, startDraft } from "../drafts/drafts";
import { siteUrl } from "../root";
import { IN_SHORT_LINK, type Whereabouts, locator, navigate } from "./address";
import { type Input, input, secondInput } from "./input";
import { type History, view } from "./view";

/** A draft up to this size also goes into the address, which then works in any browser. */
const MAX_EMBEDDED_CHARACTERS = 100_000;
const EMBED_DELAY_MS = 400;

export const explorerPage = (): string => siteUrl("explore");

/** The draft that this page adds its edits to, and the input that is its last revision. */
let editing: { draft: Draft; last: Input } | undefined;

/** The length of each draft that this page has edited, by its id. */
const editedSizes = new Map<string, number>();

export function keep({ name, text, log }: Input): Whereabouts {
  return { draft: startDraft(text ?? log!, { name }).draft.id };
}

export function edit(text: string): void {
  const old = input.peek();
  if (!old) return;
  const edited = { ...old, text, log: old.log && new Blob([text]), edited: true, served: false };
  batch(() => {
    input.value = edited;
    if (editing?.last === old) addRevision(editing.draft, old, edited);
    else startEditing(edited, "push");
  });
}

function noteEdit(draft: Draft, last: Input): void {
  editing = { draft, last };
  editedSizes.set(draft.id, draft.size);
}

function startEditing(edited: Input, history: History): void {
  const { name, text = "", test } = edited;
  const { draft: id, rev, second } = locator.peek();
  const continues = id ? { id, revision: Number(rev ?? 0) } : undefined;
  const { draft } = startDraft(text, { name, test, continues });
  noteEdit(draft, edited);
  // The address stops being the short link's.
  const linked = second?.draft === IN_SHORT_LINK && secondInput.peek();
  const place = { page: explorerPage(), test, draft: draft.id };
  navigate({ ...place, second: linked ? keep(linked) : second }, view.peek().fields, history);
}

function addRevision(last: Draft, old: Input, edited: Input): void {
  const { draft, written } = reviseDraft(last, old.text ?? "", edited.text ?? "");
  noteEdit(draft, edited);
  locator.value = { ...locator.peek(), rev: String(draft.revision), embedded: undefined };
  void written.then(async () => {
    // The user may have deleted the draft, and typed on.
    const isDeleted = !refusals.peek()[draft.id] && !(await mayBeStored(draft.id));
    if (isDeleted && input.peek() === edited) startEditing(edited, "replace");
  });
}

/** Why the browser does not keep a file that is open, if it does not. */
export const storageProblem = computed(() => {
  const { draft = "", second } = locator.value;
  return refusals.value[draft] ?? refusals.value[second?.draft ?? ""];
});

/** Gives `where` with its text in it, if that belongs there. */
async function withText<T extends Whereabouts>(
  where: T,
  file?: Input,
  inputs?: string,
): Promise<T> {
  const { name = "", text } = file ?? {};
  const isOwn = where.draft !== undefined && where.draft !== IN_SHORT_LINK;
  const fits = text !== undefined && text.length + (inputs?.length ?? 0) <= MAX_EMBEDDED_CHARACTERS;
  if (!isOwn || !fits || where.embedded) return where;
  return {
    ...where,
    embedded: await call("encode_link", { name, text: text.toWellFormed(), inputs }),
  };
}

async function embedTexts(): Promise<void> {
  const place = locator.peek();
  const [first, second] = await Promise.all([
    withText(place, input.peek(), JSON.stringify(input.peek()?.inputs)),
    place.second && withText(place.second, secondInput.peek()),
  ]);
  const hasGrown = first !== place || second !== place.second;
  if (hasGrown && locator.peek() === place) locator.value = { ...first, second };
}

export function keepEditsSafe(): void {
  effect(() => {
    if (!locator.value.page) return;
    const delay = storageProblem.value ? 0 : EMBED_DELAY_MS;
    const pause = setTimeout(() => void embedTexts().catch(() => undefined), delay);
    return () => clearTimeout(pause);
  });
  addEventListener("beforeunload", (event) => {
    if (rescueUnwritten().some(isOnlyInMemory)) event.preventDefault();
  });
}

/** Of a draft that could not be stored: whether it has edits that no address holds. */
function isOnlyInMemory(id: string): boolean {
  const size = editedSizes.get(id);
  if (size === undefined) return false;
  const { draft, embedded } = locator.peek();
  if (id !== draft) return size > MAX_EMBEDDED_CHARACTERS;
  return !embedded || !location.hash.includes(embedded);
}
