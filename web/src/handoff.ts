import { newDraftId, saveDraft } from "./drafts";
import { siteUrl } from "./root";

/** Opens `file` in the explorer, from another page. The file never leaves the browser. */
export async function handOff(file: File): Promise<void> {
  const id = newDraftId();
  await saveDraft(id, file);
  location.assign(siteUrl(`explore?draft=${id}`));
}
