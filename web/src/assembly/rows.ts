// What the two panes of the Code tab have in common.

export const GUTTER_WIDTH = 80;
const BANDS = 4;

/** The class that colours a line of the source and its instructions alike. */
export function bandOf(line: number): string {
  return `band-${line % BANDS}`;
}
