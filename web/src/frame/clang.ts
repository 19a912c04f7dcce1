// A clang command, as the menus and the field of flags each see their part of it.

import type { Dialect } from "../core/protocol";
import processors from "./processors.json";

/** The flags of each processor, by its name. */
export const PROCESSORS: Record<string, string> = processors;
export const LEVELS = ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"];

const WORD = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\S)+/g;
/** These take the next word, which is then no flag of clang's own. */
const TAKES_WORD = /^-(target|x|mllvm|Xclang|D|U|I|isystem|include)$/;
const OF_THE_MACHINE = /^(--target=|-m(cpu|arch|tune|fpu|float-abi|abi)=|-m(thumb|arm|32|64)$)/;

export interface Settings {
  program: string;
  /** As `-x` gives it. */
  language?: Dialect;
  /** Unless the flags name none of the menu's. */
  processor?: string;
  level?: string;
  flags: string[];
}

/** Each keeps its quotes, and a flag keeps its value. */
export function flagsOf(line: string): string[] {
  const flags: string[] = [];
  for (const word of line.match(WORD) ?? []) {
    flags.push(TAKES_WORD.test(flags.at(-1) ?? "") ? `${flags.pop()} ${word}` : word);
  }
  return flags.map((flag) => flag.replace(/^-target /, "--target=").replace(/^-x /, "-x"));
}

function lastLike(flags: string[], flag: string): string | undefined {
  return flags.findLast((each) => each.startsWith(flag.replace(/=.*/, "=")));
}

/** Nothing for the command of another program. */
export function settingsOf(line: string): Settings | undefined {
  const [program = "", ...all] = flagsOf(line);
  if (!/^clang(\+\+)?$/.test(program)) return undefined;
  const processor = Object.keys(PROCESSORS).find((name) =>
    flagsOf(PROCESSORS[name]!).every((flag) => lastLike(all, flag) === flag),
  );
  const [levels, languages] = [/^-O/, /^-xc(\+\+)?$/].map((kind) =>
    all.filter((flag) => kind.test(flag)),
  );
  const inMenus = [...levels!, ...languages!, ...flagsOf(PROCESSORS[processor ?? ""] ?? "")];
  const language = languages!.length === 0 ? undefined : languages!.at(-1) === "-xc" ? "c" : "cpp";
  const flags = all.filter((flag) => !inMenus.includes(flag));
  return { program, language, processor, level: levels!.at(-1), flags };
}

export function lineOf({ program, language, processor, level, flags }: Settings): string {
  const chosen = [language && { c: "-xc", cpp: "-xc++" }[language], PROCESSORS[processor ?? ""]];
  return [program, ...chosen, level, ...flags].filter(Boolean).join(" ");
}

/** What the flags say of a machine that is not in the menu. */
export function otherMachine({ flags }: Settings): string | undefined {
  const named = ["-mcpu=", "-march=", "--target="].map((flag) => lastLike(flags, flag));
  return named.find(Boolean)?.replace(/.*?=/, "");
}

export function withProcessor(settings: Settings, processor: string | undefined): Settings {
  const flags = settings.flags.filter((flag) => !OF_THE_MACHINE.test(flag));
  return { ...settings, processor, flags };
}

/** The other language's `-std` would be an error. */
export function withLanguage(settings: Settings, language: Dialect): Settings {
  const fits = (flag: string) =>
    !flag.startsWith("-std=") || flag.includes("++") === (language === "cpp");
  const program = language === "cpp" ? "clang++" : "clang";
  return { ...settings, program, language, flags: settings.flags.filter(fits) };
}
