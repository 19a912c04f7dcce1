// Opened files and edits stay in this browser until the user deletes them.
//
// A draft is a first text and the edits that followed it, so each of its revisions stays one text
// for good. Only the page that started a draft adds to it; any other starts a draft that continues
// it. The records are a stored format:
//
//   ID              the first text, or a File that was not read as text
//   [ID, N]         the Splice that makes revision N, from 1
//   ["about", ID]   the Draft; the first passlens wrote none

import { KEEP_EDIT_AFTER_MS, tabStore } from "../storage";
import {
  type Entry,
  erase,
  read,
  rescueUnwritten,
  storedKeys,
  write,
  writeRescued,
} from "./database";
import { type Splice, applySplice, spliceBetween } from "./splice";

export interface Revision {
  id: string;
  revision: number;
}

/** A draft, at its last revision. */
export interface Draft extends Revision {
  name: string;
  size: number;
  /** When it was last changed, in milliseconds. */
  time: number;
  /** The path of the test that it was edited from. */
  test?: string;
  continues?: Revision;
}

const ABOUT = "about";
const RANDOM_DIGITS = 3;

// An array sorts after every number and string.
const allFirstTexts = (): IDBKeyRange => IDBKeyRange.upperBound([], true);
const allAbouts = (): IDBKeyRange => IDBKeyRange.bound([ABOUT], [ABOUT, []]);

function rangesOf(id: string): IDBKeyRange[] {
  const splices = IDBKeyRange.bound([id, 0], [id, Infinity]);
  return [IDBKeyRange.only(id), IDBKeyRange.only([ABOUT, id]), splices];
}

async function entriesOf(id: string): Promise<Entry[]> {
  return (await Promise.all(rangesOf(id).map(read))).flat();
}

/** The time in base 36, and some random digits. */
function newId(): string {
  const random = Math.floor(Math.random() * 36 ** RANDOM_DIGITS).toString(36);
  return Date.now().toString(36) + random.padStart(RANDOM_DIGITS, "0");
}

/** Call it on every page, before any draft is read. */
export function watchOverDrafts(): void {
  addEventListener("pagehide", rescueUnwritten);
  writeRescued();
  // This is where the first passlens left an edit that a reload overtook.
  const overtaken = tabStore.get("passlens.draft");
  if (!overtaken) return;
  const { id, name, text } = JSON.parse(overtaken) as { id: string; name: string; text: string };
  void store({ id, revision: 0, name, size: text.length, time: Date.now() }, [id, text]);
  tabStore.remove("passlens.draft");
}

function store(draft: Draft, entry: Entry): Promise<void> {
  const delay = draft.revision > 0 ? KEEP_EDIT_AFTER_MS : 0;
  return write(draft.id, [entry, [[ABOUT, draft.id], draft]], delay);
}

/** The draft can be read at once. `written` resolves when the browser has taken or refused it. */
export function startDraft(
  content: string | Blob,
  about: Pick<Draft, "name" | "test" | "continues">,
): { draft: Draft; written: Promise<void> } {
  const isText = typeof content === "string";
  const size = isText ? content.length : content.size;
  const draft = { ...about, id: newId(), revision: 0, size, time: Date.now() };
  return { draft, written: store(draft, [draft.id, content]) };
}

/** `old` is the text of the draft's last revision. */
export function reviseDraft(
  last: Draft,
  old: string,
  text: string,
): { draft: Draft; written: Promise<void> } {
  const draft = { ...last, revision: last.revision + 1, size: text.length, time: Date.now() };
  return { draft, written: store(draft, [[draft.id, draft.revision], spliceBetween(old, text)]) };
}

/** False only if the browser's storage works, and lacks the draft. */
export async function mayBeStored(id: string): Promise<boolean> {
  return (await storedKeys(IDBKeyRange.only(id)))?.length !== 0;
}

export async function readDraft({
  id,
  revision,
}: Revision): Promise<File | { name: string; text: string } | undefined> {
  const [first, about, splices = []] = await Promise.all(rangesOf(id).map(read));
  const content = first?.[0]?.[1] as File | string | undefined;
  if (content === undefined || revision > splices.length) return undefined;
  if (typeof content !== "string") return content;
  const edits = splices.slice(0, revision).map(([, splice]) => splice as Splice);
  return { name: (about![0]![1] as Draft).name, text: edits.reduce(applySplice, content) };
}

async function allDrafts(): Promise<Draft[]> {
  const ids = ((await storedKeys(allFirstTexts())) ?? []) as string[];
  const described = (await read(allAbouts())).map(([, draft]) => draft as Draft);
  const known = new Set(described.map(({ id }) => id));
  const files = ids.filter((id) => !known.has(id)).map((id) => read(IDBKeyRange.only(id)));
  const undescribed = (await Promise.all(files)).flat().map(([key, file]): Draft => {
    const [id, { name, size }] = [key as string, file as File];
    return { id, revision: 0, name, size, time: parseInt(id.slice(0, -RANDOM_DIGITS), 36) };
  });
  return [...described, ...undescribed];
}

const nameOf = ({ id, revision }: Revision): string => `${id} ${revision}`;

/** Those that no other continues. */
function latestOf(drafts: Draft[]): Draft[] {
  const continued = new Set(drafts.map(({ continues }) => continues && nameOf(continues)));
  return drafts.filter((draft) => !continued.has(nameOf(draft)));
}

/** The newest first. */
export async function listDrafts(): Promise<Draft[]> {
  return latestOf(await allDrafts()).sort((a, b) => b.time - a.time);
}

/** Also deletes the earlier drafts that it stood for in the list. Gives a way to undo it all. */
export async function deleteDraft(id: string): Promise<() => Promise<unknown>> {
  let drafts = await allDrafts();
  const listed = new Set(latestOf(drafts));
  const deleted = new Map<string, Entry[]>();
  let next: string | undefined = id;
  while (next) {
    deleted.set(next, await entriesOf(next));
    await erase(next, rangesOf(next));
    drafts = drafts.filter((draft) => !deleted.has(draft.id));
    next = latestOf(drafts).find((draft) => !listed.has(draft))?.id;
  }
  return () => Promise.all([...deleted].map((each) => write(...each)));
}
