//! Tells C from C++, and either from prose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which language a text of [`Format::C`](super::Format::C) is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Dialect {
    C,
    Cpp,
}

/// The start of a text says what it is. This bounds the work on a huge one.
const MOST_TOKENS: usize = 200_000;
const CASTS: [&str; 4] = ["static_cast", "reinterpret_cast", "const_cast", "dynamic_cast"];

impl Dialect {
    /// By the file's name or, where that says nothing, by its text.
    pub fn of(name: &str, text: &str) -> Self {
        Self::of_name(name).unwrap_or_else(|| if shows_cpp(text) { Self::Cpp } else { Self::C })
    }

    /// A header's `.h` serves both languages.
    pub fn of_name(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1 {
            "c" | "i" => Some(Self::C),
            "C" | "cc" | "cp" | "cpp" | "CPP" | "cxx" | "c++" | "ii" | "hh" | "hpp" | "hxx" => {
                Some(Self::Cpp)
            }
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "cpp",
        }
    }
}

/// Whether the text has something that C has not.
fn shows_cpp(text: &str) -> bool {
    let tokens = outside_tests_for_cpp(tokens(text.lines()));
    // For each open brace, whether it is a structure's.
    let mut braces = vec![];
    (0..tokens.len()).any(|index| {
        let rest = &tokens[index..];
        match rest[0] {
            "{" => braces.push(matches!(tokens[..index], [.., "struct", _])),
            "}" => _ = braces.pop(),
            _ => {}
        }
        starts_with_cpp(rest)
            || braces.is_empty() && starts_with_cpp_declarator(rest)
            || braces.last() == Some(&true) && rest.starts_with(&[")", "{"])
    })
}

fn starts_with_cpp(tokens: &[&str]) -> bool {
    match *tokens {
        ["#", "include", "<", _, ">", ..] | ["extern", "\"", ..] => true,
        ["template", "<", "typename" | "class" | ">", ..] => true,
        ["template", "<", kind, name, ..] => is_word(kind) && is_word(name),
        ["class" | "namespace", name, "{", ..] | ["class" | "struct", name, ":", ..] => {
            is_word(name)
        }
        ["using", "namespace", ..] | ["using", _, "=", ..] | ["namespace", "{", ..] => true,
        ["{" | ";", "public" | "private" | "protected", ":", ..] => true,
        ["operator", "(", ")", "(", ..] | ["operator", "[", "]", "(", ..] => true,
        ["operator", "+" | "-" | "*" | "=" | "<", "=", "(", ..] => true,
        [")", "const" | "noexcept" | "override", "{" | ";", ..] | ["}", "catch", "(", ..] => true,
        ["auto" | "int" | "float" | "double" | "char", "&", ..]
        | ["=" | "(" | ",", "[", "&" | "=" | "]", ..] => true,
        ["=" | "return", "new", name, ..] | ["constexpr" | "virtual", name, _, "(", ..] => {
            is_word(name)
        }
        ["for", "(", _, _, ":", ..] | ["nullptr", ..] => true,
        [cast, "<", ..] if CASTS.contains(&cast) => true,
        // C has `::` only in attributes, and between the parts of `asm`.
        [scope, ":", ":", name, ..] => {
            is_word(scope) && is_word(name) && !matches!(scope, "gnu" | "clang")
        }
        _ => false,
    }
}

/// `(const Point &p)`, or `-> int {`. Within a function, these could be operators.
fn starts_with_cpp_declarator(tokens: &[&str]) -> bool {
    match *tokens {
        ["(" | ",", "const", _, "&", ..] | [")", "-", ">", _, "{", ..] => true,
        [_, "&", name, ")", "{", ..] => is_word(name),
        _ => false,
    }
}

/// C that is also meant for C++ has such things as `extern "C"` under `#ifdef __cplusplus`.
fn outside_tests_for_cpp(tokens: Vec<&str>) -> Vec<&str> {
    let mut is_inside = false;
    let is_outside = |token: &&str| {
        is_inside = *token == "__cplusplus" || is_inside && *token != "endif";
        !is_inside
    };
    tokens.into_iter().filter(is_outside).collect()
}

