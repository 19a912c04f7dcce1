// The measures of code, which lists need for their estimates and the graph for its boxes.

export const LINE_HEIGHT = 19;
const FONT_SIZE = 12.5;

let cellWidth: number | undefined;

export function characterWidth(): number {
  if (cellWidth === undefined) {
    const family = getComputedStyle(document.documentElement).getPropertyValue("--font-code");
    const context = document.createElement("canvas").getContext("2d")!;
    context.font = `${FONT_SIZE}px ${family}`;
    cellWidth = context.measureText("0".repeat(100)).width / 100;
  }
  return cellWidth;
}

/** The height of a line of so many characters, wrapped to `width` pixels. */
export function wrappedHeight(characters: number, width: number): number {
  const columns = Math.max(20, width / characterWidth() - 4);
  return LINE_HEIGHT * Math.max(1, Math.ceil(characters / columns));
}
