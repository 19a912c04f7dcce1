//! Splits IR into tokens. It never fails: what it cannot read becomes a `Bad` token.

use std::ops::Range;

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

fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'$' | b'.' | b'_')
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

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let (start, bytes) = (self.at, self.text.as_bytes());
        while self.at < bytes.len() && wanted(bytes[self.at]) {
            self.at += 1;
        }
        self.at - start
    }

    /// Moves past the next `end`; to the end of the text if there is none.
    fn skip_past(&mut self, end: &str) -> bool {
        let found = self.text[self.at..].find(end);
        self.at = found.map_or(self.text.len(), |offset| self.at + offset + end.len());
        found.is_some()
    }

    /// Gives the first byte of the next token.
    fn skip_blanks(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' | 0 => self.at += 1,
                b';' => _ = self.skip_while(|byte| byte != b'\n' && byte != b'\r'),
                b'/' if self.peek(1) == b'*' => {
                    let start = self.at;
                    self.at += 2;
                    if !self.skip_past("*/") {
                        self.at = start;
                        return Some(b'/');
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
            b'0'..=b'9' => self.number(),
            b'-' | b'+' if self.peek(1).is_ascii_digit() => self.number(),
            b'-' | b'+' if self.special_float() => Kind::Float,
            b'f' if self.text[self.at..].starts_with("f0x") => {
                self.skip_while(|byte| byte.is_ascii_alphanumeric());
                Kind::Float
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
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
        self.skip_while(is_name_byte);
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
            b'0'..=b'9' => self.skip_while(|byte| byte.is_ascii_digit()) > 0,
            _ => self.skip_while(is_name_byte) > 0,
        };
        if is_whole { kind } else { Kind::Bad }
    }

    fn metadata(&mut self) -> Kind {
        self.at += 1;
        let is_named = !self.peek(0).is_ascii_digit()
            && self.skip_while(|byte| is_name_byte(byte) || byte == b'\\') > 0;
        if is_named { Kind::Metadata } else { Kind::Punct(b'!') }
    }

    fn quoted(&mut self) -> bool {
        self.at += 1;
        self.skip_past("\"")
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

    /// Takes `+inf`, `-qnan`, `+nan(0x1)` or `+snan(0x1)`.
    fn special_float(&mut self) -> bool {
        let rest = &self.text[self.at + 1..];
        let starts = ["inf", "qnan", "nan(", "snan("];
        let Some(start) = starts.iter().find(|start| rest.starts_with(**start)) else {
            return false;
        };
        self.at += 1 + start.len();
        self.skip_while(|byte| byte.is_ascii_alphanumeric());
        self.at += usize::from(start.ends_with('(') && self.peek(0) == b')');
        true
    }

    fn number(&mut self) -> Kind {
        let digits = |lexer: &mut Self| lexer.skip_while(|byte| byte.is_ascii_digit());
        self.at += usize::from(!self.peek(0).is_ascii_digit());
        if (self.peek(0), self.peek(1)) == (b'0', b'x') && self.peek(2).is_ascii_alphanumeric() {
            self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
            // The signed exponent of `0x1.8p-3`.
            if self.text[..self.at].ends_with(['p', 'P']) && matches!(self.peek(0), b'-' | b'+') {
                self.at += 1;
                digits(self);
            }
            return Kind::Float;
        }
        digits(self);
        if self.peek(0) != b'.' {
            return Kind::Int;
        }
        self.at += 1;
        digits(self);
        let sign = usize::from(matches!(self.peek(1), b'-' | b'+'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            digits(self);
        }
        Kind::Float
    }
}
