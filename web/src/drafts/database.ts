// The records of the drafts, in IndexedDB. One that is not written yet is read from memory, and is
// left in localStorage, which writes at once, if the page goes away first.

import { signal } from "@preact/signals";
import { createStore, promisifyRequest, setMany } from "idb-keyval";
import { browserStore } from "../storage";

export type Entry = [key: IDBValidKey, value: unknown];

const RESCUE_PREFIX = "passlens.unwritten.";
const store = createStore("passlens", "drafts");

/** By draft, so that one which is too large to store holds up no other. */
const unwritten = new Map<string, Entry[]>();
let writing = Promise.resolve();

/** Why the browser would not store a draft, by its id. */
export const refusals = signal<Record<string, string | undefined>>({});

/** Resolves once the entries are stored, or `refusals` has the cause. */
export function write(draft: string, entries: Entry[], delay = 0): Promise<void> {
  unwritten.set(draft, merged(unwritten.get(draft) ?? [], entries));
  const pause = delay && new Promise((resolve) => setTimeout(resolve, delay));
  return (writing = Promise.all([writing, pause]).then(() => flush(draft)));
}

async function flush(draft: string): Promise<void> {
  const entries = unwritten.get(draft);
  if (!entries) return;
  let refusal: string | undefined;
  try {
    await setMany(entries, store);
    const written = new Set(entries);
    const rest = unwritten.get(draft)?.filter((entry) => !written.has(entry)) ?? [];
    if (rest.length > 0) unwritten.set(draft, rest);
    else forgetUnwritten(draft);
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    refusal = isFull ? "its storage is full" : "its storage is blocked, or does not work";
  }
  if (refusals.peek()[draft] !== refusal) refusals.value = { ...refusals.peek(), [draft]: refusal };
}

function forgetUnwritten(draft: string): void {
  unwritten.delete(draft);
  browserStore.remove(RESCUE_PREFIX + draft);
}

/** Of two entries with one key, the later counts. */
function merged(earlier: Entry[], later: Entry[]): Entry[] {
  const all = [...earlier, ...later];
  return [...new Map(all.map((entry) => [JSON.stringify(entry[0]), entry])).values()];
}

/** What `ask` gives, or nothing where the browser has no storage. */
async function request<T>(ask: (records: IDBObjectStore) => Promise<T>): Promise<T | undefined> {
  try {
    return await store("readonly", ask);
  } catch {
    return undefined;
  }
}

/** The written ones come in the order of their keys, and the others after them. */
export async function read(range: IDBKeyRange): Promise<Entry[]> {
  const waiting = [...unwritten.values()].flat().filter(([key]) => range.includes(key));
  const stored = await request(async (records) => {
    const [keys, values] = await Promise.all([
      promisifyRequest(records.getAllKeys(range)),
      promisifyRequest<unknown[]>(records.getAll(range)),
    ]);
    return keys.map((key, index): Entry => [key, values[index]]);
  });
  return merged(stored ?? [], waiting);
}

/** Only of what is written. Unlike `read`, it loads no text. */
export function storedKeys(range: IDBKeyRange): Promise<IDBValidKey[] | undefined> {
  return request((records) => promisifyRequest(records.getAllKeys(range)));
}

export async function erase(draft: string, ranges: IDBKeyRange[]): Promise<void> {
  await writing;
  forgetUnwritten(draft);
  const isStored = await Promise.all(ranges.map(storedKeys));
  if (!isStored.some((keys) => keys?.length)) return;
  await store("readwrite", (records) => {
    ranges.forEach((range) => records.delete(range));
    return promisifyRequest(records.transaction);
  });
}

/** Returns the drafts that will be lost all the same. */
export function rescueUnwritten(): string[] {
  const rescue = (draft: string, entries: Entry[]) =>
    !entries.some(([, value]) => value instanceof Blob) &&
    browserStore.set(RESCUE_PREFIX + draft, JSON.stringify(entries));
  return [...unwritten].filter((each) => !rescue(...each)).map(([draft]) => draft);
}

export function writeRescued(): void {
  for (const key of browserStore.keys().filter((key) => key.startsWith(RESCUE_PREFIX))) {
    const entries = JSON.parse(browserStore.get(key) ?? "[]") as Entry[];
    void write(key.slice(RESCUE_PREFIX.length), entries);
  }
}
