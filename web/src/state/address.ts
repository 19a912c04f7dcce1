// The address bar. Its query names the input (`test=PATH`, `draft=ID`); its fragment holds the
// view and, for a text that no server knows, the text itself (`v=1&src=…`).

import { batch, effect, signal } from "@preact/signals";
import { type History, type View, decodeView, encodeView, view } from "./view";

/** Browsers refuse more than about a hundred changes of address in ten seconds. */
const WRITE_INTERVAL_MS = 120;

export interface Locator {
  /** The address up to the query. A short link's names its input. */
  page: string;
  test?: string;
  draft?: string;
  /** The fragment of a self-contained link. */
  embedded?: string;
}

export const locator = signal<Locator>({ page: "" });

export function readAddress(): { place: Locator; fields: View } {
  const query = decodeView(location.search);
  const both: Record<string, string | undefined> = {
    // A search hit names a line, and means the source.
    ...(query.line && { tab: "source" }),
    ...query,
    ...decodeView(location.hash.slice(1)),
  };
  const { test, draft, v, src, ...fields } = both;
  const embedded = (v ?? src) && encodeView({ v, src } as View);
  return { place: { page: location.pathname, test, draft, embedded }, fields };
}

export function sameInput(a: Locator, b: Locator): boolean {
  const sameDraft = a.draft === b.draft && (a.draft !== undefined || a.embedded === b.embedded);
  return a.page === b.page && a.test === b.test && sameDraft;
}

export function navigate(place: Locator, fields: View, history: History): void {
  batch(() => {
    locator.value = place;
    view.value = { fields, history };
  });
}

function addressOf({ page, test, draft, embedded }: Locator, fields: View): string {
  const query = encodeView({ test, draft } as View).replaceAll("%2F", "/");
  const fragment = [encodeView(fields), embedded].filter(Boolean).join("&");
  return page + (query && `?${query}`) + (fragment && `#${fragment}`);
}

/** Writes the first change at once, and of a burst only the last. */
export function keepAddressCurrent(): void {
  let pause: number | undefined;
  let owed: History | undefined;
  let written = view.peek();
  let draft: string | undefined;

  function write(): void {
    const address = addressOf(locator.peek(), view.peek().fields);
    const isNew = address !== location.pathname + location.search + location.hash;
    clearTimeout(pause);
    pause = undefined;
    draft = locator.peek().draft;
    if (owed && isNew) {
      history[owed === "push" ? "pushState" : "replaceState"](null, "", address);
      pause = setTimeout(write, WRITE_INTERVAL_MS);
    }
    owed = undefined;
  }

  effect(() => {
    const pushes = view.value !== written && view.value.history === "push";
    written = view.value;
    if (!locator.value.page) return;
    owed = pushes ? "push" : (owed ?? "replace");
    // A reload must find a new draft, however soon it comes.
    if (pause === undefined || draft !== locator.value.draft) write();
  });
  addEventListener("popstate", () => (owed = undefined), { capture: true });
}
