//! The user's text: the words for a cause, and the places for a patch.
//!
//! Nothing here parses C. A place from a debug location is widened over the tokens around it, and
//! whatever is built on that is compiled before it is offered.

mod declarations;
mod tokens;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use passlens_llvm::Compilation;
use rustc_hash::FxHashMap;

pub use tokens::is_name;

use crate::read::locations::{Frame, Place};

/// A longer expression is cut to its first name.
const LONGEST_QUOTE: usize = 40;

/// The files of one compile, each read once.
pub struct Sources<'a> {
    compilation: &'a Compilation,
    texts: RefCell<FxHashMap<Rc<str>, Option<Rc<Text>>>>,
    users: RefCell<FxHashMap<Rc<str>, bool>>,
}

impl<'a> Sources<'a> {
    pub fn new(compilation: &'a Compilation) -> Self {
        Self { compilation, texts: <_>::default(), users: <_>::default() }
    }

    pub fn is_users(&self, frame: &Frame) -> bool {
        let mut known = self.users.borrow_mut();
        *known
            .entry(frame.place.file.clone())
            .or_insert_with_key(|it| !self.compilation.is_system(it))
    }

    pub fn text(&self, file: &Rc<str>) -> Option<Rc<Text>> {
        let read = || Some(Rc::new(Text::new(self.compilation.read(file)?)));
        self.texts.borrow_mut().entry(file.clone()).or_insert_with(read).clone()
    }
}

pub struct Text {
    pub text: String,
    line_starts: Vec<usize>,
    tokens: Vec<Range<usize>>,
}

/// Where each line starts. As for clang, a bare CR ends a line too.
pub fn line_starts(text: &str) -> Vec<usize> {
    let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect()
}

impl Text {
    pub fn new(text: String) -> Self {
        Self { line_starts: line_starts(&text), tokens: tokens::of(&text), text }
    }

    pub fn line_start(&self, line: u32) -> Option<usize> {
        self.line_starts.get(line.checked_sub(1)? as usize).copied()
    }

    pub fn line(&self, line: u32) -> &str {
        let rest = &self.text[self.line_start(line).unwrap_or(self.text.len())..];
        rest.split(['\n', '\r']).next().unwrap_or_default()
    }

    /// The line and the column of a byte.
    pub fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line as u32, (offset - self.line_starts[line - 1] + 1) as u32)
    }

    /// The token that starts exactly there.
    pub fn token_at(&self, place: &Place) -> Option<usize> {
        let offset = self.line_start(place.line)? + place.column.checked_sub(1)? as usize;
        self.tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    /// Empty past either end.
    pub fn token(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &self.text[token.clone()])
    }

    fn before(&self, index: usize) -> &str {
        self.token(index.wrapping_sub(1))
    }

    pub fn bytes(&self, index: usize) -> Range<usize> {
        self.tokens[index].clone()
    }

    /// For a token that starts its line: a line's end, and its indentation.
    pub fn line_break_before(&self, index: usize) -> Option<String> {
        let start = self.bytes(index).start;
        let line = self.position(start).0;
        let indentation = &self.text[self.line_start(line)?..start];
        let ending = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        (indentation.trim().is_empty() && !self.line(line - 1).ends_with('\\'))
            .then(|| format!("{ending}{indentation}"))
    }

    /// The bracket that pairs with the one at `index`.
    pub fn partner(&self, index: usize) -> Option<usize> {
        let step = |token: &str| match token {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        };
        let direction: isize = step(self.token(index));
        let (mut at, mut depth) = (index, direction);
        while depth != 0 {
            at = at.checked_add_signed(direction).filter(|&at| at < self.tokens.len())?;
            depth += step(self.token(at));
        }
        Some(at)
    }

    /// What a load, a store or a call at `place` is about: `a[i - 1]`, `*p++`, `s->gain`.
    pub fn operand(&self, place: &Place) -> Option<String> {
        let at = self.token_at(place)?;
        let follows_operand = is_name(self.before(at)) || matches!(self.before(at), "]" | ")");
        let tokens = match self.token(at) {
            token if is_assignment(token) || matches!(token, "++" | "--") && follows_operand => {
                let mut start = self.start_of_operand(at - 1)?;
                while self.before(start) == "*" {
                    start -= 1;
                }
                start..at
            }
            token if is_name(token) => self.start_of_operand(at)?..self.end_of_operand(at)?,
            "*" | "(" => at..self.end_of_operand(at)?,
            _ => return None,
        };
        let quote = self.quote(tokens.clone());
        let first_name =
            || tokens.map(|it| self.token(it)).find(|it| is_name(it)).map(str::to_owned);
        if quote.len() <= LONGEST_QUOTE { Some(quote) } else { first_name() }
    }

    /// What the statement around `place` assigns to.
    pub fn assigned(&self, place: &Place) -> Option<String> {
        let statement = (0..=self.token_at(place)?).rev();
        let mut statement = statement.take_while(|&it| !matches!(self.token(it), ";" | "{" | "}"));
        let (line, column) =
            self.position(self.bytes(statement.find(|&it| is_assignment(self.token(it)))?).start);
        self.operand(&Place { file: place.file.clone(), line, column })
    }

    fn start_of_operand(&self, last: usize) -> Option<usize> {
        let mut at = last;
        loop {
            match self.token(at) {
                "++" | "--" => at = at.checked_sub(1)?,
                "]" => at = self.partner(at)?.checked_sub(1)?,
                ")" => return self.partner(at),
                _ if matches!(self.before(at), "." | "->" | "::") => at = at.checked_sub(2)?,
                token => return is_name(token).then_some(at),
            }
        }
    }

    fn end_of_operand(&self, first: usize) -> Option<usize> {
        let mut at = first;
        while matches!(self.token(at), "*" | "++" | "--") {
            at += 1;
        }
        at += usize::from(is_name(self.token(at)));
        loop {
            match self.token(at) {
                "[" | "(" => at = self.partner(at)? + 1,
                "." | "->" | "::" => at += 2,
                "++" | "--" => at += 1,
                _ => return Some(at.min(self.tokens.len())),
            }
        }
    }

    fn quote(&self, tokens: Range<usize>) -> String {
        let text = &self.text[self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end];
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace('`', "'")
    }
}

pub fn is_assignment(token: &str) -> bool {
    token.ends_with('=') && !matches!(token, "==" | "!=" | "<=" | ">=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_widened_to_its_operand() {
        let cases = [
            ("x = ^a[i - 1] + 2;", "a[i - 1]"),
            ("if (c) o[2*i][j] ^+= 1;", "o[2*i][j]"),
            ("while (n--) *d++ ^= 0;", "*d++"),
            ("s = ^*p++ * *q++;", "*p++"),
            ("y = s->in.^gain * 2; // it's", "s->in.gain"),
            ("h[k[i]]^++;", "h[k[i]]"),
            ("y = ^A_MACRO(with, a, great, many, long, arguments);", "A_MACRO"),
        ];
        for (marked, operand) in cases {
            let place =
                Place { file: "".into(), line: 2, column: marked.find('^').unwrap() as u32 + 1 };
            let text = Text::new(format!("#define A (\r\n{}", marked.replace('^', "")));
            assert_eq!(text.operand(&place).as_deref(), Some(operand));
        }
    }
}
