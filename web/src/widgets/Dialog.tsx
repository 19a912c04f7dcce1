import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useShortcuts } from "../state/shortcuts";
import { classes } from "./text";

interface Props {
  label: ComponentChildren;
  title: string;
  class?: string;
  shortcut?: string;
  wide?: boolean;
  /** Drawn only while the dialog is open. */
  children: (close: () => void) => ComponentChildren;
}

/** A button, and the modal dialog that it opens. */
export function DialogButton({ label, title, shortcut, wide, children, ...rest }: Props): VNode {
  const [open, setOpen] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useShortcuts(shortcut ? { [shortcut]: () => setOpen(true) } : {});
  useLayoutEffect(() => dialog.current?.showModal(), [open]);
  return (
    <>
      <button class={rest.class ?? "button"} title={title} onClick={() => setOpen(true)}>
        {label}
      </button>
      {open && (
        <dialog
          ref={dialog}
          class={classes("dialog", wide && "wide")}
          aria-label={title}
          onClose={() => setOpen(false)}
          onMouseDown={({ target }) => target === dialog.current && close()}
        >
          <div class="dialog-title">
            <h2>{title}</h2>
            <button class="button quiet" aria-label="Close" onClick={close}>
              ✕
            </button>
          </div>
          <div class="dialog-body">{children(close)}</div>
        </dialog>
      )}
    </>
  );
}
