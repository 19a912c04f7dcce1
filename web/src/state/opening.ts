// Opens the input that the address names, or that the user brings, and keeps edits as drafts.

import { batch } from "@preact/signals";
import { fetchLink, fetchTest } from "../api";
import { call } from "../core/client";
import { forgetOldDrafts, newDraftId, readDraft, saveDraft } from "../drafts";
import { siteUrl } from "../root";
import { type Locator, locator, navigate, readAddress, sameInput } from "./address";
import { inputOfFile, inputOfText } from "./files";
import { type Input, input, inputProblem } from "./input";
import { messageOf } from "./resource";
import { type View, decodeView, view } from "./view";

/** A draft up to this size also goes into the address, which then works in any browser. */
const MAX_EMBEDDED_CHARACTERS = 100_000;
const EMBED_DELAY_MS = 400;
/** An edit's diff is drawn before its draft is written. */
const SAVE_DELAY_MS = 50;

const explorerPage = (): string => new URL(siteUrl("explore"), location.href).pathname;

let openings = 0;
/** The draft that edits go to. Any other is left as it is, for the history's sake. */
let ownDraft: string | undefined;
let embedding: number | undefined;

export async function followAddress(): Promise<void> {
  const { place, fields } = readAddress();
  if (input.peek() && sameInput(place, locator.peek())) {
    return navigate({ ...place, embedded: locator.peek().embedded }, fields, "replace");
  }
  await open(async () => {
    const [opened, storedView] = await load(place);
    const chosen = Object.keys(fields).length > 0 ? fields : (storedView ?? {});
    return () => {
      ownDraft = undefined;
      input.value = opened;
      navigate(place, chosen, "replace");
    };
  });
}

export function openFile(file: File): Promise<void> {
  return open(async () => {
    const opened = await inputOfFile(file);
    return () => {
      input.value = opened;
      ownDraft = undefined;
      navigate({ page: explorerPage(), draft: newDraftId() }, {}, "push");
      keep(file, opened);
    };
  });
}

export function edit(text: string): void {
  const old = input.peek();
  if (!old) return;
  const edited = { ...old, text, log: old.log && new Blob([text]), edited: true, served: false };
  batch(() => {
    input.value = edited;
    if (ownDraft) locator.value = { ...locator.peek(), embedded: undefined };
    else {
      ownDraft = newDraftId();
      navigate(
        { page: explorerPage(), test: old.test, draft: ownDraft },
        view.peek().fields,
        "push",
      );
    }
  });
  const pause = new Promise((resolve) => setTimeout(resolve, SAVE_DELAY_MS));
  keep(
    pause.then(() => new File([text], old.name)),
    edited,
  );
}

/** `prepare` gives what to do once all is ready; a later opening overtakes it. */
async function open(prepare: () => Promise<() => void>): Promise<void> {
  const ticket = ++openings;
  try {
    const commit = await prepare();
    if (ticket !== openings) return;
    batch(() => {
      inputProblem.value = undefined;
      commit();
    });
  } catch (error) {
    if (ticket === openings) inputProblem.value = messageOf(error);
  }
}

async function load({ page, test, draft, embedded }: Locator): Promise<[Input, View?]> {
  const file = draft && (await readDraft(draft).catch(() => undefined));
  if (file) return [{ ...(await inputOfFile(file)), test, edited: test !== undefined }];
  if (embedded) {
    const { name, text } = await call("decode_link", { fragment: embedded });
    return [await inputOfText(name, text)];
  }
  if (draft) {
    throw new Error("This address names a draft in another browser. Ask for a link from Share.");
  }
  if (test) {
    const name = test.slice(test.lastIndexOf("/") + 1);
    return [{ identity: Symbol(), name, test, served: true, text: (await fetchTest(test)).source }];
  }
  const shortLink = /\/s\/([^/]+)$/.exec(page)?.[1];
  if (shortLink) {
    const { name, source, view } = await fetchLink(shortLink);
    return [{ ...(await inputOfText(name, source)), served: true }, decodeView(view)];
  }
  return [await inputOfText("untitled", ""), { tab: "source" }];
}

function keep(file: File | Promise<File>, { name, text }: Input): void {
  const { draft } = locator.peek();
  if (!draft) return;
  saveDraft(draft, file, { name, text }).catch((error) => {
    inputProblem.value = `This browser cannot keep the file, so a reload may lose it: ${messageOf(error)}`;
  });
  clearTimeout(embedding);
  if (text === undefined || text.length > MAX_EMBEDDED_CHARACTERS) return;
  embedding = setTimeout(() => void embed(name, text).catch(() => undefined), EMBED_DELAY_MS);
}

async function embed(name: string, text: string): Promise<void> {
  const embedded = await call("encode_link", { name, text });
  if (input.peek()?.text === text) locator.value = { ...locator.peek(), embedded };
  await forgetOldDrafts();
}
