import type { VNode } from "preact";
import { call } from "../core/client";
import type { NamePlace } from "../core/protocol";
import { input } from "../state/input";
import { currentFunction } from "../state/position";
import { useLoaded } from "../state/resource";
import { setView } from "../state/view";
import { Some } from "../widgets/controls";
import { count } from "../widgets/text";

/** Where the name under the cursor is defined and used: in this function, if it is local to one. */
export function Names({ name }: { name: string | undefined }): VNode | null {
  const source = input.value?.text?.toWellFormed() ?? "";
  const scope = (/^[%$]/.test(name ?? "") && currentFunction.value?.summary.name) || null;
  const { value } = useLoaded(
    () =>
      name
        ? call("occurrences", { source, name, scope }).then((found) => ({ name, ...found }))
        : undefined,
    [name, scope, source],
  );
  if (!value) return null;
  const { definitions, uses, liveIns } = value;
  if (definitions.length + uses.length + liveIns.length === 0) return null;
  return (
    <details class="names">
      <summary>
        <code>{value.name}</code> {count(definitions.length, "definition")},{" "}
        {count(uses.length, "use")}
      </summary>
      <Lines role="def" places={definitions} />
      <Lines role="live-in" places={liveIns} />
      <Lines role="use" places={uses} />
    </details>
  );
}

function Lines({ role, places }: { role: string; places: NamePlace[] }): VNode {
  const draw = ({ line, text }: NamePlace) => (
    <button class="quote" onClick={() => setView({ line: String(line) }, "replace")}>
      <span class="quote-place">
        {role} {line}
      </span>
      <code>{text}</code>
    </button>
  );
  return <Some items={places} limit={50} noun="line" draw={draw} />;
}
