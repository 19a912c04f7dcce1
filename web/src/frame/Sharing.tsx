import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type SecondFile, storeLink } from "../api";
import { call } from "../core/client";
import { host } from "../host";
import { siteUrl } from "../root";
import { fragmentOf } from "../state/address";
import { comparison } from "../state/comparison";
import { type Input, input, secondInput } from "../state/input";
import { currentStep, functionName, stepDetail, stepName } from "../state/position";
import { useLoaded } from "../state/resource";
import { main, second } from "../state/traces";
import { type View, encodeView, view } from "../state/view";
import { WithHeaders } from "./ShareHeaders";
import { WithTraces } from "./ShareLog";
import { asMarkdown } from "./markdown";

const absolute = (path: string): string => new URL(siteUrl(path), location.href).href;

/** Chromium opens no longer address. */
const LONGEST_ADDRESS = 2_000_000;
/** A comment of a review has to hold the diff too. */
const LONGEST_IN_MARKDOWN = 20_000;

export function Sharing(): VNode {
  const files = [input.value, secondInput.value];
  const isLarge = (file?: Input) => file !== undefined && file.text === undefined;
  if (!files.some(isLarge)) return <LinksTo file={fileOf(files[0]!)} other={files[1]} />;
  const logs = [main, second].map((runner, index) =>
    isLarge(files[index]) ? runner.shown.value : undefined,
  );
  if (
    logs.some((log, index) => isLarge(files[index]) && log?.recipe.input.log !== files[index]!.log)
  )
    return <p>A link needs the whole log to be read.</p>;
  return (
    <WithTraces logs={logs}>
      {(traces) => {
        const [first, other] = files.map(
          (file, index) => file && { ...file, text: traces[index]?.source ?? file.text },
        );
        return <LinksTo file={fileOf(first!)} other={other} />;
      }}
    </WithTraces>
  );
}

function fileOf({ name, text = "" }: Input): SecondFile {
  return { name, source: text.toWellFormed() };
}

/** Where a bundle's command and headers start. */
const BUNDLE_MARK = "\n//--- passlens file: ";

function LinksTo({ file, other }: { file: SecondFile; other?: Input }): VNode {
  const { test, inProject, served } = input.value ?? {};
  // A trace of one function has to open on the same step as the whole did.
  const step = input.value?.log && currentStep.peek();
  const place = step && { fn: functionName.peek(), pass: stepName(step) };
  const fields = { ...view.peek().fields, ...place };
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
  const secondFile = other && fileOf(other);
  const inputs = input.peek()?.inputs;
  const link = { ...file, second: secondFile, inputs, view: encodeView(fields) };
  const long = useLoaded(async () => {
    const encode = ({ name, source }: SecondFile, inputs?: string) =>
      call("encode_link", { name, text: source, inputs });
    const embedded = await Promise.all([
      encode(file, JSON.stringify(inputs)),
      secondFile && encode(secondFile),
    ]);
    const address = absolute(`explore#${fragmentOf(fields, ...embedded)}`);
    if (address.length <= LONGEST_ADDRESS) return address;
    throw new Error(`This is too much for an address, which can have ${LONGEST_ADDRESS / 1e6} MB.`);
  }, []);
  const holds = `${secondFile ? "both files" : "the text"}${inputs ? ", its inputs" : ""} and the view`;
  const short = useLoaded(
    () => (attempts > 0 ? storeLink(link).then(({ path }) => absolute(path)) : undefined),
    [attempts],
  );
  return (
    <>
      <p class="soft">
        A link does not hold the sizes of the panes, the graph's zoom or the filter of functions.
      </p>
      <h3>Self-contained link</h3>
      <p class="soft">It holds {holds}, and opens on any passlens server. Nothing is stored.</p>
      <LinkField label="Self-contained link" {...long} />
      <h3>Short link</h3>
      {host().hasServer ? (
        <>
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
      ) : (
        <p class="soft">It needs a server, and this site is a set of files.</p>
      )}
      {long.error && (
        <p>
          <code>passlens trace FILE --html report.html</code> writes a trace of any size and the
          explorer into one file.
        </p>
      )}
      <ForReview link={short.value ?? long.value} />
    </>
  );
}

function ForReview({ link }: { link?: string }): VNode | null {
  const [shown, name, step] = [comparison.value, functionName.value, stepDetail.value];
  const [isWanted, setWanted] = useState(false);
  const text = useLoaded(() => {
    if (!isWanted || !shown || !link) return undefined;
    // The reasons are those of one step, and say nothing of a comparison.
    const isOfStep = shown.before.moment?.step === shown.after.moment?.step && shown.after.moment;
    const reasons = (isOfStep && step?.reasons) || [];
    return asMarkdown(shown, name ?? "", reasons, link);
  }, [isWanted, link]);
  if (!shown || !link) return null;
  const isTooLong = link.length > LONGEST_IN_MARKDOWN && host().hasServer;
  return (
    <>
      <h3>For a review</h3>
      <p class="soft">
        The diff, its reasons and the link, as Markdown.
        {isTooLong && " The link is long for a comment: make a short one first."}
      </p>
      <LinkField label="Markdown" {...text} />
      {!text.value && (
        <button class="button" onClick={() => setWanted(true)}>
          Copy as Markdown
        </button>
      )}
    </>
  );
}

const onClipboard = signal<string>();

function LinkField({
  label,
  value,
  error,
}: {
  label: string;
  value?: string;
  error?: string;
}): VNode | null {
  const copied = onClipboard.value === value;
  // Browsers have no clipboard for pages that come over plain HTTP.
  const copy = () =>
    void (navigator.clipboard as Clipboard | undefined)?.writeText(value ?? "").then(
      () => (onClipboard.value = value),
      () => (onClipboard.value = undefined),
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
  const onFocus = ({ currentTarget }: Event) => (currentTarget as HTMLInputElement).select();
  const field = { class: "field", readOnly: true, "aria-label": label, value, onFocus };
  return (
    <div class="field-row">
      {value.includes("\n") ? <textarea rows={3} wrap="off" {...field} /> : <input {...field} />}
      {isSecureContext && (
        <button
          class="button"
          aria-live="polite"
          onClick={copy}
          onBlur={() => (onClipboard.value = undefined)}
        >
          {copied ? "✓ Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}
