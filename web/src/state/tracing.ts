// Source code opens as a list of functions. This traces the one on show, and then those that are
// likely to be next.

import { effect, untracked } from "@preact/signals";
import { callOrder, extendTrace } from "../core/client";
import type { Addition, Extent, Overview } from "../core/protocol";
import { functionName } from "./position";
import type { Product } from "./produce";
import { messageOf } from "./resource";
import type { Runner } from "./runner";
import { comparesTraces, main, second } from "./traces";

/** Each costs a compile on either side. */
const MOST_COMPARED_UNASKED = 40;

const LABELS = { steps: "Tracing the function", whole: "Replaying its passes" };

function withAddition(overview: Overview, index: number, added: Addition): Overview {
  const merged = <T>(old: T[], more: T[]) => [
    ...new Map([...old, ...more].map((each) => [JSON.stringify(each), each])).values(),
  ];
  const isKept = ({ id }: { id: string }) => !added.notices.some((notice) => notice.id === id);
  return {
    ...overview,
    functions: overview.functions.with(index, added.function),
    diagnostics: merged(overview.diagnostics, added.diagnostics),
    notices: [...overview.notices.filter(isKept), ...added.notices],
  };
}

/** The indexes of the user's own functions that are only listed, the nearest to `index` first. */
function nearestUntraced({ functions }: Overview, index: number): number[] {
  const distance = (other: number) => Math.abs(other - index - 0.25);
  return [...functions.keys()]
    .filter((other) => functions[other]!.extent === "listed" && !functions[other]!.library)
    .sort((a, b) => distance(a) - distance(b));
}

async function traceFunction(runner: Runner, name: string, signal: AbortSignal): Promise<void> {
  const shown = (): Product => runner.shown.peek()!;
  const { trace, server, overview, recipe } = shown();
  const current = overview.functions.findIndex((each) => each.name === name);
  if (!server || current < 0) return;

  async function add(index: number, extent: Extent): Promise<void> {
    const json = await server!.part(overview.functions[index]!.name, extent);
    signal.throwIfAborted();
    const order = callOrder("extend", { of: { trace, function: index }, json });
    const added = await extendTrace<Addition>(trace, order);
    if (runner.shown.peek()?.trace === trace)
      runner.amend(withAddition(shown().overview, index, added));
    signal.throwIfAborted();
  }

  const advance = async (from: Extent, to: keyof typeof LABELS) => {
    if (shown().overview.functions[current]!.extent !== from) return;
    runner.adding.value = { label: LABELS[to] };
    await add(current, to);
  };

  try {
    await advance("listed", "steps");
    if (runner === main) await advance("steps", "whole");
  } catch (error) {
    if (signal.aborted) return;
    const isCancelled = error instanceof DOMException && error.name === "AbortError";
    const message = isCancelled ? "Cancelled." : `\`${name}\` was not traced. ${messageOf(error)}`;
    runner.failure.value = { message, recipe, onServer: false, isOfFunction: true };
    return;
  } finally {
    if (!signal.aborted) runner.adding.value = undefined;
  }

  // A failure here comes again, and is then shown, when the user asks for that function.
  const others = nearestUntraced(shown().overview, current);
  try {
    if (comparesTraces.peek()) {
      for (const index of others.slice(0, MOST_COMPARED_UNASKED)) await add(index, "steps");
    } else {
      for (const index of others.filter((other) => Math.abs(other - current) === 1)) {
        await server.part(overview.functions[index]!.name, "steps");
        signal.throwIfAborted();
      }
    }
  } catch {
    return;
  }
}

export function keepFunctionTraced(): void {
  for (const runner of [main, second]) {
    effect(() => {
      const [server, name] = [runner.server.value, functionName.value];
      // A comparison wants more functions.
      void comparesTraces.value;
      if (!server || name === undefined) return undefined;
      const work = new AbortController();
      untracked(() => {
        server.stop(name);
        if (runner.failure.peek()?.isOfFunction) runner.failure.value = undefined;
        void traceFunction(runner, name, work.signal);
      });
      return () => {
        work.abort();
        runner.adding.value = undefined;
      };
    });
  }
}
