// The start of `passlens compare --html`: the report is in the file, and no server is there.

import { render } from "preact";
import type { ComparisonReport } from "../routes";
import { Review } from "./Review";
import { acceptedChanges, report } from "./state";
import { Prose, save } from "./text";

interface Payload {
  report: ComparisonReport;
  subject: string;
  summary: string;
}

const bytes = Uint8Array.from(atob(document.getElementById("comparison")!.textContent), (letter) =>
  letter.charCodeAt(0),
);
const payload = JSON.parse(new TextDecoder().decode(bytes)) as Payload;
report.value = payload.report;

function saveAccepted(): void {
  const lines = acceptedChanges.value.map((it) => `${it.id} ${it.test} ${it.function ?? ""}\n`);
  save("accepted.txt", lines.join(""));
}

function Actions() {
  return (
    <button
      class="button"
      disabled={acceptedChanges.value.length === 0}
      title="passlens compare --accepted accepted.txt --patch OUT makes a patch of them"
      onClick={saveAccepted}
    >
      Save the accepted list
    </button>
  );
}

render(
  <>
    <header class="site-header">
      <span class="brand">passlens</span>
      <h1>
        Comparing <Prose text={payload.subject} />
      </h1>
      <div class="site-actions">
        <button class="button quiet theme-toggle" aria-label="Switch between light and dark" />
      </div>
    </header>
    <main>
      <Review {...payload} actions={<Actions />} />
    </main>
  </>,
  document.getElementById("app")!,
);
