//! A template's name can fill a screen. These leave out what stands in its brackets.

use std::borrow::Cow;

const MOST_BRIEF_BYTES: usize = 72;
/// The operators that are spelled with brackets, each before any that it starts with.
const OPERATORS: [&str; 12] =
    ["()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"];

/// A long name with `<…>` for its template arguments and, if it is still long, `(…)`.
pub fn brief(name: &str) -> Cow<'_, str> {
    let mut name = Cow::Borrowed(name);
    for (brackets, filler) in [(['<', '>'], "<…>"), (['(', ')'], "(…)")] {
        if name.len() > MOST_BRIEF_BYTES {
            name = fold(&name, brackets, filler).into();
        }
    }
    name
}

/// Also without the brackets around the type in Rust's `<Ring<u32>>::last`.
pub fn without_arguments(name: &str) -> String {
    let plain = fold(name, ['<', '>'], "").replace("::::", "::");
    let plain = plain.trim_end_matches("::");
    plain.strip_prefix('<').map_or_else(|| plain.to_owned(), |it| it.replacen(">::", "::", 1))
}

pub fn without_parameters(name: &str) -> String {
    let plain = fold(name, ['(', ')'], "");
    plain.trim_end_matches([' ', '&']).trim_end_matches("const").trim_end().to_owned()
}

/// Replaces each outermost group in brackets, unless the name starts with it.
fn fold(name: &str, [open, close]: [char; 2], filler: &str) -> String {
    let (mut folded, mut depth, mut rest) = (String::new(), 0, name);
    while let Some(first) = rest.chars().next() {
        let piece;
        (piece, rest) = rest.split_at(length_of_operator(rest).unwrap_or(first.len_utf8()));
        if first == open && !folded.is_empty() {
            folded.push_str(if depth == 0 { filler } else { "" });
            depth += 1;
        } else if depth == 0 {
            folded.push_str(piece);
        } else if first == close {
            depth -= 1;
        }
    }
    folded
}

fn length_of_operator(text: &str) -> Option<usize> {
    if text.starts_with("->") {
        return Some("->".len());
    }
    let rest = text.strip_prefix("operator")?;
    OPERATORS.iter().find(|it| rest.starts_with(**it)).map(|it| "operator".len() + it.len())
}
