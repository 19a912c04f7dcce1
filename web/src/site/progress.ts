// Keeps the note on indexing current, for as long as there is one.

import { siteUrl } from "../root";

const POLL_MS = 1000;

async function currentNote(): Promise<Element | null> {
  const response = await fetch(siteUrl("progress"));
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.getElementById("progress");
}

export async function followProgress(): Promise<void> {
  const note = document.getElementById("progress");
  const [bar, label] = note?.children ?? [];
  if (!bar || !label) return;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    const current = await currentNote().catch(() => undefined);
    if (current === null) break;
    const [newBar, newLabel] = current?.children ?? [];
    for (const { name, value } of newBar?.attributes ?? []) bar.setAttribute(name, value);
    if (newLabel) label.textContent = newLabel.textContent;
  }
  bar.remove();
  label.textContent = "All tests are indexed.";
}
