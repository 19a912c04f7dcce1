// What came of running a step on many inputs. A step is checked when something first shows it.

import { type Signal, signal } from "@preact/signals";
import { call } from "../core/client";
import type { Pair, Side } from "../core/protocol";
import { type OpenFunction, currentFunction } from "../state/position";
import { messageOf } from "../state/resource";
import { callRunner } from "./client";
import type { Verdict } from "./protocol";

/** Marks wait for a pause in typing, and for the first diff. */
const PAUSE_MS = 400;

type Sides = Pick<Pair, Side>;

interface Checks {
  verdicts: Map<string, Promise<Verdict>>;
  marks: Map<string, Signal<Verdict | undefined>>;
  /** Marks are made one at a time, so that the Run tab waits for at most one. */
  turn: Promise<void>;
}

const checks = new WeakMap<OpenFunction, Checks>();

function checksOf(open: OpenFunction): Checks {
  if (!checks.has(open)) {
    const turn = new Promise<void>((resolve) => setTimeout(resolve, PAUSE_MS));
    checks.set(open, { verdicts: new Map(), marks: new Map(), turn });
  }
  return checks.get(open)!;
}

function keyOf({ before, after }: Sides): string {
  return [before.trace, before.id, after.trace, after.id].join();
}

export function excerptOf({ of }: OpenFunction, { before, after }: Sides): Promise<string> {
  return call("excerpt", { of, before, after });
}

export function verdictOf(open: OpenFunction, sides: Sides): Promise<Verdict> {
  const { verdicts } = checksOf(open);
  const verdict =
    verdicts.get(keyOf(sides)) ??
    excerptOf(open, sides)
      .then((excerpt) => callRunner("verdict", { excerpt }))
      .catch((error): Verdict => ({ kind: "couldNotExecute", cause: messageOf(error) }));
  verdicts.set(keyOf(sides), verdict);
  return verdict;
}

/** Nothing at first. A component that reads it is drawn again once the verdict has come. */
export function verdictInTime(open: OpenFunction, sides: Sides): Verdict | undefined {
  if (open.awaitsModule) return undefined;
  const own = checksOf(open);
  if (!own.marks.has(keyOf(sides))) {
    const mark = signal<Verdict>();
    own.marks.set(keyOf(sides), mark);
    own.turn = own.turn.then(async () => {
      if (currentFunction.peek() === open) mark.value = await verdictOf(open, sides);
    });
  }
  return own.marks.get(keyOf(sides))?.value;
}
