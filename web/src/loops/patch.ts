// Reads the unified diff of a fix, and applies it to the text that is open.

export interface Hunk {
  /** Its first line in the old text, from 1. */
  start: number;
  /** Each starts with a space, `-` or `+`, and has no line end. */
  lines: string[];
}

export interface FilePatch {
  file: string;
  hunks: Hunk[];
}

export function readPatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  // A removed line may itself start with `--`, so a hunk ends by its count.
  let left = 0;
  for (const line of patch.split(/\r?\n/)) {
    const head = /^@@ -(\d+),(\d+)/.exec(line);
    if (left > 0) {
      if (line.startsWith("\\")) continue;
      files.at(-1)?.hunks.at(-1)?.lines.push(line);
      if (!line.startsWith("+")) left--;
    } else if (head) {
      files.at(-1)?.hunks.push({ start: Number(head[1]), lines: [] });
      left = Number(head[2]);
    } else if (line.startsWith("--- ")) {
      files.push({ file: line.slice(4), hunks: [] });
    } else if (line.startsWith("+") && !line.startsWith("+++ ")) {
      files.at(-1)?.hunks.at(-1)?.lines.push(line);
    }
  }
  return files;
}

/** Nothing if the text does not have the lines that the hunks expect. */
export function applyHunks(text: string, hunks: Hunk[]): string | undefined {
  const ending = text.includes("\r\n") ? "\r" : "";
  const lines = text.split("\n");
  for (const { start, lines: changes } of hunks.toReversed()) {
    let at = start - 1;
    for (const change of changes) {
      const content = change.slice(1);
      if (change.startsWith("+")) lines.splice(at++, 0, content + ending);
      else if (lines[at]?.replace(/^\ufeff|\r$/g, "") !== content) return undefined;
      else if (change.startsWith("-")) lines.splice(at, 1);
      else at++;
    }
  }
  return lines.join("\n");
}
