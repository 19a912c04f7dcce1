import type { VNode } from "preact";
import { Select } from "../widgets/controls";
import { FILLS, chooseInput } from "./address";
import type { Fill, Input, Signature } from "./protocol";

export function InputForm({ signature, input }: { signature: Signature; input: Input }): VNode {
  return (
    <div class="strip run-input" role="group" aria-label="Input">
      {signature.parameters.map(([name, role], index) => (
        <Field
          key={name}
          label={name}
          title={`${name}: ${role}`}
          value={input.arguments[index] ?? ""}
          onChange={(text) =>
            chooseInput({ ...input, arguments: input.arguments.with(index, text) })
          }
        />
      ))}
      <label>
        memory
        <Select
          label="What memory holds"
          value={input.memory}
          options={FILLS}
          onChange={(memory) => chooseInput({ ...input, memory: memory as Fill })}
        />
      </label>
      <Field
        label="seed"
        title="Decides memory, the other registers, and what calls return"
        value={String(input.seed)}
        onChange={(text) => chooseInput({ ...input, seed: Math.abs(parseInt(text)) || 0 })}
      />
    </div>
  );
}

interface FieldProps {
  label: string;
  title: string;
  value: string;
  onChange: (text: string) => void;
}

/** Takes effect on Enter or on leaving it, as half a number is no input. */
function Field({ label, title, value, onChange }: FieldProps): VNode {
  return (
    <label title={title}>
      {label}
      <input
        key={value}
        class="field"
        size={Math.min(Math.max(value.length, 3), 60)}
        spellcheck={false}
        defaultValue={value}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      />
    </label>
  );
}
