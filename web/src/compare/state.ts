// The report under review: which change is open, and which ones are accepted.

import { computed, effect, signal } from "@preact/signals";
import type { ChangeKind, ComparedChange, ComparisonReport } from "../routes";
import { browserStore } from "../storage";

/** A change's id holds its diff, so an acceptance outlasts a rebuild only if the change does. */
const STORAGE_KEY = "passlens.accepted";
const MOST_KEPT = 100_000;

export const report = signal<ComparisonReport | undefined>(undefined);

export interface Place {
  kind: ChangeKind;
  change: ComparedChange;
}

/** Every change, kind by kind. */
export const places = computed((): Place[] => {
  const { kinds = [], changes = [] } = report.value ?? {};
  return kinds.flatMap((kind) => kind.changes.map((index) => ({ kind, change: changes[index]! })));
});

const openId = signal(location.hash.slice(1));
addEventListener("hashchange", () => (openId.value = location.hash.slice(1)));

export const position = computed(() =>
  Math.max(
    0,
    places.value.findIndex(({ change }) => change.id === openId.value),
  ),
);
export const current = computed((): Place | undefined => places.value[position.value]);

export function open({ id }: ComparedChange): void {
  openId.value = id;
}

// Browsers refuse more than about a hundred changes of address in ten seconds.
effect(() => {
  const id = openId.value;
  const timer = setTimeout(() => id && history.replaceState(null, "", `#${id}`), 120);
  return () => clearTimeout(timer);
});

export function step(direction: number): void {
  const next = places.value[position.value + direction];
  if (next) open(next.change);
}

export function stepKind(direction: number): void {
  const kinds = report.value?.kinds ?? [];
  const wanted = kinds[kinds.indexOf(current.value!.kind) + direction];
  const first = places.value.find(({ kind }) => kind === wanted);
  if (first) open(first.change);
}

function stored(): Set<string> {
  return new Set((browserStore.get(STORAGE_KEY) ?? "").split(" ").filter(Boolean));
}

export const accepted = signal(stored());
/** False once the browser has refused to store them. */
export const areKept = signal(true);
addEventListener("storage", () => (accepted.value = stored()));

export function isAccepted({ id }: ComparedChange): boolean {
  return accepted.value.has(id);
}

export function setAccepted(changes: ComparedChange[], wanted: boolean): void {
  const ids = stored();
  for (const { id } of changes) {
    if (wanted) ids.add(id);
    else ids.delete(id);
  }
  areKept.value = browserStore.set(STORAGE_KEY, [...ids].slice(-MOST_KEPT).join(" "));
  accepted.value = ids;
}

export const acceptedChanges = computed(() => report.value?.changes.filter(isAccepted) ?? []);

export function changesOf(kind: ChangeKind): ComparedChange[] {
  return kind.changes.map((index) => report.value!.changes[index]!);
}

/** Goes on to the next change that is not accepted yet. */
export function acceptAndGoOn(changes: ComparedChange[]): void {
  setAccepted(changes, true);
  const waits = ({ change }: Place): boolean => !isAccepted(change);
  const next = places.value.slice(position.value).find(waits) ?? places.value.find(waits);
  if (next) open(next.change);
}
