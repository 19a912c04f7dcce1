// A log that is too large for a link is shared as its trace, which holds each distinct line once.

import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { SecondFile } from "../api";
import { call } from "../core/client";
import { nameOf } from "../state/names";
import { currentFunction } from "../state/position";
import type { Product } from "../state/produce";
import { useLoaded } from "../state/resource";
import { Select } from "../widgets/controls";
import { count } from "../widgets/text";

interface Props {
  /** The trace of each file that is such a log. */
  logs: (Product | undefined)[];
  children: (files: (SecondFile | undefined)[]) => ComponentChildren;
}

export function WithTraces({ logs, children }: Props): VNode {
  const open = currentFunction.value?.summary;
  const [isWhole, setWhole] = useState(false);
  const only = isWhole ? null : (open?.name ?? null);
  const { value, error } = useLoaded(async () => {
    const condense = async ({ trace, overview: { diagnostics }, recipe }: Product) => ({
      name: recipe.input.name,
      source: await call("condense", { trace, function: only, diagnostics }),
    });
    return { only, files: await Promise.all(logs.map(async (log) => log && condense(log))) };
  }, [only, ...logs.map((log) => log?.trace)]);
  const functions = Math.max(...logs.map((log) => log?.overview.functions.length ?? 0));
  return (
    <>
      <div class="field-row">
        <p>A link holds the log's trace, not its text.</p>
        {open && functions > 1 && (
          <Select
            label="Functions to share"
            value={isWhole ? "all" : ""}
            options={[
              ["", `Only ${nameOf(open)}`],
              ["all", `All ${count(functions, "function")}`],
            ]}
            onChange={(value) => setWhole(value === "all")}
          />
        )}
      </div>
      {error && <p class="message error">{error}</p>}
      {value?.only === only && children(value.files)}
    </>
  );
}
