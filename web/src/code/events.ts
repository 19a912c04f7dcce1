import type { LineView, Span } from "../core/protocol";
import { select } from "../state/selection";
import { hoverOver, stopHovering } from "./Hover";

function spanAt(line: LineView, { target }: Event): Span | undefined {
  return line.spans[Number((target as Element).getAttribute("data-span") ?? -1)];
}

interface LineEvents {
  onClick: (event: MouseEvent) => void;
  onMouseOver: (event: MouseEvent) => void;
  onMouseOut: () => void;
}

/** Selection and hovers, for an element whose tokens carry their index in `data-span`. */
export function lineEvents(line: LineView): LineEvents {
  return {
    onClick(event) {
      const name =
        spanAt(line, event)?.symbol ?? (event.target as Element).getAttribute("data-name");
      if (getSelection()?.isCollapsed !== false) select(line, name ?? undefined);
    },
    onMouseOver(event) {
      const span = spanAt(line, event);
      if (span) hoverOver(event.target as Element, line, span);
    },
    onMouseOut: stopHovering,
  };
}
