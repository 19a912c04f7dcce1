import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { call } from "../core/client";
import { type OpenFunction, goToStep } from "../state/position";
import { messageOf } from "../state/resource";
import { placeField } from "../state/selection";
import { useShortcuts } from "../state/shortcuts";
import { param, setView } from "../state/view";

/** One field for two searches: passes by name as you type, and on Enter a text in the code. */
export function PassFilter({ open }: { open: OpenFunction }): VNode {
  const field = useRef<HTMLInputElement>(null);
  const [outcome, setOutcome] = useState<string>();
  const text = param("filter") ?? "";
  useShortcuts({ f: () => field.current?.select() });

  async function findFirstAppearance(): Promise<string> {
    const place = await call("first_appearance", { of: open.of, text });
    if (!place) return `“${text}” never appears in this function.`;
    goToStep(place.step, { ...placeField(place), filter: undefined });
    field.current?.blur();
    const pass = open.steps[place.step]?.pass.id;
    return place.side === "before"
      ? `“${text}” is there before ${pass}.`
      : `“${text}” first appears in ${pass}.`;
  }

  return (
    <form
      class="pass-filter"
      onSubmit={(event) => {
        event.preventDefault();
        if (text) findFirstAppearance().then(setOutcome, (error) => setOutcome(messageOf(error)));
      }}
    >
      <input
        ref={field}
        class="field"
        type="search"
        aria-label="Filter passes, or find a text in the code"
        placeholder="Filter, or find code"
        value={text}
        onInput={({ currentTarget }) => {
          setOutcome(undefined);
          setView({ filter: currentTarget.value || undefined }, "replace");
        }}
      />
      {text && !outcome && <button class="link">Find where “{text}” first appears ↵</button>}
      <output class="soft">{outcome}</output>
    </form>
  );
}
