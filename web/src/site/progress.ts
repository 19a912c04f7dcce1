// Keeps the note on indexing and the table of loops current, for as long as they change.

import { siteUrl } from "../root";

const POLL_MS = 1000;

async function fetchElement(url: string, id: string): Promise<Element | null> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.getElementById(id);
}

export async function followProgress(): Promise<void> {
  const note = document.getElementById("progress");
  const [bar, label] = note?.children ?? [];
  if (!bar || !label) return;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    const current = await fetchElement(siteUrl("progress"), "progress").catch(() => undefined);
    if (current === null) break;
    const [newBar, newLabel] = current?.children ?? [];
    for (const { name, value } of newBar?.attributes ?? []) bar.setAttribute(name, value);
    if (newLabel) label.textContent = newLabel.textContent;
  }
  bar.remove();
  label.textContent = "All tests are indexed.";
}

export async function followSurvey(): Promise<void> {
  const live = document.getElementById("live");
  while (live?.querySelector("progress")) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (document.hidden) continue;
    const current = await fetchElement(location.href, "live").catch(() => null);
    // New elements would take the keyboard's place, or a selection, away.
    const isInUse = live.querySelector(":focus-visible") ?? getSelection()?.type === "Range";
    if (!current || isInUse) continue;
    current.querySelector("details")?.toggleAttribute("open", !!live.querySelector("[open]"));
    live.replaceChildren(...current.childNodes);
  }
}
