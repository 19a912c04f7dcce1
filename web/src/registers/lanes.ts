// Arranges live ranges in columns: one for each register, and a few for values that got none.

import type { Allocation, Home, InstId, LiveRange, Subset } from "../core/protocol";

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
  homeOf: Map<string, Home>;
  lanes: Lane[];
  gauges: Gauge[];
}

export function homeText(home: Home): string {
  return home.kind === "register" ? home.name : home.kind;
}

/** Core registers come first, then vector registers, then the values that have none. */
const GROUPS = { core: 0, vector: 100, recomputed: 200, spilled: 300 };

/** A value is drawn in the column of each register that it takes. */
function columnsOf({ home, bank, parts, spans }: LiveRange): Column[] {
  if (home.kind !== "register") {
    return [
      { title: home.kind === "spilled" ? "stack" : "const", order: GROUPS[home.kind], spans },
    ];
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
  const homeOf = new Map(allocation.ranges.map(({ register, home }) => [register, home]));
  return { allocation, placeOf, homeOf, lanes, gauges: gaugesOf(allocation) };
}

function gaugesOf({ pressure, coreRegisters, vectorRegisters, subsets }: Allocation): Gauge[] {
  return [
    { name: "core", registers: coreRegisters, live: pressure.map(({ core }) => core) },
    { name: "D", registers: vectorRegisters, live: pressure.map(({ vector }) => vector) },
    ...subsets,
  ];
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
