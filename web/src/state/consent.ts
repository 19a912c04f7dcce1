// Whether the user's own text may go to the server, for a real LLVM to run it.

import { signal } from "@preact/signals";
import { browserStore } from "../storage";

const STORAGE_KEY = "passlens.consent";
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

type Answer = "send" | "keep";

const storedAnswer = (): Answer | undefined => browserStore.get(STORAGE_KEY) as Answer | undefined;

/** Nothing until the user has been asked. */
export const answer = signal(storedAnswer());

// An answer in one tab holds in all of them.
for (const event of ["storage", "pageshow"]) {
  addEventListener(event, () => (answer.value = storedAnswer()));
}

export function setAnswer(value: Answer): void {
  browserStore.set(STORAGE_KEY, value);
  answer.value = value;
}

/** The server runs on the user's machine, unless it knows of a proxy on the way. */
export function isOwnServer(): boolean {
  return LOOPBACK.test(location.hostname) && !document.querySelector("[data-proxied]");
}

export function maySend(): boolean {
  return isOwnServer() || answer.value === "send";
}
