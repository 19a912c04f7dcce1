// The function's size along its pipeline. A click goes to the nearest pass that changed it.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "../core/client";
import { type OpenFunction, goToStep, hasChanged } from "../state/position";
import { useLoaded } from "../state/resource";
import { count } from "../widgets/text";
import type { Phase } from "./phases";

/** The diff on show asks the core first. */
const DELAY_MS = 150;

interface Props {
  open: OpenFunction;
  phases: Phase[];
  current: number;
}

export function SizePlot({ open: { of, steps }, phases, current }: Props): VNode | null {
  const { value: sizes } = useLoaded(async () => {
    await new Promise((resolve) => setTimeout(resolve, DELAY_MS));
    return call("sizes", { of });
  }, [steps]);
  const [pointed, setPointed] = useState<number>();
  if (sizes === null) return null;
  if (sizes?.length !== steps.length) return <div class="size-plot" />;

  const most = sizes.reduce((a, b) => Math.max(a, b), 1);
  const outline = sizes.map((size, index) =>
    size === sizes[index - 1] ? "" : `H${index}V${most - size}`,
  );
  const shown = pointed ?? (current < 0 ? steps.length - 1 : current);

  function nearestChange({ clientX, currentTarget }: MouseEvent): number {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    const distance = (index: number) =>
      Math.abs(index + 0.5 - ((clientX - left) / width) * steps.length);
    const changed = [...steps.keys()].filter((index) => hasChanged(steps[index]!));
    return changed.reduce((a, b) => (distance(b) < distance(a) ? b : a), changed[0] ?? 0);
  }

  return (
    <div class="size-plot">
      <svg
        viewBox={`0 0 ${steps.length} ${most}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Instructions along the pipeline: ${sizes[0]} at first, ${most} at most, ${sizes.at(-1)} in the end`}
        onPointerMove={(event) => setPointed(nearestChange(event))}
        onPointerLeave={() => setPointed(undefined)}
        onClick={(event) => goToStep(nearestChange(event))}
      >
        <path class="area" d={`M0,${most}${outline.join("")}H${steps.length}V${most}z`} />
        <path
          class="borders"
          d={phases
            .slice(1)
            .map(({ start }) => `M${start},0V${most}`)
            .join("")}
        />
        <path class="cursor" d={`M${shown + 0.5},0V${most}`} />
      </svg>
      <p class="soft">
        {count(sizes[shown]!, "instruction")} after {steps[shown]!.pass.id}
      </p>
    </div>
  );
}
