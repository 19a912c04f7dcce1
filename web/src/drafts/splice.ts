/** One edit: at this offset, so many UTF-16 units give way to a text. */
export type Splice = [at: number, removed: number, inserted: string];

export function spliceBetween(old: string, fresh: string): Splice {
  const shorter = Math.min(old.length, fresh.length);
  const start = sharedLength(shorter, (from, to) => old.slice(from, to) === fresh.slice(from, to));
  const tail = (text: string, from: number, to: number) =>
    text.slice(text.length - to, text.length - from);
  const end = sharedLength(
    shorter - start,
    (from, to) => tail(old, from, to) === tail(fresh, from, to),
  );
  return [start, old.length - start - end, fresh.slice(start, fresh.length - end)];
}

/** It runs at each keystroke, and comparing slices is far quicker than a loop over characters. */
function sharedLength(limit: number, agree: (from: number, to: number) => boolean): number {
  let [low, high] = [0, limit];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (agree(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function applySplice(text: string, [at, removed, inserted]: Splice): string {
  return text.slice(0, at) + inserted + text.slice(at + removed);
}
