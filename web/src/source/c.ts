// The words of C and C++, and their colours outside the editor.

export const C_KEYWORDS =
  "for|while|do|if|else|switch|case|default|break|continue|goto|return|sizeof|const|volatile|" +
  "restrict|static|extern|inline|typedef|struct|union|enum|class|namespace|using|template|" +
  "typename|public|protected|private|virtual|explicit|constexpr|operator|new|delete|try|catch|throw";
export const C_TYPES = "void|bool|auto|int|char|short|long|float|double|signed|unsigned|\\w+_t";

const TOKEN = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*.*?(?:\*/|$))`,
    String.raw`(?<string>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)')`,
    String.raw`(?<directive>^\s*#\s*\w+)`,
    String.raw`(?<keyword>(?:${C_KEYWORDS})\b)`,
    String.raw`(?<type>(?:${C_TYPES})\b)`,
    String.raw`(?<immediate>\d[\w.']*)`,
    String.raw`\w+|[^]`,
  ].join("|"),
  "g",
);

/** The kind is that of a token's class, and plain text has none. */
type Piece = [kind: string | undefined, text: string];

/** `inComment` says that the line starts inside a comment. */
export function colourLine(line: string, inComment: boolean): Piece[] {
  const opening = inComment ? "/* " : "";
  const pieces = [...(opening + line).matchAll(TOKEN)].map(({ groups = {}, 0: text }): Piece => {
    return [Object.keys(groups).find((kind) => groups[kind] !== undefined), text];
  });
  if (inComment) pieces[0]![1] = pieces[0]![1].slice(opening.length);
  return pieces;
}

/** For each line, whether it starts inside a comment. */
export function commentStates(lines: string[]): boolean[] {
  let inComment = false;
  return lines.map((line) => {
    const starts = inComment;
    if (line.includes(starts ? "*/" : "/*")) {
      const [kind, text] = colourLine(line, starts).at(-1)!;
      inComment = kind === "comment" && text.startsWith("/*") && !text.endsWith("*/");
    }
    return starts;
  });
}
