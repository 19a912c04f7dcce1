// The Upgrade button, which shows what it would change before it does.

import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { callOrder, closeTrace, openTrace } from "../core/client";
import type { Upgrade } from "../core/protocol";
import { DiffList, type Target } from "../diff/DiffList";
import { type Listing, loadListing } from "../diff/listing";
import { DiagnosticMessage } from "../frame/Messages";
import { host } from "../host";
import { isNarrow } from "../state/comparison";
import { input } from "../state/input";
import { edit } from "../state/editing";
import { useLoaded } from "../state/resource";
import { main } from "../state/traces";
import { DialogButton } from "../widgets/Dialog";
import { Empty, Some } from "../widgets/controls";

export function UpgradeButton(): VNode | null {
  const format = main.latest.value?.overview.format;
  if (!host().hasSite || (format !== "mir" && format !== "ir")) return null;
  return (
    <DialogButton label="Upgrade" title="Upgrade to LLVM 22's spelling" wide>
      {(close) => <Preview source={input.value?.text ?? ""} close={close} />}
    </DialogButton>
  );
}

function Preview({ source, close }: { source: string; close: () => void }): VNode {
  const [target, onTarget] = useState<Target>();
  const opening = useMemo(
    () => openTrace<Upgrade>((trace) => callOrder("upgrade", { trace, source })),
    [],
  );
  useEffect(
    () => () => void opening.then(([trace]) => closeTrace(trace)).catch(() => undefined),
    [],
  );
  const { value, error } = useLoaded(async (): Promise<[Upgrade, Listing?]> => {
    const [trace, upgrade] = await opening;
    if (upgrade.text === source) return [upgrade];
    const options = {
      compact: false,
      strict: true,
      unified: isNarrow.peek(),
      context: 2,
      readable: false,
    };
    return [
      upgrade,
      await loadListing({
        before: { trace, id: 0 },
        after: { trace, id: 1 },
        options,
        files: true,
      }),
    ];
  }, []);
  if (!value) return <Empty>{error ?? "Upgrading…"}</Empty>;

  const [{ text, diagnostics }, listing] = value;
  const apply = () => {
    edit(text);
    close();
  };
  return (
    <>
      {diagnostics.length > 0 && <h3>What the upgrade leaves to you</h3>}
      <div class="messages">
        <Some
          items={diagnostics}
          limit={100}
          noun="message"
          draw={(each) => <DiagnosticMessage {...each} />}
        />
      </div>
      {listing ? (
        <DiffList live={false} {...{ listing, target, onTarget }} />
      ) : (
        <Empty>
          {diagnostics.length > 0 ? "Nothing was respelled." : "There is nothing to respell."}
        </Empty>
      )}
      <div class="dialog-actions">
        <button class="button" onClick={close}>
          Cancel
        </button>
        <button class="button primary" disabled={!listing} onClick={apply}>
          Apply
        </button>
      </div>
    </>
  );
}
