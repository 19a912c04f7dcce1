// Arranges live ranges in columns: one for each register, and a few for values that got none.

import type { Allocation, Home, InstId, LiveRange } from "../core/protocol";

/** A stretch in which a value is live. Instructions go by their place in the function. */
export interface Stretch {
  range: LiveRange;
  first: number;
  last: number;
}

export interface Lane {
  title: string;
  /** In order, and overlapping at most in the instruction where one ends and the next begins. */
  stretches: Stretch[];
}

export interface Chart {
  allocation: Allocation;
  placeOf: Map<InstId, number>;
  homeOf: Map<string, Home>;
  lanes: Lane[];
}

export function homeText(home: Home): string {
  return home.kind === "register" ? home.name : home.kind;
}

/** A tuple goes by its first register: `$q8_q9` is `q8…`. */
function titleOf({ home }: LiveRange): string {
  if (home.kind === "register") return home.name.replace("$", "").replace(/_.*/, "…");
  return home.kind === "spilled" ? "stack" : "const";
}

function byHome(a: LiveRange, b: LiveRange): number {
  const group = ({ home, bank }: LiveRange) =>
    home.kind !== "register" ? 2 : bank === "core" ? 0 : 1;
  return group(a) - group(b) || titleOf(a).localeCompare(titleOf(b), "en", { numeric: true });
}

export function chartOf(allocation: Allocation): Chart {
  const placeOf = new Map(allocation.pressure.map(({ after }, place) => [after, place]));
  const stretches = allocation.ranges.flatMap((range) =>
    range.spans.map(([first, last]) => ({
      range,
      first: placeOf.get(first) ?? 0,
      last: placeOf.get(last) ?? 0,
    })),
  );
  stretches.sort((a, b) => byHome(a.range, b.range) || a.first - b.first);

  const lanes: Lane[] = [];
  for (const stretch of stretches) {
    const title = titleOf(stretch.range);
    const free = lanes.find(
      (lane) => lane.title === title && lane.stretches.at(-1)!.last <= stretch.first,
    );
    if (free) free.stretches.push(stretch);
    else lanes.push({ title, stretches: [stretch] });
  }
  const homeOf = new Map(allocation.ranges.map(({ register, home }) => [register, home]));
  return { allocation, placeOf, homeOf, lanes };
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
