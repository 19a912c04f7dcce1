//! Turns the typed pointers in a CHECK line's pattern into `ptr`.

use passlens_mir::HOLE;
use passlens_syntax::lexer::is_name_byte;

const SIMPLE_TYPES: [&str; 10] = [
    "void",
    "half",
    "bfloat",
    "float",
    "double",
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "x86_mmx",
    "ptr",
];

pub fn respell(pattern: &str) -> String {
    let mut out = String::new();
    for (position, c) in pattern.char_indices() {
        let pointee = if c == '*' { pointee_at_end(&out) } else { None };
        match pointee {
            Some((start, address_space)) => {
                // After a star, an address space belongs to the pointee.
                let is_own = !pattern[..position].ends_with('*');
                let address_space = if is_own { address_space.to_owned() } else { String::new() };
                out.truncate(start);
                out.extend(["ptr", &address_space]);
            }
            None => out.push(c),
        }
    }
    without_pointees_in_names(&out)
}

/// A star that follows a variable or a bracket, where the type's start is out of sight.
pub fn may_remain_in(pattern: &str) -> bool {
    pattern
        .match_indices('*')
        .any(|(star, _)| pattern[..star].ends_with([HOLE, '>', ']', '}', ')']))
}

/// Where the type that ends `text` starts, and the address space that follows it.
fn pointee_at_end(text: &str) -> Option<(usize, &str)> {
    let space = address_space_at_end(text).unwrap_or(text.len());
    let start = type_at_end(&text[..space])?;
    // A variable that the type defines or uses would be lost with it.
    (!text[start..space].contains(HOLE)).then(|| (start, &text[space..]))
}

fn address_space_at_end(text: &str) -> Option<usize> {
    let start = text.rfind(" addrspace(")?;
    (opening_of(text)? == start + " addrspace".len()).then_some(start)
}

fn type_at_end(text: &str) -> Option<usize> {
    let text = &text[..address_space_at_end(text).unwrap_or(text.len())];
    match text.chars().next_back()? {
        '>' | ']' | '}' => opening_of(text),
        ')' => type_at_end(text[..opening_of(text)?].trim_end()),
        '"' => text[..text.len() - 1].rfind("%\""),
        _ => {
            let is_part = |c: char| c == '%' || u8::try_from(c).is_ok_and(is_name_byte);
            let start = text.trim_end_matches(is_part).len();
            let word = &text[start..];
            let is_integer = word.strip_prefix('i').is_some_and(|it| it.parse::<u32>().is_ok());
            (is_integer || word.starts_with('%') || SIMPLE_TYPES.contains(&word)).then_some(start)
        }
    }
}

/// The bracket that the last character closes.
fn opening_of(text: &str) -> Option<usize> {
    let mut depth = 0;
    let opens = |c: char| {
        depth += i32::from(")>]}".contains(c)) - i32::from("(<[{".contains(c));
        depth == 0
    };
    text.rfind(opens).filter(|_| text.ends_with([')', '>', ']', '}']))
}

/// `@llvm.memcpy.p0i8.p0i8.i32` becomes `@llvm.memcpy.p0.p0.i32`.
fn without_pointees_in_names(pattern: &str) -> String {
    let mut pieces = pattern.split("@llvm.");
    let first = pieces.next().unwrap_or_default().to_owned();
    let others = pieces.map(|piece| {
        let is_part = |c: char| c.is_ascii_alphanumeric() || "._".contains(c);
        let rest = piece.trim_start_matches(is_part);
        let name = &piece[..piece.len() - rest.len()];
        name.split('.').map(without_pointee).collect::<Vec<_>>().join(".") + rest
    });
    [first].into_iter().chain(others).collect::<Vec<_>>().join("@llvm.")
}

/// `p0i8` becomes `p0`, and `v4p0f32` becomes `v4p0`.
fn without_pointee(suffix: &str) -> &str {
    fn after_number(text: &str, letter: char) -> Option<&str> {
        let digits = text.strip_prefix(letter)?;
        Some(digits.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| *rest != digits)
    }
    let pointee = after_number(after_number(suffix, 'v').unwrap_or(suffix), 'p');
    &suffix[..suffix.len() - pointee.map_or(0, str::len)]
}
