// Takes a file from one of the server's pages to the explorer. It never leaves the browser.

import { siteUrl } from "../root";
import { refusals } from "./database";
import { startDraft } from "./drafts";

/** Without storage, the name of the tab's window is all that outlives a page. */
const CARRIED = "passlens.file:";
const MAX_CARRIED_MEGABYTES = 16;

export async function handOff(file: File): Promise<void> {
  const { draft, written } = startDraft(file, { name: file.name });
  await written;
  const refusal = refusals.peek()[draft.id];
  if (!refusal) return location.assign(siteUrl(`explore?draft=${draft.id}`));
  if (file.size > MAX_CARRIED_MEGABYTES << 20) {
    throw new Error(
      `This browser cannot keep ${file.name}: ${refusal}. Open any test, and drop the file there.`,
    );
  }
  const bytes = new TextDecoder("utf-16le").decode(
    Uint16Array.from(new Uint8Array(await file.arrayBuffer())),
  );
  window.name = CARRIED + JSON.stringify([file.name, bytes]);
  location.assign(siteUrl("explore"));
}

export function takeCarriedFile(): File | undefined {
  if (!window.name.startsWith(CARRIED)) return undefined;
  const [name, bytes] = JSON.parse(window.name.slice(CARRIED.length)) as [string, string];
  window.name = "";
  return new File([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))], name);
}
