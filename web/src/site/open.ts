// Hands a chosen, dropped or pasted file to the explorer.

import { handOff } from "../drafts/handoff";
import { messageOf } from "../state/resource";

const PASTED_NAME = "pasted";

export function open(file: File | undefined): void {
  if (!file) return;
  handOff(file).catch((error: unknown) => {
    const alert = document.getElementById("alert");
    if (!alert) return;
    alert.textContent = messageOf(error);
    alert.hidden = false;
  });
}

function takeChosenFiles(): void {
  for (const input of document.querySelectorAll<HTMLInputElement>("input[data-open]")) {
    input.addEventListener("change", () => {
      open(input.files?.[0]);
      input.value = "";
    });
  }
}

function takeDroppedFiles(): void {
  const holdsFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) document.body.classList.remove("dropping");
  });
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    open(event.dataTransfer?.files[0]);
  });
}

function takePastedText(form: HTMLFormElement, box: HTMLTextAreaElement): void {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    open(new File([box.value], PASTED_NAME));
  });
  box.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  // Outside a field, pasting can mean nothing else.
  document.addEventListener("paste", ({ target, clipboardData }) => {
    if (!clipboardData || (target instanceof Element && target.matches("input, textarea"))) return;
    const text = clipboardData.getData("text/plain");
    open(clipboardData.files[0] ?? (text.trim() ? new File([text], PASTED_NAME) : undefined));
  });
}

export function takeFiles(): void {
  takeChosenFiles();
  takeDroppedFiles();
  const box = document.querySelector<HTMLTextAreaElement>("#pasted");
  if (box?.form) takePastedText(box.form, box);
}