/// Whether the lines define a function or a type, however that is broken into lines.
pub(super) fn has_definition<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    tokens(lines).windows(3).any(|tokens| match *tokens {
        [")", "{", _] | [")", "const" | "noexcept", "{"] => true,
        ["struct" | "class" | "namespace" | "union" | "enum", name, "{"] => is_word(name),
        ["typedef", "struct" | "union" | "enum", "{"] => true,
        _ => false,
    })
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Words and single marks, without comments. A literal is its opening quote.
fn tokens<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut tokens, mut in_comment) = (vec![], false);
    for mut rest in lines {
        while let Some(first) = rest.chars().next() {
            let length = match first {
                _ if tokens.len() == MOST_TOKENS => return tokens,
                _ if in_comment => {
                    let end = rest.find("*/");
                    in_comment = end.is_none();
                    end.map_or(rest.len(), |end| end + 2)
                }
                _ if rest.starts_with("//") => rest.len(),
                _ if rest.starts_with("/*") => {
                    in_comment = true;
                    2
                }
                _ if first.is_whitespace() => first.len_utf8(),
                '"' | '\'' => {
                    tokens.push(&rest[..1]);
                    length_of_literal(rest, first)
                }
                _ => {
                    let word = rest.find(|it| !is_word_character(it)).unwrap_or(rest.len());
                    let length = word.max(first.len_utf8());
                    tokens.push(&rest[..length]);
                    length
                }
            };
            rest = &rest[length..];
        }
    }
    tokens
}

fn length_of_literal(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let closes = |character| {
        let closes = character == quote && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        closes
    };
    text[1..].find(closes).map_or(text.len(), |end| end + 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Format;
    use crate::source::tidy;

    fn guess(text: &str) -> Option<Dialect> {
        let tidy = tidy(text);
        assert_eq!(tidy.text, text);
        (tidy.format == Format::C).then(|| Dialect::of("pasted", text))
    }

    #[test]
    fn c_is_recognised_in_any_style() {
        for text in [
            include_str!("../../../../testdata/source/brace-on-next-line.c"),
            include_str!("../../../../testdata/source/jump-table.c"),
            "static int\nadd(int a,\n    int b)\n{\n\treturn a + b;\n}\n",
            "/* Filters.\n---\n@param n = taps\nname: fir\n*/\nvoid fir(int n)\n{\n}\n",
            "int f(int n)\n{\n  int target = n;\n  target = 2;\n  return target;\n}\n",
            "#ifdef __cplusplus\nextern \"C\" {\n#endif\nint f(int class, int new) { return class & new; }\n",
            "// std::vector<int> in C++\nconst char *f(void) { return \"a::b\"; }\n",
            "[[gnu::hot]] void f(int x) { __asm__(\"\" ::: \"memory\"); if (x & x) { } }\n",
            "# include <stdint.h>\n",
        ] {
            assert_eq!(guess(text), Some(Dialect::C), "{text}");
        }
    }

    #[test]
    fn cpp_is_recognised_by_what_c_lacks() {
        for text in [
            include_str!("../../../../testdata/source/template.cpp"),
            include_str!("../../../../testdata/source/funclets.cpp"),
            "#include <cstdint>\nint f() { return 1; }\n",
            "int Ring::last() const\n{\n  return n;\n}\n",
            "std::size_t f(int n)\n{\n  return n;\n}\n",
            "auto f(int x) -> int { return x; }\n",
            "struct P { int x; int get() { return x; } };\n",
            "void twice(int &n) { n *= 2; }\n",
            "struct P { int x; };\nint f(const P &p, int n) { return p.x; }\n",
            "template <int N>\nint f()\n{\n  return N;\n}\n",
            "extern \"C\" int f(float x) { return static_cast<int>(x); }\n",
        ] {
            assert_eq!(guess(text), Some(Dialect::Cpp), "{text}");
        }
    }

    #[test]
    fn prose_is_neither() {
        assert_eq!(guess("Why is my loop (the inner one) slow?\n"), None);
    }

    #[test]
    fn a_files_name_outweighs_its_text() {
        assert_eq!(Dialect::of("a.cc", "int f() { return 1; }"), Dialect::Cpp);
        assert_eq!(Dialect::of("a.c", "class A {};"), Dialect::C);
        assert_eq!(Dialect::of("a.h", "class A {};"), Dialect::Cpp);
    }
}
