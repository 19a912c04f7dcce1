// A link to a project's file has to hold its headers. The user sees which, before it is made.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Bundle, type SecondFile, fetchBundle } from "../api";
import { maySend } from "../state/consent";
import { BUILTIN } from "../state/engines";
import { useLoaded } from "../state/resource";
import { param } from "../state/view";
import { Prose } from "../widgets/text";

interface Props {
  file: SecondFile;
  test: string;
  served?: boolean;
  children: (bundle: Bundle) => VNode;
}

export function WithHeaders({ file, test, served, children }: Props): VNode {
  const [isAgreed, setAgreed] = useState(false);
  const mayAsk = Boolean(served) || maySend() || isAgreed;
  const { value: bundle, error } = useLoaded(() => {
    const [line, chosen] = [param("cmd"), param("engine")];
    const pick = line ? ({ kind: "command", line } as const) : undefined;
    const engine = chosen === BUILTIN ? undefined : chosen;
    return mayAsk ? fetchBundle({ ...file, test, pick, engine }) : undefined;
  }, [mayAsk]);
  return (
    <>
      <p class="message warning">
        So that it opens without the project, a link holds this file's flags and the full text of
        the headers that it includes. Whoever has the link can read them.
      </p>
      {bundle && <Contents {...bundle} />}
      {mayAsk && !bundle && !error && <p class="soft">Listing the headers…</p>}
      {!mayAsk && <p class="soft">To find them, your text has to be sent to {location.host}.</p>}
      {error && (
        <p class="message error" role="alert">
          <Prose text={error} />
        </p>
      )}
      {isAgreed && bundle ? (
        children(bundle)
      ) : (
        <>
          <p class="soft">
            Somebody who can reach this server needs only the page's address, which holds no header.
          </p>
          <button class="button primary" disabled={Boolean(error)} onClick={() => setAgreed(true)}>
            Make a link with the headers
          </button>
        </>
      )}
    </>
  );
}

function Contents({ headers, leftOut, error }: Bundle): VNode {
  const flags = leftOut.map((flag) => `\`${flag}\``).join(", ");
  return (
    <>
      {headers.length === 0 ? (
        <p>It includes only the toolchain's headers, which stay out of the link.</p>
      ) : (
        <>
          <h3>Headers in the link: {headers.length}</h3>
          <ul class="shared-headers" aria-label="Headers in the link" tabIndex={0}>
            {headers.map((path) => (
              <li>{path}</li>
            ))}
          </ul>
        </>
      )}
      {flags && (
        <p class="message warning">
          <span>
            <Prose text={`A link cannot give ${flags}, so its code may differ.`} />
          </span>
        </p>
      )}
      {error && <p class="message warning">Without the project it does not compile: {error}</p>}
    </>
  );
}
