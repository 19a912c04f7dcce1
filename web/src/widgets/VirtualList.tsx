import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Heights } from "./heights";

/** Up to this many items are all in the document, where the browser's own search finds them. */
export const DRAWN_WHOLE = 200;
/** How far beyond the edges of the view items are drawn, in pixels. */
const MARGIN = 300;

/** An item to bring into view. Each new object does so once. */
export interface Reveal {
  index: number;
  /** Moves it to the upper part of the view, even if it can be seen already. */
  always?: boolean;
}

interface Props<T> {
  items: readonly T[];
  /** A guess at the item's height, in a list of this width. */
  estimate: (item: T, width: number) => number;
  /** Exactly one element, with a key. */
  draw: (item: T, index: number, height: number) => VNode;
  reveal?: Reveal;
  label: string;
  class: string;
  onKeyDown?: (event: KeyboardEvent) => void;
}

/** A scrolling list of any length, whose items may wrap. */
export function VirtualList<T>({ items, estimate, draw, reveal, ...rest }: Props<T>): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const drawn = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(800);
  const [window, setWindow] = useState({ first: 0, end: 0 });
  const heights = useMemo(
    () => new Heights(items.length, (index) => estimate(items[index]!, width)),
    [items, width],
  );
  const whole = items.length <= DRAWN_WHOLE;
  const first = whole ? 0 : Math.min(window.first, items.length);
  const end = whole ? items.length : window.end;
  /** The item that must not move when estimates are corrected, and its distance from the top. */
  const anchor = useRef({ index: 0, below: 0 });

  function measure(): void {
    const boxes = [...drawn.current!.children].map((item) => item.getBoundingClientRect());
    heights.correct(
      first,
      boxes.map(({ height }) => height),
    );
    const style = drawn.current!.parentElement!.style;
    style.height = whole ? "" : `${heights.total}px`;
    style.paddingTop = `${heights.offsetOf(first)}px`;
  }

  function settle(): void {
    if (whole || !scroller.current) return;
    measure();
    const view = scroller.current;
    const top = heights.offsetOf(anchor.current.index) - anchor.current.below;
    if (Math.abs(view.scrollTop - top) >= 1) view.scrollTop = top;
    const bottom = view.scrollTop + view.clientHeight;
    const wanted = {
      first: heights.indexAt(view.scrollTop - MARGIN),
      end: heights.indexAt(bottom + MARGIN) + 1,
    };
    if (wanted.first !== first || wanted.end !== end) setWindow(wanted);
  }

  function onScroll(): void {
    // The event may come after the list has gone.
    if (!scroller.current) return;
    const top = scroller.current.scrollTop;
    const index = heights.indexAt(top);
    anchor.current = { index, below: heights.offsetOf(index) - top };
    settle();
  }

  useLayoutEffect(() => {
    if (!reveal || reveal.index < 0) return;
    measure();
    const view = scroller.current!;
    const top = heights.offsetOf(reveal.index) - view.scrollTop;
    const bottom = heights.offsetOf(reveal.index + 1) - view.scrollTop;
    if (!reveal.always && top >= 0 && bottom <= view.clientHeight) return;
    const isNearStart = heights.offsetOf(reveal.index + 1) < view.clientHeight / 2;
    const start = isNearStart
      ? 0
      : heights.indexAt(heights.offsetOf(reveal.index) - view.clientHeight / 5);
    anchor.current = {
      index: reveal.index,
      below: heights.offsetOf(reveal.index) - heights.offsetOf(start),
    };
    view.scrollTop = heights.offsetOf(reveal.index) - anchor.current.below;
  }, [reveal]);

  useLayoutEffect(() => {
    if (whole) drawn.current!.parentElement!.removeAttribute("style");
    settle();
  });

  const onResize = useRef(settle);
  onResize.current = settle;
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() =>
      requestAnimationFrame(() => {
        if (scroller.current) setWidth(scroller.current.clientWidth);
        onResize.current();
      }),
    );
    observer.observe(scroller.current!);
    observer.observe(drawn.current!);
    return () => observer.disconnect();
  }, []);

  return (
    <div
      ref={scroller}
      class={`virtual-list ${rest.class}`}
      role="group"
      aria-label={rest.label}
      tabIndex={0}
      onScroll={onScroll}
      onKeyDown={rest.onKeyDown}
    >
      <div>
        <div ref={drawn}>
          {items
            .slice(first, end)
            .map((item, index) => draw(item, first + index, estimate(item, width)))}
        </div>
      </div>
    </div>
  );
}
