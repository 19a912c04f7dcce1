//! Ways to change a text.

use std::ops::Range;

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 2 3 4 7 8 14 15 16 31 32 33 63 64 65 127 128 129 255 256 4095 65535 65536 \
    2147483647 -2147483648 4294967295 4294967296 9223372036854775807 -9223372036854775808 \
    18446744073709551615 340282366920938463463374607431768211456";
const FRAGMENTS: &str = "( ) [ ] { } < > [[ ]] {{ }} [[# \" ' \\ % $ @ ! # : :: , = * + - | && ; . \
    \n \r \t \0 é \u{1f600} \u{a0} \u{feff} \x1b[ --- ... 0x %{ %if %else (a*)* {1,255} \\1";
const MOST_BYTES: usize = 1 << 20;

/// Any damage. `other` is a text of the same kind.
pub fn freely(text: &str, other: &str, random: &mut Rng) -> String {
    repeatedly(text, random, |text, random| match random.u32(..12) {
        0..=4 => change_once(text, other, random),
        5 | 6 => (span(text, 3, random), pick(FRAGMENTS, random).into()),
        7 => (span(text, 30, random), String::new()),
        8 => (span(text, 0, random), other[span(other, 200, random)].into()),
        9 => (word(text, random), other[word(other, random)].into()),
        10 if random.u32(..4) == 0 => (span(text, 0, random).start..text.len(), String::new()),
        // Nesting, and long lists.
        _ => {
            let part = span(text, 14, random);
            let times = 1 << if random.u32(..8) == 0 { random.u32(..17) } else { 1 };
            (part.clone(), text[part].repeat(times))
        }
    })
}

/// Changes that often leave code valid.
pub fn gently(text: &str, other: &str, random: &mut Rng) -> String {
    repeatedly(text, random, |text, random| change_once(text, other, random))
}

/// What to take out, and what to put there.
type Change = (Range<usize>, String);

fn repeatedly(text: &str, random: &mut Rng, change: impl Fn(&str, &mut Rng) -> Change) -> String {
    let mut text = text.to_owned();
    for _ in 0..1 << random.u32(..3) {
        let (old, new) = change(&text, random);
        if text.len() + new.len() <= MOST_BYTES {
            text.replace_range(old, &new);
        }
    }
    text
}

fn change_once(text: &str, other: &str, random: &mut Rng) -> Change {
    let (old_word, old_line) = (word(text, random), line(text, random));
    let before_line = old_line.start..old_line.start;
    let initial = text[old_word.clone()].chars().next();
    let source = if random.u32(..4) == 0 { other } else { text };
    match random.u32(..8) {
        0 => (old_line, String::new()),
        1 => (before_line, source[line(source, random)].into()),
        2 => (before_line, text[old_line].into()),
        _ if initial.is_some_and(|it| it.is_ascii_digit()) => {
            (old_word, pick(NUMBERS, random).into())
        }
        _ => {
            let mut words = (0..50).map(|_| &source[word(source, random)]);
            let alike = words.find(|it| it.chars().next() == initial);
            (old_word, alike.unwrap_or("").into())
        }
    }
}

fn pick(list: &'static str, random: &mut Rng) -> &'static str {
    random.choice(list.split(' ').collect::<Vec<_>>()).unwrap_or("")
}

fn span(text: &str, longest: usize, random: &mut Rng) -> Range<usize> {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    start..text.floor_char_boundary(start + random.usize(..=longest))
}

/// The run of such characters around a random place.
fn run_of(text: &str, is_part: fn(&u8) -> bool, random: &mut Rng) -> Range<usize> {
    let (at, bytes) = (span(text, 0, random).start, text.as_bytes());
    let before = bytes[..at].iter().rev().take_while(|it| is_part(it)).count();
    at - before..at + bytes[at..].iter().take_while(|it| is_part(it)).count()
}

fn word(text: &str, random: &mut Rng) -> Range<usize> {
    run_of(text, |byte| byte.is_ascii_alphanumeric() || b"%$@_.".contains(byte), random)
}

fn line(text: &str, random: &mut Rng) -> Range<usize> {
    let line = run_of(text, |&byte| byte != b'\n', random);
    line.start..text.len().min(line.end + 1)
}
