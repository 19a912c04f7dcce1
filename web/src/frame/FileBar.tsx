// The file, the command that the trace follows, and the test's verdict.

import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { encodePath } from "../api";
import { TestBadge } from "../checks/status";
import { host } from "../host";
import { siteUrl } from "../root";
import type { Input } from "../state/input";
import { main } from "../state/traces";
import { param, setView } from "../state/view";
import { Select } from "../widgets/controls";
import { Prose } from "../widgets/text";
import { ChooserButton, followCommand } from "./Chooser";
import { ExactCommands } from "./Messages";

export function FileBar({ input }: { input: Input }): VNode {
  const { title, about } = main.latest.value?.overview.description ?? {};
  const folders = input.test?.split("/").slice(0, -1) ?? [];
  return (
    <div class="file-bar">
      <div class="file-line">
        <h1>
          {folders.map((folder, depth) => (
            <>
              <a href={siteUrl(`tests/${encodePath(folders.slice(0, depth + 1).join("/"))}`)}>
                {folder}
              </a>
              /
            </>
          ))}
          <strong>{input.name}</strong>
        </h1>
        {input.edited && input.test && <span class="badge">edited</span>}
        {input.log ? <span class="badge">dump log, read in this browser</span> : <Command />}
      </div>
      {(title ?? about) && (
        <p class="about">
          {title && <strong>{title.replace(/[^.?!]$/, "$&.")} </strong>}
          <Prose text={about ?? ""} />
        </p>
      )}
    </div>
  );
}

function Command(): VNode {
  const overview = main.latest.value?.overview;
  const followed = param("cmd") ?? overview?.command ?? "";
  const [line, setLine] = useState(followed);
  useLayoutEffect(() => setLine(followed), [followed]);

  const runs = overview?.test?.runs ?? [];
  const choices = runs.map(({ index }) => [String(index + 1), `RUN ${index + 1}`] as const);
  const isOwn = param("cmd") !== undefined || overview?.run == null;
  const { hasServer } = host();
  return (
    <>
      <div class="command-line">
        {hasServer && runs.length > (param("cmd") ? 0 : 1) && (
          <Select
            label="RUN line"
            value={isOwn ? "" : String(overview.run! + 1)}
            options={isOwn ? [["", "Custom"], ...choices] : choices}
            onChange={(run) => setView({ run, cmd: undefined, at: undefined })}
          />
        )}
        <form onSubmit={(event) => (event.preventDefault(), followCommand(line))}>
          <input
            class="field command"
            aria-label="Command"
            title={line}
            placeholder="Type an llc, opt or clang command, or choose passes"
            spellcheck={false}
            readOnly={!hasServer}
            value={line}
            onInput={({ currentTarget }) => setLine(currentTarget.value)}
            onKeyDown={({ key }) => key === "Escape" && setLine(followed)}
          />
          {line !== followed && <button class="button primary">Run ↵</button>}
        </form>
        <ExactCommands />
        {hasServer && (overview?.format === "mir" || overview?.format === "ir") && (
          <ChooserButton overview={overview} />
        )}
      </div>
      <TestBadge isTyping={line !== followed} />
    </>
  );
}
