// What JavaScript adds to the server's pages. They all work without it.

import { isTyping } from "../state/shortcuts";
import { showDrafts } from "./drafts";
import { takeFiles } from "./open";
import { followProgress, followSurvey } from "./progress";

function focusSearchOnSlash(): void {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || isTyping(event) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const box = document.querySelector<HTMLInputElement>("input[type=search]");
    box?.focus();
    box?.select();
  });
}

takeFiles();
showDrafts();
focusSearchOnSlash();
void followProgress();
void followSurvey();
