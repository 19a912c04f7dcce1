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
import { ChooserButton, followCommand } from "./Chooser";
import { LanguageMenu, MachineMenus } from "./Menus";
import { ExactCommands } from "./Messages";
import { flagsOf, lineOf, settingsOf } from "./clang";

export function FileBar({ input }: { input: Input }): VNode {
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
        {input.log ? (
          <span class="badge">dump log, read in this browser</span>
        ) : (
          <Command text={input.text} />
        )}
      </div>
    </div>
  );
}

function Command({ text }: { text?: string }): VNode {
  const overview = main.latest.value?.overview;
  const { hasSite } = host();
  const command = param("cmd") ?? overview?.command ?? "";
  const settings = host().hasServer ? settingsOf(command) : undefined;
  const followed = settings?.flags.join(" ") ?? command;
  const [line, setLine] = useState(followed);
  useLayoutEffect(() => setLine(followed), [followed, command]);

  const runs = overview?.test?.runs ?? [];
  const choices = runs.map(({ index }) => [String(index + 1), `RUN ${index + 1}`] as const);
  const isOwn = param("cmd") !== undefined || overview?.run == null;
  const isEmpty = overview?.functions.length === 0 && !overview.test;
  const isUnread = isEmpty && overview.format !== "c" && Boolean(text?.trim());

  function submit(event: Event): void {
    event.preventDefault();
    // A whole command may be pasted into the field of flags.
    const isFlags = settings && !/^\s*\w/.test(line);
    followCommand(isFlags ? lineOf({ ...settings, flags: flagsOf(line) }) : line);
  }

  return (
    <>
      <div class="command-line">
        {hasSite && runs.length > (param("cmd") ? 0 : 1) && (
          <Select
            label="RUN line"
            value={isOwn ? "" : String(overview.run! + 1)}
            options={isOwn ? [["", "Custom"], ...choices] : choices}
            onChange={(run) => setView({ run, cmd: undefined, at: undefined })}
          />
        )}
        {host().hasServer && (settings ?? isUnread) && (
          <LanguageMenu settings={settings} guess={overview?.description.dialect ?? undefined} />
        )}
        {settings && <MachineMenus settings={settings} />}
        <form onSubmit={submit}>
          <input
            class="field command"
            aria-label={settings ? "Flags" : "Command"}
            title={settings ? command : line}
            placeholder={
              settings
                ? "More flags, such as -ffast-math"
                : "Type an llc, opt or clang command, or choose passes"
            }
            spellcheck={false}
            readOnly={!hasSite}
            value={line}
            onInput={({ currentTarget }) => setLine(currentTarget.value)}
            onKeyDown={({ key }) => key === "Escape" && setLine(followed)}
          />
          {line !== followed && <button class="button primary">Run ↵</button>}
        </form>
        <ExactCommands />
        {hasSite && (overview?.format === "mir" || overview?.format === "ir") && (
          <ChooserButton overview={overview} />
        )}
      </div>
      <TestBadge isTyping={line !== followed} />
    </>
  );
}
