// Arranges live ranges in columns: one for each register, and a few for values that got none.

import type { Allocation, InstId, LiveRange, Side, Subset } from "../core/protocol";

/** A stretch in which a value is live. Instructions go by their place in the function. */
export interface Stretch {
  range: LiveRange;
  /** The title of its column, and where that stands among the others. */
  title: string;
  order: number;
  first: number;
  last: number;
}

type Column = Pick<Stretch, "title" | "order"> & Pick<LiveRange, "spans">;

export interface Lane {
  title: string;
  /** In order, and overlapping at most in the instruction where one ends and the next begins. */
  stretches: Stretch[];
}

/** The pressure on a bank, or on a part of one. */
export type Gauge = Subset;

export interface Chart {
  allocation: Allocation;
  placeOf: Map<InstId, number>;
  rangeOf: Map<string, LiveRange>;
  lanes: Lane[];
  gauges: Gauge[];
}

export function homeText({ home, origin }: LiveRange): string {
  const place = home.kind === "register" ? home.name : home.kind;
  return origin ? `${place}, of ${origin}` : place;
}

/** The value as the allocator was given it. */
export function valueOf({ register, origin }: LiveRange): string {
  return origin ?? register;
}

export function sideOf({ isOfResult }: Allocation): Side {
  return isOfResult ? "after" : "before";
}

/** Core registers come first, then vector registers, then the values that have none. */
const GROUPS = { core: 0, vector: 1000, unknown: 2000, recomputed: 3000, spilled: 4000 };
const TITLES = { unknown: "?", recomputed: "const", spilled: "stack" };

/** A value is drawn in the column of each register that it takes. */
function columnsOf({ home, bank, parts, spans }: LiveRange): Column[] {
  if (home.kind !== "register") {
    return [{ title: TITLES[home.kind], order: GROUPS[home.kind], spans }];
  }
  return parts.map(({ name, lane, spans }) => ({
    title: name.replace("$", ""),
    order: GROUPS[bank] + lane,
    spans,
  }));
}

export function chartOf(allocation: Allocation): Chart {
  const placeOf = new Map(allocation.pressure.map(({ after }, place) => [after, place]));
  const stretches = allocation.ranges.flatMap((range) =>
    columnsOf(range).flatMap(({ title, order, spans }) =>
      spans.map(([first, last]) => ({
        range,
        title,
        order,
        first: placeOf.get(first) ?? 0,
        last: placeOf.get(last) ?? 0,
      })),
    ),
  );
  stretches.sort((a, b) => a.order - b.order || a.first - b.first);

  const lanes: Lane[] = [];
  for (const stretch of stretches) {
    const { title } = stretch;
    const free = lanes.find(
      (lane) => lane.title === title && lane.stretches.at(-1)!.last <= stretch.first,
    );
    if (free) free.stretches.push(stretch);
    else lanes.push({ title, stretches: [stretch] });
  }
  const rangeOf = new Map(allocation.ranges.map((range) => [range.register, range]));
  return { allocation, placeOf, rangeOf, lanes, gauges: gaugesOf(allocation) };
}

function gaugesOf(allocation: Allocation): Gauge[] {
  const { pressure, coreRegisters, vectorRegisters, vectorName, subsets } = allocation;
  const vectors = pressure.map(({ vector }) => vector);
  return [
    { name: "core", registers: coreRegisters, live: pressure.map(({ core }) => core) },
    { name: vectorName ?? "D", registers: vectorRegisters, live: vectors },
    ...subsets,
  ].filter(({ registers }) => registers > 0);
}

export function stretchesAt({ stretches }: Lane, place: number): Stretch[] {
  let [low, high] = [0, stretches.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (stretches[middle]!.last < place) low = middle + 1;
    else high = middle;
  }
  return stretches.slice(low, low + 2).filter(({ first }) => first <= place);
}
