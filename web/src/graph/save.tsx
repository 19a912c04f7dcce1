// The graph as a file that any viewer of SVG can show.

import { render } from "preact";
import { Drawing } from "./Drawing";
import { type Graph, fetchAllLines } from "./model";

const MARGIN = 32;

/** The file has no style sheet, so each element carries what the page's gave it. */
const PAINT = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-family",
  "font-size",
  "font-style",
  "font-weight",
  "text-anchor",
  "dominant-baseline",
];

function fixPaint(element: Element, inherited?: CSSStyleDeclaration): () => void {
  const style = getComputedStyle(element);
  const own = PAINT.map((name) => [name, style.getPropertyValue(name)] as const).filter(
    ([name, value]) => value !== inherited?.getPropertyValue(name),
  );
  const children = [...element.children].map((child) => fixPaint(child, style));
  // Writing only after all is read spares the browser a new layout for each element.
  return () => {
    for (const [name, value] of own) element.setAttribute(name, value);
    for (const write of children) write();
  };
}

export async function saveAsSvg(graph: Graph, name: string): Promise<void> {
  await fetchAllLines(graph);
  const [width, height] = [graph.width + 2 * MARGIN, graph.height + 2 * MARGIN];
  const region = { x: -MARGIN, y: -MARGIN, width, height };
  const stage = document.body.appendChild(document.createElement("div"));
  stage.hidden = true;
  render(
    <svg viewBox={`${-MARGIN} ${-MARGIN} ${width} ${height}`} {...{ width, height }}>
      <title>{name}</title>
      <rect class="graph-paper" {...region} />
      <Drawing detailed {...{ graph, region }} />
    </svg>,
    stage,
  );
  const picture = stage.firstElementChild!;
  fixPaint(picture)();
  picture.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
  const file = new Blob([new XMLSerializer().serializeToString(picture)], {
    type: "image/svg+xml",
  });
  render(null, stage);
  stage.remove();

  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${name}.svg`;
  link.click();
  URL.revokeObjectURL(link.href);
}
