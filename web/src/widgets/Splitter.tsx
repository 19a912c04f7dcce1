import type { VNode } from "preact";
import { useState } from "preact/hooks";

const KEY_STEP = 24;
const SMALLEST = 40;

interface Props {
  label: string;
  /** `start` resizes the element to its left, `bottom` the one below it. */
  resizes: "start" | "bottom";
}

/** A border that can be dragged, or moved with the arrow keys. It sets `--size` on its pane. */
export function Splitter({ label, resizes }: Props): VNode {
  const [percent, setPercent] = useState(25);
  const upright = resizes === "start";

  function resize(splitter: HTMLElement, sizeFrom: (pane: DOMRect) => number): void {
    const pane = upright ? splitter.previousElementSibling : splitter.nextElementSibling;
    if (!(pane instanceof HTMLElement)) return;
    const room = splitter.parentElement![upright ? "clientWidth" : "clientHeight"];
    const size = Math.max(SMALLEST, Math.min(sizeFrom(pane.getBoundingClientRect()), room * 0.8));
    pane.style.setProperty("--size", `${size}px`);
    setPercent(Math.round((100 * size) / room));
  }

  return (
    <div
      class={`splitter ${upright ? "upright" : "level"}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-valuenow={percent}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (!currentTarget.hasPointerCapture(pointerId)) return;
        resize(currentTarget, (pane) => (upright ? clientX - pane.left : pane.bottom - clientY));
      }}
      onKeyDown={({ currentTarget, key }) => {
        const sign = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[key];
        if (sign)
          resize(currentTarget, (pane) => pane[upright ? "width" : "height"] + sign * KEY_STEP);
      }}
    />
  );
}
