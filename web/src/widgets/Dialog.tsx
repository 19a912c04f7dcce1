import { type ComponentChildren, type VNode, createPortal } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useShortcuts } from "../state/shortcuts";
import { classes } from "./words";

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Drawn only while the dialog is open. */
  children: (close: () => void) => ComponentChildren;
}

interface Props extends DialogProps {
  label: ComponentChildren;
  class?: string;
  shortcut?: string;
}

/** For when what a dialog is about has gone. */
export function closeDialogs(): void {
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
}

/** A button, and the modal dialog that it opens. */
export function DialogButton({ label, shortcut, class: look, ...dialog }: Props): VNode {
  const [open, setOpen] = useState(false);
  useShortcuts(shortcut ? { [shortcut]: () => setOpen(true) } : {});
  return (
    <>
      <button
        class={look ?? "button"}
        title={dialog.title}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        {label}
      </button>
      {/* Beside its button, it would take on the styles of whatever bar that stands in. */}
      {open && createPortal(<Dialog {...dialog} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

/** Shows it. When the focused control vanishes, the focus would fall to the page behind. */
function showAndHoldFocus(dialog: HTMLDialogElement): () => void {
  dialog.showModal();
  const changes = new MutationObserver(() => {
    if (dialog.open && !dialog.contains(document.activeElement)) dialog.focus();
  });
  changes.observe(dialog, { childList: true, subtree: true });
  return () => changes.disconnect();
}

function Dialog({ title, wide, children, onClose }: DialogProps & { onClose: () => void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const close = () => dialog.current?.close();
  useLayoutEffect(() => showAndHoldFocus(dialog.current!), []);
  return (
    <dialog
      ref={dialog}
      class={classes("dialog", wide && "wide")}
      aria-label={title}
      tabIndex={-1}
      onClose={onClose}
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
  );
}
