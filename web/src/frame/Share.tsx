import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type StoredLink, storeLink } from "../api";
import { call } from "../core/client";
import { siteUrl } from "../root";
import { input } from "../state/input";
import { useLoaded } from "../state/resource";
import { encodeView, view } from "../state/view";
import { DialogButton } from "../widgets/Dialog";

const absolute = (path: string): string => new URL(siteUrl(path), location.href).href;

export function ShareButton(): VNode | null {
  if (!input.value) return null;
  const { name, text: source } = input.value;
  return (
    <DialogButton label="Share" title="Share this view" shortcut="s" class="button primary">
      {() =>
        source === undefined ? (
          <p>
            This log is too large for a link. To pass it on, write the whole explorer into one file:{" "}
            <code>passlens trace LOG --html report.html</code>
          </p>
        ) : (
          <Links name={name} source={source.toWellFormed()} view={encodeView(view.peek().fields)} />
        )
      }
    </DialogButton>
  );
}

function Links(link: StoredLink): VNode {
  const [attempts, setAttempts] = useState(0);
  const long = useLoaded(async () => {
    const embedded = await call("encode_link", { name: link.name, text: link.source });
    return absolute(`explore#${[link.view, embedded].filter(Boolean).join("&")}`);
  }, []);
  const short = useLoaded(
    () => (attempts > 0 ? storeLink(link).then(({ path }) => absolute(path)) : undefined),
    [attempts],
  );
  return (
    <>
      <h3>Self-contained link</h3>
      <p class="soft">
        It holds the text and the view, and opens on any passlens server. Nothing is stored.
      </p>
      <LinkField label="Self-contained link" {...long} />
      <h3>Short link</h3>
      <p class="soft">This server keeps the text and the view for good.</p>
      <LinkField label="Short link" {...short} />
      {!short.value && (
        <button class="button" onClick={() => setAttempts(attempts + 1)}>
          Make a short link
        </button>
      )}
    </>
  );
}

function LinkField({
  label,
  value,
  error,
}: {
  label: string;
  value?: string;
  error?: string;
}): VNode | null {
  const [copied, setCopied] = useState(false);
  // Browsers have no clipboard for pages that come over plain HTTP.
  const copy = () =>
    void (navigator.clipboard as Clipboard | undefined)?.writeText(value ?? "").then(
      () => setCopied(true),
      () => setCopied(false),
    );
  useEffect(() => void (value && copy()), [value]);
  if (error) {
    return (
      <p class="message error" role="alert">
        {error}
      </p>
    );
  }
  if (!value) return null;
  return (
    <div class="field-row">
      <input
        class="field"
        readOnly
        aria-label={label}
        value={value}
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
      {isSecureContext && (
        <button class="button" aria-live="polite" onClick={copy} onBlur={() => setCopied(false)}>
          {copied ? "✓ Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
