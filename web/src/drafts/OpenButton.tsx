// Open, in the header of every page.

import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { answer, isOwnServer, setAnswer } from "../state/consent";
import { DialogButton, closeDialogs } from "../widgets/Dialog";
import { Toggle, takeFile } from "../widgets/controls";
import { DraftList, type Visit, useDrafts } from "./DraftList";

interface Props {
  onFile: (file: File) => void;
  visit?: Visit;
}

export function OpenButton({ onFile, visit }: Props): VNode {
  const picker = useRef<HTMLInputElement>(null);
  const take = takeFile((file) => (closeDialogs(), onFile(file)));
  return (
    <>
      <input ref={picker} type="file" aria-label="Open" hidden onChange={take} />
      <DialogButton label="Open" title="Open a file or a draft">
        {() => (
          <>
            <h3>A file</h3>
            <p class="soft">A test, MIR, IR, C or a dump log. You can also drop it on the page.</p>
            <button class="button primary" autofocus onClick={() => picker.current?.click()}>
              Choose a file
            </button>
            <Drafts visit={visit} />
            {(answer.value || !isOwnServer()) && <Consent />}
          </>
        )}
      </DialogButton>
    </>
  );
}

function Drafts({ visit }: Pick<Props, "visit">): VNode {
  const drafts = useDrafts();
  return (
    <>
      <h3>Drafts</h3>
      <p class="soft">
        {drafts?.length === 0 && "There are none. "}This browser keeps what you open and edit, until
        you delete it.
      </p>
      {drafts && <DraftList {...{ drafts, visit }} />}
    </>
  );
}

function Consent(): VNode {
  const isGiven = answer.value === "send";
  return (
    <>
      <h3>Your text and the server</h3>
      <Toggle checked={isGiven} onChange={() => setAnswer(isGiven ? "keep" : "send")}>
        Send my text to {location.host} when a real LLVM has to run it
      </Toggle>
    </>
  );
}
