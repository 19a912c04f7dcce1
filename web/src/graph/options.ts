import { LINE_HEIGHT, characterWidth } from "../code/font";
import type { GraphOptions } from "../core/protocol";

export function graphOptions(changes: Partial<GraphOptions> = {}): GraphOptions {
  return {
    cellWidth: characterWidth(),
    lineHeight: LINE_HEIGHT - 1,
    padding: 7,
    maxColumns: 76,
    maxLines: 36,
    noteColumns: 0,
    ...changes,
  };
}
