import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count } from "./text";

interface SelectProps {
  label: string;
  value: string;
  options: readonly (readonly [value: string, text: string])[];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps): VNode {
  return (
    <select
      class="field"
      aria-label={label}
      title={label}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
    >
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface ToggleProps {
  checked: boolean;
  onChange: () => void;
  title?: string;
  children: ComponentChildren;
}

export function Toggle({ checked, onChange, title, children }: ToggleProps): VNode {
  return (
    <label class="toggle" title={title}>
      <input type="checkbox" checked={checked} onChange={onChange} />
      {children}
    </label>
  );
}

interface IconButtonProps {
  label: string;
  onClick: () => void;
  disabled?: boolean;
  children: string;
}

export function IconButton({ label, children, ...rest }: IconButtonProps): VNode {
  return (
    <button class="button quiet icon" aria-label={label} title={label} {...rest}>
      {children}
    </button>
  );
}

interface StepperProps {
  at: number;
  total: number;
  /** What one step is called. */
  unit: string;
  onSeek: (to: number) => void;
}

export function Stepper({ at, total, unit, onSeek }: StepperProps): VNode {
  return (
    <span class="stepper-controls">
      <IconButton label="Back to the start" onClick={() => onSeek(0)} disabled={at === 0}>
        ↺
      </IconButton>
      <IconButton label={`One ${unit} back`} onClick={() => onSeek(at - 1)} disabled={at === 0}>
        ‹
      </IconButton>
      <input
        type="range"
        aria-label={`The ${unit}s so far`}
        max={total}
        value={at}
        onInput={({ currentTarget }) => onSeek(currentTarget.valueAsNumber)}
      />
      <IconButton
        label={`One ${unit} forward`}
        onClick={() => onSeek(at + 1)}
        disabled={at === total}
      >
        ›
      </IconButton>
    </span>
  );
}

/** Handles the change of a file input, so that the same file can be chosen again. */
export function takeFile(onFile: (file: File) => void): (event: Event) => void {
  return ({ currentTarget }) => {
    const picker = currentTarget as HTMLInputElement;
    const file = picker.files?.[0];
    if (file) onFile(file);
    picker.value = "";
  };
}

export function FileButton(props: { onFile: (file: File) => void; children: string }): VNode {
  return (
    <label class="button file-button">
      {props.children}
      <input type="file" class="visually-hidden" onChange={takeFile(props.onFile)} />
    </label>
  );
}

interface SomeProps<T> {
  items: readonly T[];
  /** How many are drawn at first. */
  limit: number;
  noun: string;
  draw: (item: T, index: number) => ComponentChildren;
}

/** The first items of a list that is usually short, and a button for more. */
export function Some<T>({ items, limit, noun, draw }: SomeProps<T>): VNode {
  const [extra, setExtra] = useState(0);
  const hidden = items.length - limit - extra;
  return (
    <>
      {items.slice(0, limit + extra).map(draw)}
      {hidden > 0 && (
        <button class="link" onClick={() => setExtra(extra + 100)}>
          {count(hidden, `more ${noun}`)}
        </button>
      )}
    </>
  );
}

/** Fills a view that has nothing to show, and says why. */
export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <div class="empty">{children}</div>;
}
