// Makes a trace of an input: with the built-in engine, with the server's LLVM, or from a log.

import { exploreOnServer, startTrace } from "../api";
import type { JobOptions } from "../core/channel";
import { callOrder, closeTrace, hasOnlyViewer, loadCore, openTrace } from "../core/client";
import type { Order } from "../core/messages";
import type { Overview, Pick } from "../core/protocol";
import { BUILTIN, engineTitle, loadEngines } from "./engines";
import type { Input } from "./input";
import { messageOf } from "./resource";
import { ServerTrace } from "./serverTrace";

/** While the user types, the server is asked only in the pauses. */
const TYPING_PAUSE_MS = 400;

export interface Recipe {
  input: Input;
  engine?: string;
  pick: Pick;
  /** Whether the text may go to the server. */
  maySend: boolean;
}

export interface Product {
  recipe: Recipe;
  trace: number;
  overview: Overview;
  /** The engine that ran. A log has none. */
  engine?: string;
  /** The engine that would have run instead, if the text could go to the server. */
  withheld?: string;
  /** Why the built-in engine was passed over for this one. */
  obstacle?: string;
  /** Where the functions come from that are only listed. */
  server?: ServerTrace;
}

/** The server's LLVM gave no result, where the built-in engine still might. */
export class ServerFailure extends Error {}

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
  const { name, text: source = "", log, exploration, test, inputs, edited, served } = recipe.input;
  const request = { name, source: source.toWellFormed(), pick: recipe.pick };

  async function open(order: (trace: number) => Order, engine?: string, options?: JobOptions) {
    const [trace, overview] = await openTrace<Overview>(order, { signal, ...options });
    return { recipe, trace, overview, engine };
  }

  async function runOnServer(engine: string): Promise<Product> {
    report({ label: `Running ${engineTitle(engine)} on the server`, slow: true });
    if (edited) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    const asked = { ...request, engine, test, inputs };
    const { id, json } = await startTrace(asked, signal).catch((error) => {
      throw new ServerFailure(`${engineTitle(engine)} did not run. ${messageOf(error)}`);
    });
    const product = await open((trace) => callOrder("adopt", { trace, json }), engine);
    const isListed = product.overview.functions.some(({ extent }) => extent === "listed");
    return isListed ? { ...product, server: new ServerTrace(id, asked) } : product;
  }

  if (exploration) return open((trace) => callOrder("adopt", { trace, json: exploration }));
  if (log) {
    const onProgress = (fraction: number) =>
      report({ label: `Reading ${name}`, fraction, slow: true });
    onProgress(0);
    return open((trace) => ({ kind: "log", trace, file: log }), undefined, { onProgress });
  }
  const chosen = recipe.engine === BUILTIN ? undefined : recipe.engine;
  if (chosen && recipe.maySend) return runOnServer(chosen);

  report({ label: "Running the passes" });
  const json =
    served && hasOnlyViewer()
      ? await exploreOnServer({ ...request, engine: BUILTIN, inputs }, signal).catch(
          () => undefined,
        )
      : undefined;
  const builtin = await open(
    (trace) =>
      json ? callOrder("adopt", { trace, json }) : callOrder("explore", { trace, request, inputs }),
    BUILTIN,
  );
  if (json) loadCoreOnFirstTouch();
  if (chosen) return { ...builtin, withheld: chosen };
  const need = recipe.engine ? undefined : needOfLlvm(builtin);
  const llvm = need && (await loadEngines()).find(({ tools }) => tools.includes(need.tool));
  if (!llvm) return builtin;
  if (!recipe.maySend) return { ...builtin, withheld: llvm.id };
  closeTrace(builtin.trace);
  return { ...(await runOnServer(llvm.id)), obstacle: need.obstacle };
}

/** Hovers and edits need the core. Someone who only looks never loads it. */
function loadCoreOnFirstTouch(): void {
  const load = () => void loadCore().catch(() => undefined);
  for (const event of ["pointermove", "keydown"]) addEventListener(event, load, { once: true });
}

/**
 * The program of LLVM's that could serve where the built-in engine could not do what was asked.
 * The lists' statuses follow `try_test`, in `built_in.rs`, which has to decide the same.
 */
function needOfLlvm({
  overview,
  recipe,
}: Product): { tool: string; obstacle?: string } | undefined {
  const { format, notices, functions, test, run } = overview;
  if (format === "c") return { tool: "clang" };
  const notice = (id: string) => notices.find((each) => each.id === id);
  const missing = notice("not-built-in");
  if (missing) return { tool: "llc", obstacle: missing.message };

  // Our own code generator is there to be looked at, though its output is not LLVM's.
  const isOwnResult = notice("not-llvms") && functions.some(({ steps }) => steps > 0);
  const { pick } = recipe;
  if (isOwnResult || pick.kind === "command") return undefined;
  const followed = pick.kind === "runLine" ? pick.index : run;
  for (const { index, status } of test?.runs ?? []) {
    if (status.kind === "unsupported" && index === (followed ?? index)) {
      return { tool: "llc", obstacle: `RUN line ${index + 1} is unsupported: ${status.cause}.` };
    }
  }
  return undefined;
}
