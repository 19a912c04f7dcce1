// The selected instruction and name, which every view marks, and which follow from pass to pass.

import { computed } from "@preact/signals";
import { call } from "../core/client";
import type { LineView, Place, Side } from "../core/protocol";
import { type Comparison, comparison } from "./comparison";
import { currentFunction } from "./position";
import { resource } from "./resource";
import { sameTab } from "./tab";
import { type View, param, setView } from "./view";

export const SIDES = ["before", "after"] as const;

export function otherSide(side: Side): Side {
  return side === "before" ? "after" : "before";
}

export function placeField({ step, side, line }: Place): View {
  return { at: `${step}:${side}:${line}` };
}

export const selectedPlace = computed((): Place | undefined => {
  const [, step, side, line] = /^(\d{1,9}):(before|after):(\d{1,9})$/.exec(param("at") ?? "") ?? [];
  return side ? { step: Number(step), side: side as Side, line: Number(line) } : undefined;
});

async function linesOn(side: Side, shown: Comparison, place: Place): Promise<number[]> {
  const { moment } = shown[side];
  if (!moment) return [];
  if (moment.step === place.step && moment.side === place.side) return [place.line];
  const places = await call("follow", { of: shown.of, place, step: moment.step });
  return places.filter(({ side }) => side === moment.side).map(({ line }) => line);
}

/** Where the selected instruction stands in what is compared now. */
export const selectedLines = resource(() => {
  const [shown, place] = [comparison.value, selectedPlace.value];
  if (!shown || !place) return undefined;
  return Promise.all([linesOn("before", shown, place), linesOn("after", shown, place)]).then(
    ([before, after]) => ({ before, after, pair: shown.pair }),
  );
}).data;

export function isSelected({ side, line, partner }: LineView): boolean {
  const lines = selectedLines.value;
  if (!lines) return false;
  return (
    lines[side].includes(line) || (partner !== null && lines[otherSide(side)].includes(partner))
  );
}

/** The selected name on each side, which renumbering may set apart, and where it is mentioned. */
export const selectedName = resource(() => {
  const [pair, name] = [comparison.value?.pair, param("name")];
  if (!pair || !name) return undefined;
  const side = selectedPlace.value?.side ?? "before";
  return call("mentions", { pair, side, name }).then((mentions) => {
    const names = { before: name, after: name, [otherSide(side)]: mentions.counterpart ?? name };
    return { names, side, mentions, pair };
  });
}).data;

export function select(line: Pick<LineView, "side" | "line">, name?: string): void {
  const moment = comparison.value?.[line.side].moment;
  const at = moment ? placeField({ ...moment, line: line.line }) : { at: undefined };
  setView({ fn: currentFunction.value?.summary.name, ...at, name, ...sameTab() }, "replace");
}

export function clearSelection(): void {
  setView({ at: undefined, name: undefined }, "replace");
}
