import type { VNode } from "preact";
import { type NameMention, fetchMentions } from "../api";
import { input } from "../state/input";
import { useLoaded } from "../state/resource";
import { setView } from "../state/view";
import { Some } from "../widgets/controls";
import { count } from "../widgets/text";

/** Where the file defines and uses the name under the cursor. */
export function Names({ name }: { name: string | undefined }): VNode | null {
  const source = input.value?.text ?? "";
  const { value, error } = useLoaded(
    () => (name ? fetchMentions(source, name).then((found) => ({ name, ...found })) : undefined),
    [name],
  );
  if (!value) return error ? <p class="names soft">{error}</p> : null;
  return (
    <details class="names">
      <summary>
        <code>{value.name}</code> {count(value.definitions.length, "definition")},{" "}
        {count(value.uses.length, "use")}
      </summary>
      <Lines role="def" mentions={value.definitions} />
      <Lines role="use" mentions={value.uses} />
    </details>
  );
}

function Lines({ role, mentions }: { role: string; mentions: NameMention[] }): VNode {
  const draw = ({ line, text }: NameMention) => (
    <button class="quote" onClick={() => setView({ line: String(line) }, "replace")}>
      <span class="quote-place">
        {role} {line}
      </span>
      <code>{text.trim()}</code>
    </button>
  );
  return <Some items={mentions} limit={50} noun="line" draw={draw} />;
}
