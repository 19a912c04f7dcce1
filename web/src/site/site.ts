// What JavaScript adds to the server's pages. They all work without it.

import { takeFiles } from "./open";
import { followProgress } from "./progress";

function focusSearchOnSlash(): void {
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("input, textarea");
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const box = document.querySelector<HTMLInputElement>("input[type=search]");
    box?.focus();
    box?.select();
  });
}

takeFiles();
focusSearchOnSlash();
void followProgress();
