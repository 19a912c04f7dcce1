// Makes a trace of an input: with the built-in engine, with the server's LLVM, or from a log.

import { exploreOnServer } from "../api";
import type { JobOptions } from "../core/channel";
import { callOrder, closeTrace, hasOnlyViewer, loadCore, openTrace } from "../core/client";
import type { Order } from "../core/messages";
import type { Overview, Pick } from "../core/protocol";
import { BUILTIN, engineTitle, loadEngines } from "./engines";
import type { Input } from "./input";

/** While the user types, the server is asked only in the pauses. */
const TYPING_PAUSE_MS = 400;

export interface Recipe {
  input: Input;
  engine?: string;
  pick: Pick;
}

export interface Product {
  recipe: Recipe;
  trace: number;
  overview: Overview;
  /** The engine that ran. A log has none. */
  engine?: string;
}

export interface Progress {
  label: string;
  fraction?: number;
  /** Slow work is given up as soon as something else is wanted. */
  slow?: boolean;
}

export async function produce(
  recipe: Recipe,
  signal: AbortSignal,
  report: (progress: Progress) => void,
): Promise<Product> {
  const { name, text: source = "", log, exploration, test, edited, served } = recipe.input;
  const request = { name, source: source.toWellFormed(), pick: recipe.pick };

  async function open(order: (trace: number) => Order, engine?: string, options?: JobOptions) {
    const [trace, overview] = await openTrace<Overview>(order, { signal, ...options });
    return { recipe, trace, overview, engine };
  }

  async function runOnServer(engine: string): Promise<Product> {
    report({ label: `Running ${engineTitle(engine)} on the server`, slow: true });
    if (edited) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const json = await exploreOnServer({ ...request, engine, test }, signal);
    return open((trace) => callOrder("adopt", { trace, json }), engine);
  }

  if (exploration) return open((trace) => callOrder("adopt", { trace, json: exploration }));
  if (log) {
    const onProgress = (fraction: number) =>
      report({ label: `Reading ${name}`, fraction, slow: true });
    onProgress(0);
    return open((trace) => ({ kind: "log", trace, file: log }), undefined, { onProgress });
  }
  if (recipe.engine && recipe.engine !== BUILTIN) return runOnServer(recipe.engine);

  report({ label: "Running the passes" });
  const json =
    served && hasOnlyViewer()
      ? await exploreOnServer({ ...request, engine: BUILTIN }, signal).catch(() => undefined)
      : undefined;
  const builtin = await open(
    (trace) =>
      json ? callOrder("adopt", { trace, json }) : callOrder("explore", { trace, request }),
    BUILTIN,
  );
  if (json) loadCoreOnFirstTouch();
  const tool = recipe.engine ? undefined : missingTool(builtin);
  const llvm = tool && (await loadEngines()).find(({ tools }) => tools.includes(tool));
  if (!llvm) return builtin;
  closeTrace(builtin.trace);
  return runOnServer(llvm.id);
}

/** Hovers and edits need the core. Someone who only looks never loads it. */
function loadCoreOnFirstTouch(): void {
  const load = () => void loadCore().catch(() => undefined);
  for (const event of ["pointermove", "keydown"]) addEventListener(event, load, { once: true });
}

/** The program of LLVM's that could serve where the built-in engine ran no pass. */
function missingTool({ overview }: Product): string | undefined {
  if (overview.functions.some(({ steps }) => steps > 0)) return undefined;
  if (overview.format === "c") return "clang";
  return overview.notices.some(({ id }) => id === "not-built-in") ? "llc" : undefined;
}
