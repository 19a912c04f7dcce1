// The address bar. Its query names the files (`test=PATH`, `draft=ID&rev=N`, `second=ID`); its
// fragment holds the view and, for texts that no server knows, the texts themselves (`v=1&src=…`,
// `inputs=…`, `src2=…`). One address is always one text: where it holds the text, that is the one.

import { batch, effect, signal } from "@preact/signals";
import { KEEP_EDIT_AFTER_MS, tabStore } from "../storage";
import { type History, type View, decodeView, encodeView, view } from "./view";

/** Browsers refuse more than about a hundred changes of address in ten seconds. */
const WRITE_INTERVAL_MS = 120;
const LINK_START = "v=1&src=";

/** Stands for the id of a draft where the second file is the short link's. */
export const IN_SHORT_LINK = "link";

/** Where a text of the user's is. */
export interface Whereabouts {
  draft?: string;
  /** The draft's revision, unless that is its first. */
  rev?: string;
  /** The fragment of a self-contained link. */
  embedded?: string;
}

export interface Locator extends Whereabouts {
  /** The address up to the query. A short link's names its input. */
  page: string;
  test?: string;
  /** The file to compare with. */
  second?: Whereabouts;
}

export const locator = signal<Locator>({ page: "" });

/** From Back or Forward until `navigate`, the locator is that of another entry of the history. */
let isBehind = false;

export function readAddress(): { place: Locator; fields: View } {
  const query = decodeView(location.search);
  const both: Record<string, string | undefined> = {
    // A search hit names a line, and means the source.
    ...(query.line && { tab: "source" }),
    ...query,
    ...decodeView(location.hash.slice(1)),
  };
  const { test, draft, rev, v, src, inputs, second: secondDraft, src2, ...fields } = both;
  const embedded = (v ?? src) && encodeView({ v, src, inputs } as View);
  const second = (secondDraft ?? src2) && {
    draft: secondDraft,
    embedded: src2 && LINK_START + src2,
  };
  const place = { page: location.pathname, test, draft, rev, embedded };
  return { place: atLastRevision({ ...place, second: second || undefined }), fields };
}

/** Whether `wanted` names the text that is open at `open`. */
export function sameText(wanted: Whereabouts, open: Whereabouts): boolean {
  const onlyNamesDraft = wanted.draft !== undefined && wanted.embedded === undefined;
  const sameRevision = wanted.draft === open.draft && wanted.rev === open.rev;
  return sameRevision && (onlyNamesDraft || wanted.embedded === open.embedded);
}

export function navigate(place: Locator, fields: View, history: History): void {
  isBehind = false;
  batch(() => {
    locator.value = place;
    view.value = { fields, history };
  });
}

/** Each of `embedded` and `second` is the fragment of a link to one text. */
export function fragmentOf(fields: View, embedded?: string, second?: string): string {
  return [encodeView(fields), embedded, second?.replace(LINK_START, "src2=")]
    .filter(Boolean)
    .join("&");
}

function addressOf({ page, test, draft, rev, embedded, second }: Locator, fields: View): string {
  const files = { test, draft, rev, second: second?.draft };
  const query = encodeView(files as View).replaceAll("%2F", "/");
  const fragment = fragmentOf(fields, embedded, second?.embedded);
  return page + (query && `?${query}`) + (fragment && `#${fragment}`);
}

/**
 * The address lags behind quick typing, and Back or a reload may come first. So each entry of the
 * history has a name as its state, under which the tab notes the entry's last revision at once.
 */
function revisionKey(draft: string, entry = String(history.state)): string {
  return `passlens.revision.${entry}.${draft}`;
}

/** Chromium forgets the state of a new entry that is reloaded at once, so this names it too. */
const CURRENT_ENTRY = "current";

function isJustReloaded(): boolean {
  const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return load?.type === "reload" && !locator.peek().page;
}

function atLastRevision(place: Locator): Locator {
  const entry = isJustReloaded() ? CURRENT_ENTRY : undefined;
  const rev = place.draft && tabStore.get(revisionKey(place.draft, entry));
  return rev && rev !== place.rev ? { ...place, rev, embedded: undefined } : place;
}

/** Writes the first change at once, and of a burst only the last. */
export function keepAddressCurrent(): void {
  let pause: number | undefined;
  let owed: History | undefined;
  let seen = view.peek();
  let written: Locator | undefined;

  function write(): void {
    written = locator.peek();
    const address = addressOf(written, view.peek().fields);
    const isNew = address !== location.pathname + location.search + location.hash;
    clearTimeout(pause);
    pause = undefined;
    if (owed && isNew) {
      const newName = String(Math.random());
      if (owed === "push") history.pushState(newName, "", address);
      else history.replaceState(history.state ?? newName, "", address);
      pause = setTimeout(write, WRITE_INTERVAL_MS);
    }
    owed = undefined;
    noteRevision();
  }

  function noteRevision(): void {
    const { draft, rev } = locator.peek();
    if (!draft || isBehind) return;
    if (rev && history.state) tabStore.set(revisionKey(draft), rev);
    tabStore.set(revisionKey(draft, CURRENT_ENTRY), rev ?? "");
  }

  effect(() => {
    const pushes = view.value !== seen && view.value.history === "push";
    seen = view.value;
    const { page, draft, rev, second } = locator.value;
    if (!page || isBehind) return;
    owed = pushes ? "push" : (owed ?? "replace");
    // A reload must find a new draft, however soon it comes.
    const isNewFile = draft !== written?.draft || second?.draft !== written?.second?.draft;
    if (!isNewFile && !pushes && rev !== written?.rev)
      pause ??= setTimeout(write, KEEP_EDIT_AFTER_MS);
    if (pause === undefined || isNewFile) write();
    else noteRevision();
  });
  addEventListener("popstate", () => ((owed = undefined), (isBehind = true)), { capture: true });
}
