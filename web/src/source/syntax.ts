// Highlighting for the editor. One set of rules serves MIR, IR and C, and any mixture of them.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

/** A register, value, block, global or opcode. */
export const NAME = /[%@$]"[^"]*"|[%@$!]?[\w.$-]*\w/;

const KEYWORDS =
  "define|declare|target|attributes|global|constant|type|label|to|align|nuw|nsw|inbounds|tail|" +
  "renamable|killed|dead|undef|implicit-def|implicit|internal|early-clobber|frame-setup|frame-destroy|" +
  "for|while|do|if|else|return|const|restrict|static|struct";

const RULES: [RegExp, string][] = [
  [/^"[^"]*"/, "string"],
  [/^\/\*.*?\*\//, "comment"],
  [/^%?bb\.\d[\w.-]*/, "labelName"],
  [/^[%$](?:"[^"]*"|[\w.$-]+)/, "variableName"],
  [/^@(?:"[^"]*"|[\w.$-]+)/, "labelName"],
  [/^[!#][\w.]+/, "meta"],
  [/^-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?)\b/i, "number"],
  [new RegExp(`^(?:${KEYWORDS})(?![\\w-])`), "keyword"],
  [/^(?:i\d+|ptr|void|half|float|double|int|char|short|long|unsigned|\w+_t)\b/, "typeName"],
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
      (opensLine && stream.match(/^#(?!include|define|pragma)/))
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
