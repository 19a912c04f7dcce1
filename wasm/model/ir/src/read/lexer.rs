//! Gives IR's tokens the kinds that its grammar needs; the shared lexer says where each ends.
//! It never fails: what it cannot read becomes a `Bad` token.

use std::ops::Range;

use passlens_syntax::lexer::{self, Number, Reach, is_name_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// `name:`, `"name":` or `3:`.
    Label,
    /// `%name`, `%"name"` or `%3`.
    Local,
    Global,
    Comdat,
    /// `!name`. In `!3` and `!"text"` the `!` is punctuation.
    Metadata,
    /// `#3`.
    Group,
    /// `#dbg_value`.
    Record,
    /// `^3`.
    Summary,
    Int,
    Float,
    String,
    Ellipsis,
    Punct(u8),
    Bad,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub fn tokens(text: &str) -> Vec<Token> {
    let mut lexer = Lexer { text, at: 0, no_label_before: 0 };
    let mut tokens = Vec::with_capacity(text.len() / 8);
    while let Some(first) = lexer.skip_blanks() {
        let start = lexer.at as u32;
        let kind = lexer.token(first);
        tokens.push(Token { kind, start, end: lexer.at as u32 });
    }
    tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// The end of a run of name characters that has no colon after it.
    no_label_before: usize,
}

impl Lexer<'_> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    /// Moves to `end`, and says whether that took anything.
    fn take(&mut self, end: usize) -> bool {
        std::mem::replace(&mut self.at, end) < end
    }

    /// Gives the first byte of the next token.
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' | 0 => self.at += 1,
                b';' => {
                    self.at = lexer::run_end(self.text, self.at, |it| it != b'\n' && it != b'\r');
                }
                b'/' if self.peek(1) == b'*' => {
                    match lexer::block_comment_end(self.text, self.at, Reach::Text) {
                        Some(end) => self.at = end,
                        None => return Some(b'/'),
                    }
                }
                byte => return Some(byte),
            }
        }
    }

    fn token(&mut self, first: u8) -> Kind {
        if is_name_byte(first) && self.label() {
            return Kind::Label;
        }
        match first {
            b'%' => self.name(Kind::Local),
            b'@' => self.name(Kind::Global),
            b'$' => self.name(Kind::Comdat),
            b'^' => self.name(Kind::Summary),
            b'#' if self.peek(1).is_ascii_digit() => self.name(Kind::Group),
            b'#' => self.name(Kind::Record),
            b'!' => self.metadata(),
            b'"' => self.string(),
            b'/' if self.peek(1) == b'*' => {
                self.at = self.text.len();
                Kind::Bad
            }
            _ if let Some((number, end)) = lexer::number(self.text, self.at) => {
                self.at = end;
                if number == Number::Int { Kind::Int } else { Kind::Float }
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.at = lexer::keyword_end(self.text, self.at);
                Kind::Word
            }
            b'.' if self.text[self.at..].starts_with("...") => {
                self.at += 3;
                Kind::Ellipsis
            }
            _ => {
                self.at = self.text.ceil_char_boundary(self.at + 1);
                if b"=,*[]{}<>()|:".contains(&first) { Kind::Punct(first) } else { Kind::Bad }
            }
        }
    }

    fn label(&mut self) -> bool {
        let start = self.at;
        if start < self.no_label_before {
            return false;
        }
        self.at = lexer::name_end(self.text, start);
        let is_label = self.peek(0) == b':';
        if is_label {
            self.at += 1;
        } else {
            self.no_label_before = std::mem::replace(&mut self.at, start);
        }
        is_label
    }

    fn name(&mut self, kind: Kind) -> Kind {
        self.at += 1;
        let is_whole = match self.peek(0) {
            b'"' => self.quoted(),
            b'0'..=b'9' => self.take(lexer::digits_end(self.text, self.at)),
            _ => self.take(lexer::name_end(self.text, self.at)),
        };
        if is_whole { kind } else { Kind::Bad }
    }

    fn metadata(&mut self) -> Kind {
        self.at += 1;
        let is_named = !self.peek(0).is_ascii_digit()
            && self.take(lexer::run_end(self.text, self.at, |it| is_name_byte(it) || it == b'\\'));
        if is_named { Kind::Metadata } else { Kind::Punct(b'!') }
    }

    fn quoted(&mut self) -> bool {
        let end = lexer::string_end(self.text, self.at, Reach::Text);
        self.at = end.unwrap_or(self.text.len());
        end.is_some()
    }

    fn string(&mut self) -> Kind {
        if !self.quoted() {
            Kind::Bad
        } else if self.peek(0) == b':' {
            self.at += 1;
            Kind::Label
        } else {
            Kind::String
        }
    }
}
