// Opens the files that the address names, or that the user brings.

import { batch } from "@preact/signals";
import { host } from "../host";
import { type Locator, locator, navigate, readAddress, sameText } from "./address";
import { explorerPage, keep } from "./editing";
import { inputOfFile, inputOfText } from "./files";
import { type Input, input, inputProblem, secondInput } from "./input";
import { completed, loadInput, loadSecondInput, withoutOtherDraft } from "./loading";
import { messageOf } from "./resource";
import { type History, type View, view } from "./view";

let openings = 0;

export function followAddress(): Promise<void> {
  const address = readAddress();
  const show = (place: Locator, fields: View, first?: Input, second?: Input) => {
    input.value = first;
    secondInput.value = second;
    navigate(place, fields, "replace");
  };
  return open(
    async () => {
      const [place, fields] = await completed(address.place, address.fields);
      const [first, [second, problem]] = await Promise.all([inputAt(place), secondAt(place)]);
      const shown = first ?? (await inputOfText("untitled", ""));
      const checked = await withoutOtherDraft(place, shown);
      const isBare = !first && Object.keys(fields).length === 0;
      return () => {
        inputProblem.value = problem;
        show(checked, isBare ? { tab: "source" } : fields, shown, second);
      };
    },
    // What was open must not stay under an address that names something else.
    () => show(address.place, address.fields),
  );
}

async function inputAt(place: Locator): Promise<Input | undefined> {
  const [open, here] = [input.peek(), locator.peek()];
  const isSameFile = open && place.page === here.page && place.test === here.test;
  if (isSameFile && sameText(place, here)) return open;
  const loaded = await loadInput(place);
  const isRevision = isSameFile && place.draft !== undefined && place.draft === here.draft;
  return loaded && isRevision ? { ...loaded, identity: open.identity } : loaded;
}

/** The first file opens without it, if need be. */
async function secondAt(place: Locator): Promise<[second?: Input, problem?: string]> {
  const [open, here] = [secondInput.peek(), locator.peek()];
  const isSame =
    place.page === here.page && place.second && sameText(place.second, here.second ?? {});
  if (open && isSame) return [open];
  return loadSecondInput(place).then(
    (second) => [second],
    (error) => [undefined, `The file to compare with cannot be opened. ${messageOf(error)}`],
  );
}

/** Goes to another address of the explorer's. Drafts that the browser would not store stay. */
export function visit(address: string): void {
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

export function openFile(file: File, history: History = "push"): Promise<void> {
  return open(async () => {
    const opened = await inputOfFile(file);
    return () => {
      input.value = opened;
      secondInput.value = undefined;
      navigate({ page: explorerPage(), ...keep(opened) }, {}, history);
    };
  });
}

/** `changes` are those to the view. */
export function openSecondFile(file: File, changes: View): Promise<void> {
  return open(async () => {
    const opened = await inputOfFile(file);
    return () => setSecondInput(opened, changes);
  });
}

export function setSecondInput(second: Input | undefined, changes: View): void {
  batch(() => {
    secondInput.value = second;
    // The explorer in a file of its own has no list of drafts, so it makes none.
    const place = {
      ...locator.peek(),
      second: second && host().hasSite ? keep(second) : undefined,
    };
    navigate(place, { ...view.peek().fields, ...changes }, "push");
  });
}

/** `prepare` gives what to do once all is ready; a later opening overtakes it. */
async function open(prepare: () => Promise<() => void>, onFailure?: () => void): Promise<void> {
  const ticket = ++openings;
  const commit = await prepare().catch((error) => () => {
    inputProblem.value = messageOf(error);
    onFailure?.();
  });
  if (ticket !== openings) return;
  batch(() => {
    inputProblem.value = undefined;
    commit();
  });
}
