// The options of the Diff and the Graph.

import type { VNode } from "preact";
import { CompareButton } from "../frame/Compare";
import { isNarrow } from "../state/comparison";
import { OVERLAYS, overlay } from "../state/notes";
import { useShortcuts } from "../state/shortcuts";
import { overview } from "../state/traces";
import { type ViewKey, param, setView, toggleParam } from "../state/view";
import { Select, Toggle } from "../widgets/controls";

const OVERLAY_CHOICES = [["", "No overlay"], ...Object.entries(OVERLAYS)] as const;

function showOverlay(id: string | undefined): void {
  setView({ overlay: id || undefined });
}

/** A switch that is off unless the address has its field. */
export function ViewToggle({
  field,
  ...rest
}: {
  field: ViewKey;
  title: string;
  children: string;
}): VNode {
  return <Toggle checked={Boolean(param(field))} onChange={() => toggleParam(field)} {...rest} />;
}

/** For a trace that has mangled names. */
export function SymbolsToggle(): VNode | null {
  if (!param("symbols") && !overview.value?.functions.some(({ readable }) => readable)) return null;
  return (
    <ViewToggle field="symbols" title="Show mangled symbols in the code, as LLVM printed them">
      Symbols
    </ViewToggle>
  );
}

export function SharedControls(): VNode {
  const place = OVERLAY_CHOICES.findIndex(([id]) => id === (overlay.value ?? ""));
  useShortcuts({
    c: () => toggleParam("full"),
    o: () => showOverlay(OVERLAY_CHOICES[place + 1]?.[0]),
  });
  return (
    <>
      <Toggle
        checked={!param("full")}
        onChange={() => toggleParam("full")}
        title="Hide renamable, kill flags, default predicates, memory operands and debug data"
      >
        Compact
      </Toggle>
      <ViewToggle field="strict" title="Count renumbering and the order of live-ins as changes">
        Strict
      </ViewToggle>
      <SymbolsToggle />
      <Select
        label="Overlay"
        value={overlay.value ?? ""}
        options={OVERLAY_CHOICES}
        onChange={showOverlay}
      />
      <CompareButton />
    </>
  );
}

export function DiffControls(): VNode {
  useShortcuts({ u: () => toggleParam("unified") });
  return (
    <>
      {!isNarrow.value && (
        <Select
          label="Layout"
          value={param("unified") ?? ""}
          options={[
            ["", "Split"],
            ["1", "Unified"],
          ]}
          onChange={() => toggleParam("unified")}
        />
      )}
      <SharedControls />
    </>
  );
}
