// Highlighting for the editor. One set of rules serves MIR, IR and C, and any mixture of them.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { C_KEYWORDS, C_TYPES } from "./c";
import {
  BLOCK_COMMENT,
  IR_FLAGS,
  IR_KEYWORDS,
  IR_TYPES,
  MIR_FLAGS,
  NAME_CHARACTER,
  NUMBER,
  STRING,
} from "./words";

/** The quoted end of a name such as `%ir."a b"`. */
const QUOTED_END = `${NAME_CHARACTER}*\\.${STRING}`;
const AFTER_SIGIL = `(?:${STRING}|${QUOTED_END}|${NAME_CHARACTER}+)`;

/** A register, value, block, global or opcode. */
export const NAME = new RegExp(`[%@$](?:${STRING}|${QUOTED_END})|[%@$!]?${NAME_CHARACTER}*\\w`);

const KEYWORDS = [...IR_KEYWORDS, ...IR_FLAGS, ...MIR_FLAGS, C_KEYWORDS].join("|");
const TYPES = ["i\\d+", ...IR_TYPES, C_TYPES].join("|");

const next = (pattern: string): RegExp => new RegExp(`^(?:${pattern})`);

const RULES: [RegExp, string][] = [
  [next(STRING), "string"],
  [next(BLOCK_COMMENT), "comment"],
  [next(`%?bb\\.\\d${NAME_CHARACTER}*`), "labelName"],
  [next(`[%$]${AFTER_SIGIL}`), "variableName"],
  [next(`@${AFTER_SIGIL}`), "labelName"],
  [next(`[!#]${NAME_CHARACTER}+`), "meta"],
  [next(`(?:${NUMBER})\\b`), "number"],
  [next(`(?:${KEYWORDS})(?![\\w-])`), "keyword"],
  [next(`(?:${TYPES})\\b`), "typeName"],
  [/^[\w.-]+(?=:(?:\s|$))/, "propertyName"],
  [/^[a-z\d]{0,2}[A-Z]{2}\w*|^[A-Z]\d_\w+/, "function"],
];

const language = StreamLanguage.define<{ inComment: boolean }>({
  startState: () => ({ inComment: false }),
  tokenTable: { function: tags.macroName },
  token(stream, state) {
    if (stream.sol()) state.inComment = false;
    if (state.inComment) {
      if (stream.match(/^\s*[A-Z][\w-]*:/)) return "heading";
      stream.skipToEnd();
      return "comment";
    }
    const opensLine = stream.string.slice(0, stream.pos).trim() === "";
    const afterSpace = opensLine || stream.string[stream.pos - 1] === " ";
    if (
      stream.match("//") ||
      (afterSpace && stream.match(";")) ||
      (opensLine && stream.match(/^#(?!include|define|pragma|if|else|endif)/))
    ) {
      state.inComment = true;
      return "comment";
    }
    for (const [pattern, token] of RULES) if (stream.match(pattern)) return token;
    if (!stream.match(/^\w+/)) stream.next();
    return null;
  },
});

const colours = HighlightStyle.define([
  { tag: tags.comment, class: "t-comment" },
  { tag: tags.heading, class: "t-directive" },
  { tag: tags.string, class: "t-string" },
  { tag: tags.labelName, class: "t-block" },
  { tag: tags.variableName, class: "t-register" },
  { tag: tags.meta, class: "t-metadata" },
  { tag: tags.number, class: "t-immediate" },
  { tag: tags.keyword, class: "t-keyword" },
  { tag: tags.typeName, class: "t-type" },
  { tag: tags.propertyName, class: "t-type" },
  { tag: tags.macroName, class: "t-opcode" },
]);

export const syntax: Extension = [language, syntaxHighlighting(colours)];
