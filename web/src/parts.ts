// What a module asks its worker for on first need: a target's tables, and the demangler.

/** The parts of a page that has no server, by the names of their files. */
export type Parts = Record<string, Uint8Array<ArrayBuffer>>;

/** The module waits for the answer, so the request is synchronous, as only a worker's may be. */
export function loadPart(file: string, embedded?: Parts): Uint8Array<ArrayBuffer> {
  const own = embedded?.[file];
  if (own) return own;
  const request = new XMLHttpRequest();
  request.open("GET", file, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${file} could not be loaded`);
  return new Uint8Array(request.response as ArrayBuffer);
}
