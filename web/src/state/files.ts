// Turns whatever a user brings into an Input.

import { call } from "../core/client";
import { encodingOf } from "../encoding";
import type { Input } from "./input";

const MEGABYTE = 1 << 20;
/** The engine's own limit. Checking it here spares reading the rest of a huge file. */
const MAX_TEXT_BYTES = 64 * MEGABYTE;
/** A log up to this size can be edited and shared like any text. */
const MAX_EDITABLE_LOG_BYTES = 2 * MEGABYTE;
const TRACE_MARK = "passlens trace, version ";
const SNIFFED_CHARACTERS = 256 << 10;
/** Enough for them in UTF-16. */
const SNIFFED_BYTES = 2 * SNIFFED_CHARACTERS;

export async function inputOfText(name: string, text: string): Promise<Input> {
  const log = (await isLog(text)) ? new Blob([text]) : undefined;
  // A shared trace is no text to read or edit.
  return { identity: Symbol(), name, text: text.startsWith(TRACE_MARK) ? undefined : text, log };
}

export async function inputOfFile(file: File): Promise<Input> {
  const name = file.name.replace(/\.gz$/, "");
  const isLarge = file.size > MAX_EDITABLE_LOG_BYTES;
  const head = await readUpTo(file, isLarge ? SNIFFED_BYTES : MAX_EDITABLE_LOG_BYTES);
  if (head.whole) return inputOfText(name, head.text);
  if (await isLog(head.text)) return { identity: Symbol(), name, log: file };
  const all = await readUpTo(file, MAX_TEXT_BYTES);
  if (all.whole) return inputOfText(name, all.text);
  throw new Error(
    `${file.name} is damaged, or larger than the ${MAX_TEXT_BYTES / MEGABYTE} MB that any file but a dump log may be.`,
  );
}

function isLog(text: string): Promise<boolean> {
  return call("looks_like_log", { head: text.slice(0, SNIFFED_CHARACTERS).toWellFormed() });
}

/** Inflated, if the file is gzipped. */
export async function contentOf(file: Blob): Promise<ReadableStream<Uint8Array>> {
  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const gzipped = first === 0x1f && second === 0x8b;
  return gzipped ? file.stream().pipeThrough(new DecompressionStream("gzip")) : file.stream();
}

/** The text is not whole if it is longer than `limit` bytes, or its gzip stream breaks off. */
async function readUpTo(file: Blob, limit: number): Promise<{ text: string; whole: boolean }> {
  const reader = (await contentOf(file)).getReader();
  let decoder: TextDecoder | undefined;
  let [text, bytes] = ["", 0];
  while (bytes <= limit) {
    const next = await reader.read().catch(() => undefined);
    if (!next) return { text, whole: false };
    if (next.done) return { text: text + (decoder?.decode() ?? ""), whole: true };
    decoder ??= new TextDecoder(encodingOf(next.value));
    text += decoder.decode(next.value, { stream: true });
    bytes += next.value.length;
  }
  await reader.cancel();
  return { text, whole: false };
}
