// The menus of source code: its language, its processor and its level of optimisation.

import type { VNode } from "preact";
import type { Dialect } from "../core/protocol";
import { Select } from "../widgets/controls";
import { followCommand } from "./Chooser";
import {
  LEVELS,
  PROCESSORS,
  type Settings,
  lineOf,
  otherMachine,
  withLanguage,
  withProcessor,
} from "./clang";

const LANGUAGES = [
  ["c", "C"],
  ["cpp", "C++"],
] as const;
const OTHER = "other";

const follow = (settings: Settings): void => followCommand(lineOf(settings));
const plain = (values: string[]) => values.map((value) => [value, value] as const);

/** Without `settings`, the text is not yet taken for source code. */
export function LanguageMenu({ settings, guess }: { settings?: Settings; guess?: Dialect }): VNode {
  const byProgram = settings?.program === "clang++" ? "cpp" : (guess ?? "c");
  const usual = { program: "clang", level: "-O2", flags: [] };
  return (
    <Select
      label="Language"
      value={settings ? (settings.language ?? byProgram) : ""}
      options={settings ? LANGUAGES : [["", "Read as…"], ...LANGUAGES]}
      onChange={(language) => follow(withLanguage(settings ?? usual, language as Dialect))}
    />
  );
}

export function MachineMenus({ settings }: { settings: Settings }): VNode {
  const { processor, level = "-O0" } = settings;
  const other = !processor && otherMachine(settings);
  return (
    <>
      <Select
        label="Processor"
        value={processor ?? (other ? OTHER : "")}
        options={[
          ...(other ? [[OTHER, other] as const] : []),
          ["", "The server's own"],
          ...plain(Object.keys(PROCESSORS)),
        ]}
        onChange={(name) => follow(withProcessor(settings, name || undefined))}
      />
      <Select
        label="Optimisation"
        value={level}
        options={plain([...new Set([...LEVELS, level])])}
        onChange={(level) => follow({ ...settings, level })}
      />
    </>
  );
}
