// Finds the files that an address names.

import { type Link, type SecondFile, fetchLink, fetchTest } from "../api";
import { call } from "../core/client";
import type { Inputs } from "../core/protocol";
import { readDraft } from "../drafts/drafts";
import { IN_SHORT_LINK, type Locator, type Whereabouts } from "./address";
import { inputOfFile, inputOfText } from "./files";
import type { Input } from "./input";
import { type View, decodeView } from "./view";

let lastLink: { id: string; link: Link } | undefined;

async function shortLinkAt(page: string): Promise<Link | undefined> {
  const id = /\/s\/([^/]+)$/.exec(page)?.[1];
  if (!id) return undefined;
  if (lastLink?.id !== id) lastLink = { id, link: await fetchLink(id) };
  return lastLink.link;
}

function viewOf(link: Link): View & { test?: string } {
  return decodeView(link.view);
}

async function servedInput({ name, source }: SecondFile): Promise<Input> {
  return { ...(await inputOfText(name, source)), served: true };
}

/** A short link without a view in its address stands for the view and the files that it pins. */
export async function completed(place: Locator, fields: View): Promise<[Locator, View]> {
  const link = Object.keys(fields).length === 0 && !place.second && (await shortLinkAt(place.page));
  if (!link) return [place, fields];
  const second = link.second ? { draft: IN_SHORT_LINK } : undefined;
  return [{ ...place, second }, { ...viewOf(link), test: undefined } as View];
}

export async function loadInput(place: Locator): Promise<Input | undefined> {
  const own = await loadOwnText(place);
  if (own) return ofTest(own, place.test);
  const link = await shortLinkAt(place.page);
  if (link) return ofTest({ ...(await servedInput(link)), inputs: link.inputs }, viewOf(link).test);
  const { test } = place;
  if (!test) return undefined;
  const name = test.slice(test.lastIndexOf("/") + 1);
  const { source, status, inputs } = await fetchTest(test);
  const inProject = status.kind === "source";
  return { identity: Symbol(), name, test, inputs, inProject, served: true, text: source };
}

export async function loadSecondInput({ page, second }: Locator): Promise<Input | undefined> {
  const linked = second?.draft === IN_SHORT_LINK && (await shortLinkAt(page))?.second;
  return linked ? servedInput(linked) : second && loadOwnText(second);
}

async function loadOwnText({ draft, rev, embedded }: Whereabouts): Promise<Input | undefined> {
  if (embedded) {
    const { name, text, inputs } = await call("decode_link", { fragment: embedded });
    const file = await inputOfText(name, text);
    return inputs ? { ...file, inputs: JSON.parse(inputs) as Inputs } : file;
  }
  if (!draft) return undefined;
  const found = await loadDraft({ draft, rev });
  if (found) return found;
  throw new Error(
    "This address names a draft that is not here: it was deleted, or could not be stored, or was " +
      "made in another browser. A link from Share opens anywhere.",
  );
}

async function loadDraft({ draft = "", rev = "0" }: Whereabouts): Promise<Input | undefined> {
  const found = await readDraft({ id: draft, revision: Number(rev) });
  return found instanceof File ? inputOfFile(found) : found && inputOfText(found.name, found.text);
}

/** Drops a draft that is not the text in the address, so that no edit is taken to continue it. */
export async function withoutOtherDraft(place: Locator, opened: Input): Promise<Locator> {
  const isTheSame =
    !place.draft || !place.embedded || (await loadDraft(place))?.text === opened.text;
  return isTheSame ? place : { ...place, draft: undefined, rev: undefined };
}

/** A text that came from a test. This server may lack that test, or have another text for it. */
async function ofTest(input: Input, test: string | undefined): Promise<Input> {
  if (!test) return input;
  const original = await fetchTest(test).catch(() => undefined);
  const isUnchanged = original !== undefined && original.source === input.text;
  const [edited, inProject] = [original && !isUnchanged, original?.status.kind === "source"];
  const inputs = input.inputs ?? original?.inputs;
  const isServers = isUnchanged && JSON.stringify(inputs) === JSON.stringify(original.inputs);
  return { ...input, test, inputs, inProject, edited, served: input.served ?? isServers };
}
