// Runs before the first paint, so that a page never flashes in the other theme.

import { browserStore } from "./storage";

const KEY = "passlens.theme";
const page = document.documentElement;

function toggleTheme(): void {
  const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  page.dataset.theme = (page.dataset.theme ?? systemTheme) === "dark" ? "light" : "dark";
  browserStore.set(KEY, page.dataset.theme);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest(".theme-toggle")) toggleTheme();
});

const saved = browserStore.get(KEY);
if (saved) page.dataset.theme = saved;
