// Single-key shortcuts. Whatever is on the screen registers its own.

import { effect, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { browserStore } from "../storage";

const STORAGE_KEY = "passlens.shortcuts";

/** Speech input and screen readers can trigger single keys by accident, so they can be turned off. */
export const shortcutsEnabled = signal(browserStore.get(STORAGE_KEY) !== "off");
effect(() => void browserStore.set(STORAGE_KEY, shortcutsEnabled.value ? "on" : "off"));

/** Whether a field or a dialog has the keyboard. */
export function isTyping({ target }: Event): boolean {
  const fields = "textarea, select, [contenteditable], input:not([type=checkbox], [type=range])";
  const isInField = target instanceof Element && target.closest(fields) !== null;
  return isInField || document.querySelector("dialog[open]") !== null;
}

export function useShortcuts(actions: Record<string, () => void>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const action = latest.current[event.key];
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      if (!action || modified || isTyping(event) || !shortcutsEnabled.value) return;
      event.preventDefault();
      action();
    }
    document.addEventListener("keydown", onKey);
    return () => document.removeEventListener("keydown", onKey);
  }, []);
}

/** A list's handler for the arrows down (1) and up (-1). */
export function onArrows(move: (direction: number) => void): (event: KeyboardEvent) => void {
  return (event) => {
    const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    move(direction);
  };
}
