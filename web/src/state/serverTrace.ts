// A trace that the server keeps, and hands out a function at a time.

import { type TraceRequest, fetchTracePart } from "../api";
import type { Extent } from "../core/protocol";

interface Part {
  name: string;
  json: Promise<string>;
  /** Gone once the part has come. */
  fetching?: AbortController;
}

export class ServerTrace {
  private readonly parts = new Map<string, Part>();

  constructor(
    private readonly id: string,
    private readonly request: TraceRequest,
  ) {}

  /** The JSON of an Exploration of one function. It is fetched once. */
  part(name: string, extent: Extent): Promise<string> {
    const key = `${extent} ${name}`;
    const known = this.parts.get(key);
    if (known) return known.json;
    const fetching = new AbortController();
    const json = fetchTracePart(this.id, this.request, { function: name, extent }, fetching.signal);
    const part: Part = { name, json, fetching };
    this.parts.set(key, part);
    json.then(
      () => (part.fetching = undefined),
      () => this.parts.get(key) === part && this.parts.delete(key),
    );
    return json;
  }

  /** Ends the server's work on every function but `kept`. */
  stop(kept?: string): void {
    for (const [key, { name, fetching }] of this.parts) {
      if (!fetching || name === kept) continue;
      fetching.abort();
      this.parts.delete(key);
    }
  }
}
