// A target's tables, which a module asks its worker for when it first meets that target.

/** The tables of a page that has no server, by target. */
export type Tables = Record<string, Uint8Array>;

/** The module waits for the answer, so the request is synchronous, as only a worker's may be. */
export function loadTables(target: string, embedded?: Tables): Uint8Array {
  const own = embedded?.[target];
  if (own) return own;
  const request = new XMLHttpRequest();
  request.open("GET", `${target}.tables`, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`the tables of ${target} could not be loaded`);
  return new Uint8Array(request.response as ArrayBuffer);
}
