// Puts a command together from a target and built-in passes.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { call } from "../core/client";
import type { Catalog, Overview } from "../core/protocol";
import { useLoaded } from "../state/resource";
import { setView } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { Select, Toggle } from "../widgets/controls";

/** An empty line goes back to what the file says. */
export function followCommand(line: string): void {
  setView({ cmd: line.trim() || undefined, run: undefined, at: undefined, since: undefined });
}

export function ChooserButton({ overview }: { overview: Overview }): VNode {
  const isNeeded = overview.functions.every(({ steps }) => steps === 0);
  return (
    <DialogButton
      label="Choose passes"
      title="Choose a target and passes"
      class={isNeeded ? "button primary" : "button quiet"}
    >
      {(close) => <Chooser {...{ overview, close }} />}
    </DialogButton>
  );
}

interface Props {
  overview: Overview;
  close: () => void;
}

function Chooser(props: Props): VNode | null {
  const { value } = useLoaded(() => call("catalog", {}), []);
  return value ? <Choices catalog={value} {...props} /> : null;
}

function Choices({ catalog, overview, close }: Props & { catalog: Catalog }): VNode {
  const tool = overview.format === "mir" ? "llc" : "opt";
  const known = overview.description.target;
  const givenFlags = overview.command?.match(/-m(?:triple|arch|cpu|attr)[= ]\S+/g)?.join(" ") ?? "";
  const own = known
    ? [{ title: `${known}, as the file says`, architecture: known, flags: givenFlags }]
    : [];
  const targets = [...own, ...catalog.targets];
  const [targetIndex, setTargetIndex] = useState(0);
  const [wanted, setWanted] = useState<string[]>();

  const target = targets[targetIndex];
  const offered = catalog.passes.filter(
    (pass) =>
      pass.tool === tool && (pass.architecture ?? target?.architecture) === target?.architecture,
  );
  const named = offered.filter(({ id }) => overview.command?.split(/ -|[ ,=']/).includes(id));
  const usual = (named.length > 0 ? named : offered.slice(0, 1)).map(({ id }) => id);
  const chosen = offered.map(({ id }) => id).filter((id) => (wanted ?? usual).includes(id));
  const passes = offered.some(({ id, legacy }) => legacy && chosen.includes(id))
    ? chosen.map((id) => `-${id}`).join(" ")
    : `${tool === "llc" ? "-run-pass" : "-passes"}=${chosen.join(",")}`;
  const line = [tool, target?.flags, chosen.length > 0 && passes].filter(Boolean).join(" ");

  return (
    <form
      class="chooser"
      onSubmit={(event) => (event.preventDefault(), followCommand(line), close())}
    >
      <h3>Target</h3>
      <Select
        label="Target"
        value={String(targetIndex)}
        options={targets.map(({ title }, index) => [String(index), title])}
        onChange={(index) => (setTargetIndex(Number(index)), setWanted(undefined))}
      />
      <h3>Built-in passes</h3>
      <div class="choices">
        {offered.map(({ id, title }) => (
          <Toggle
            checked={chosen.includes(id)}
            onChange={() =>
              setWanted(
                chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id],
              )
            }
          >
            <span>
              <code>{id}</code> <span class="soft">{title}</span>
            </span>
          </Toggle>
        ))}
      </div>
      {offered.length === 0 && (
        <p class="soft">
          There is none for this target. An LLVM engine runs any command that you type.
        </p>
      )}
      <div class="dialog-actions">
        <code>{line}</code>
        <button class="button primary" disabled={chosen.length === 0}>
          Run
        </button>
      </div>
    </form>
  );
}
