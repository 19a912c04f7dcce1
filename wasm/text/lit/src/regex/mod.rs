//! POSIX extended regular expressions over bytes, as LLVM reads them.
//!
//! The match is the leftmost and then the longest, and each part of the expression, from left to
//! right, takes all that it can. `.` and `[^…]` never match a line feed; `^` and `$` match at
//! every line. Every search spends [`Fuel`].

mod gnu;
mod parse;
mod row;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use gnu::Syntax;

#[derive(Debug)]
enum Node {
    Bytes(Vec<u8>),
    Set(ByteSet),
    Anchor(Anchor),
    BackReference(usize),
    Group(usize, Box<Node>),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat { node: Box<Node>, min: usize, max: Option<usize> },
}

#[derive(Clone, Copy, Debug)]
enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    WordEdge,
}

#[derive(Clone, Copy, Debug, Default)]
struct ByteSet([u64; 4]);

impl ByteSet {
    fn insert(&mut self, byte: u8) {
        self.0[usize::from(byte >> 6)] |= 1 << (byte & 63);
    }

    fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 != 0
    }

    /// All other bytes but the line feed.
    fn complement(mut self) -> Self {
        self.insert(b'\n');
        Self(self.0.map(|word| !word))
    }
}

#[derive(Debug)]
pub struct Regex {
    root: Node,
    groups: usize,
    ignore_case: bool,
    /// Whether to find the groups inside repetitions and alternations too, which takes longer.
    inner_groups: bool,
}

/// What each group matched. Group 0 is the whole match.
#[derive(Clone, Debug)]
pub struct Match(Vec<Option<Range<usize>>>);

impl Match {
    pub fn range(&self) -> Range<usize> {
        self.group(0).unwrap_or_default()
    }

    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        self.0.get(number)?.clone()
    }
}

/// The steps that searches may still take.
#[derive(Debug)]
pub struct Fuel(usize);

#[derive(Debug, PartialEq, Eq)]
pub struct OutOfFuel;

impl Fuel {
    /// Far more than real tests need for a text of this size.
    pub fn for_text(length: usize) -> Self {
        Self(length.saturating_mul(200).saturating_add(20_000_000))
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), OutOfFuel> {
        self.0 = self.0.saturating_sub(steps);
        if self.0 == 0 { Err(OutOfFuel) } else { Ok(()) }
    }
}

impl Regex {
    pub fn new(pattern: &[u8], ignore_case: bool) -> Result<Self, &'static str> {
        parse::parse(pattern, ignore_case)
    }

    pub fn literal(text: &[u8], ignore_case: bool) -> Self {
        Self { root: Node::Bytes(text.to_vec()), groups: 0, ignore_case, inner_groups: false }
    }

    /// Reads the pattern as GNU `grep` and `sed` do.
    pub fn gnu(pattern: &str, syntax: Syntax, ignore_case: bool) -> Result<Self, &'static str> {
        let regex = Self::new(gnu::to_extended(pattern, syntax).as_bytes(), ignore_case)?;
        Ok(Self { inner_groups: true, ..regex })
    }

    pub fn groups(&self) -> usize {
        self.groups
    }

    /// The first match that starts at or after `from`.
    pub fn find(
        &self,
        text: &[u8],
        from: usize,
        fuel: &mut Fuel,
    ) -> Result<Option<Match>, OutOfFuel> {
        search::find(self, text, from, fuel)
    }

    pub fn matches_all_of(&self, text: &[u8], fuel: &mut Fuel) -> Result<bool, OutOfFuel> {
        Ok(self.find(text, 0, fuel)?.is_some_and(|found| found.range() == (0..text.len())))
    }
}

/// Appends a pattern that matches exactly `text`.
pub fn escape(text: &[u8], pattern: &mut Vec<u8>) {
    for &byte in text {
        if matches!(byte, b'('..=b'+' | b'['..=b'^' | b'{'..=b'}' | b'$' | b'.' | b'?') {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
}
