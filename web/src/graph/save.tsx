// The graph as a file that any viewer of SVG can show.

import { render } from "preact";
import { download } from "../widgets/download";
import { Drawing } from "./Drawing";
import { type Graph, fetchAllLines } from "./model";
import { makePortable } from "./portable";

const MARGIN = 32;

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
  makePortable(picture);
  const file = new Blob([new XMLSerializer().serializeToString(picture)], {
    type: "image/svg+xml",
  });
  render(null, stage);
  stage.remove();
  download(file, `${name}.svg`);
}
