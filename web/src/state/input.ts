// The file that is being explored.

import { signal } from "@preact/signals";
import type { Inputs } from "../core/protocol";

export interface Input {
  /** Stays the same through edits. */
  identity: symbol;
  name: string;
  /** A large log has none: it is only ever streamed. */
  text?: string;
  /** Set for a dump log. */
  log?: Blob;
  /** The path of the test that this is, or was before it was edited. */
  test?: string;
  /** `test` is a file of the served project, and has its flags and headers. */
  inProject?: boolean;
  /** The files that its RUN lines read. */
  inputs?: Inputs;
  edited?: boolean;
  /** The text came from the server, so sending it there gives nothing away. */
  served?: boolean;
  /** The JSON of an Exploration that was made elsewhere. */
  exploration?: string;
}

export const input = signal<Input>();

/** Another file, which it is compared with. */
export const secondInput = signal<Input>();

/** Why the last thing that the user tried to open could not be. */
export const inputProblem = signal<string>();
