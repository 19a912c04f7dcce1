// Pan and zoom.

import { signal } from "@preact/signals";
import type { Box } from "./model";

const MARGIN = 20;
const [MIN_SCALE, MAX_SCALE] = [0.005, 3];
/** A drag shorter than this is a click. */
const DRAG_PIXELS = 4;
const KEY_PIXELS = 80;

/** Maps the graph onto an element: screen = graph × scale + (x, y). */
export class Camera {
  readonly pose = signal({ x: 0, y: 0, scale: 1 });
  readonly size = signal({ width: 0, height: 0 });
  private readonly pointers = new Map<number, { x: number; y: number }>();
  private travelled = 0;

  /** The part of the graph that is in view. */
  get region(): Box {
    const [{ x, y, scale }, { width, height }] = [this.pose.value, this.size.value];
    return { x: -x / scale, y: -y / scale, width: width / scale, height: height / scale };
  }

  scaleToFit(box: Box): number {
    const { width, height } = this.size.peek();
    const scale = Math.min((width - 2 * MARGIN) / box.width, (height - 2 * MARGIN) / box.height, 1);
    return Math.max(scale, MIN_SCALE);
  }

  /** Centres the box or, where it is too large, shows its start. */
  show(box: Box, scale = this.scaleToFit(box)): void {
    const { width, height } = this.size.peek();
    const place = (room: number, start: number, length: number) =>
      Math.max(MARGIN, (room - length * scale) / 2) - start * scale;
    this.pose.value = {
      x: place(width, box.x, box.width),
      y: place(height, box.y, box.height),
      scale,
    };
  }

  pan(right: number, down: number): void {
    const { x, y, scale } = this.pose.peek();
    this.pose.value = { x: x + right, y: y + down, scale };
  }

  zoom(factor: number, atX = this.size.peek().width / 2, atY = this.size.peek().height / 2): void {
    const { x, y, scale: old } = this.pose.peek();
    const scale = Math.max(MIN_SCALE, Math.min(old * factor, MAX_SCALE));
    const ratio = scale / old;
    this.pose.value = { x: atX - (atX - x) * ratio, y: atY - (atY - y) * ratio, scale };
  }

  /** Follows the element's size, its pointers, wheel and arrow keys. Returns how to stop. */
  attach(element: HTMLElement): () => void {
    const measure = () =>
      (this.size.value = { width: element.clientWidth, height: element.clientHeight });
    const observer = new ResizeObserver(measure);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: false };
    const release = ({ pointerId }: PointerEvent) => this.pointers.delete(pointerId);
    measure();
    observer.observe(element);
    element.addEventListener("wheel", (event) => this.onWheel(event, element), options);
    element.addEventListener("keydown", (event) => this.onKey(event), options);
    element.addEventListener("pointerdown", (event) => this.onPress(event), options);
    element.addEventListener("pointermove", (event) => this.onMove(event, element), options);
    addEventListener("pointerup", release, options);
    addEventListener("pointercancel", release, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }

  private zoomAtPointer(factor: number, event: MouseEvent, element: HTMLElement): void {
    const { left, top } = element.getBoundingClientRect();
    this.zoom(factor, event.clientX - left, event.clientY - top);
  }

  private onWheel(event: WheelEvent, element: HTMLElement): void {
    event.preventDefault();
    const turn = Math.max(-40, Math.min(event.deltaY, 40));
    if (event.ctrlKey || event.metaKey) this.zoomAtPointer(Math.exp(-turn / 160), event, element);
    else this.pan(-event.deltaX, -event.deltaY);
  }

  private onKey(event: KeyboardEvent): void {
    const right = { ArrowLeft: 1, ArrowRight: -1 }[event.key] ?? 0;
    const down = { ArrowUp: 1, ArrowDown: -1 }[event.key] ?? 0;
    if (!right && !down) return;
    event.preventDefault();
    this.pan(right * KEY_PIXELS, down * KEY_PIXELS);
  }

  private onPress({ button, pointerId, clientX: x, clientY: y }: PointerEvent): void {
    if (button === 0) this.pointers.set(pointerId, { x, y });
    this.travelled = 0;
  }

  private onMove(event: PointerEvent, element: HTMLElement): void {
    const from = this.pointers.get(event.pointerId);
    if (!from) return;
    const to = { x: event.clientX, y: event.clientY };
    const other = [...this.pointers.values()].find((pointer) => pointer !== from);
    this.pointers.set(event.pointerId, to);
    this.travelled += Math.hypot(to.x - from.x, to.y - from.y);
    if (this.travelled < DRAG_PIXELS) return;
    // With the pointer captured, the end of a drag clicks on no line.
    element.setPointerCapture(event.pointerId);
    if (!other) return this.pan(to.x - from.x, to.y - from.y);
    const distance = ({ x, y }: typeof to) => Math.hypot(x - other.x, y - other.y) || 1;
    this.zoomAtPointer(distance(to) / distance(from), event, element);
  }
}
