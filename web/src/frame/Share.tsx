import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type SecondFile, storeLink } from "../api";
import { call } from "../core/client";
import { siteUrl } from "../root";
import { fragmentOf } from "../state/address";
import { type Input, input, secondInput } from "../state/input";
import { useLoaded } from "../state/resource";
import { type View, encodeView, view } from "../state/view";
import { DialogButton } from "../widgets/Dialog";
import { WithHeaders } from "./ShareHeaders";

const absolute = (path: string): string => new URL(siteUrl(path), location.href).href;

export function ShareButton(): VNode | null {
  if (!input.value) return null;
  const file = fileOf(input.value);
  return (
    <DialogButton label="Share" title="Share this view" shortcut="s" class="button primary">
      {() =>
        file ? (
          <LinksTo file={file} />
        ) : (
          <p>
            This log is too large for a link. To pass it on, write the whole explorer into one file:{" "}
            <code>passlens trace LOG --html report.html</code>
          </p>
        )
      }
    </DialogButton>
  );
}

function fileOf({ name, text }: Input): SecondFile | undefined {
  return text === undefined ? undefined : { name, source: text.toWellFormed() };
}

/** Where a bundle's command and headers start. */
const BUNDLE_MARK = "\n//--- passlens file: ";

function LinksTo({ file }: { file: SecondFile }): VNode {
  const { test, inProject, served } = input.value ?? {};
  const [other, { fields }] = [secondInput.value, view.peek()];
  if (!inProject || !test) return <Links file={file} other={other} fields={{ ...fields, test }} />;
  // These commands name this server's folders. The bundle has a command of its own.
  const { vs, vsCmd } = fields;
  const portable = { ...fields, cmd: undefined, vsCmd: undefined, vs: vsCmd ? undefined : vs };
  return (
    <WithHeaders file={file} test={test} served={served}>
      {({ source }) => {
        const text = other?.text?.concat(source.slice(source.indexOf(BUNDLE_MARK)));
        return (
          <>
            {vsCmd && (
              <p class="message warning">A link leaves out the comparison with another command.</p>
            )}
            <Links
              file={{ ...file, source }}
              other={other && { ...other, text }}
              fields={portable}
            />
          </>
        );
      }}
    </WithHeaders>
  );
}

function Links(props: {
  file: SecondFile;
  other?: Input;
  fields: View & { test?: string };
}): VNode {
  const { file, other, fields } = props;
  const [attempts, setAttempts] = useState(0);
  const second = other && fileOf(other);
  const link = { ...file, second, view: encodeView(fields) };
  const long = useLoaded(async () => {
    const encode = ({ name, source }: SecondFile) => call("encode_link", { name, text: source });
    const embedded = await Promise.all([encode(file), second && encode(second)]);
    return absolute(`explore#${fragmentOf(fields, ...embedded)}`);
  }, []);
  const holds = second ? "both files and the view" : "the text and the view";
  const short = useLoaded(
    () => (attempts > 0 ? storeLink(link).then(({ path }) => absolute(path)) : undefined),
    [attempts],
  );
  return (
    <>
      {other && !second && (
        <p class="message warning">
          A link leaves out the comparison with {other.name}, which is too large for one.
        </p>
      )}
      <p class="soft">
        A link does not hold the sizes of the panes, the graph's zoom or the filter of functions.
      </p>
      <h3>Self-contained link</h3>
      <p class="soft">It holds {holds}, and opens on any passlens server. Nothing is stored.</p>
      <LinkField label="Self-contained link" {...long} />
      <h3>Short link</h3>
      <p class="soft">
        This sends {holds} to {location.host}, which keeps them for good.
      </p>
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
