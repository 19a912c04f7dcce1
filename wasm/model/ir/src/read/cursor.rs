//! Looking at and taking tokens.

use std::ops::Range;
use std::str::FromStr;

use super::lexer::{Kind, Token};
use super::{Error, Reader, Result};
use crate::limits::MAX_NESTING;
use crate::{Name, escape, unescape};

const LONGEST_QUOTE: usize = 60;

impl Error {
    pub fn at(token: Token, message: impl Into<String>) -> Self {
        Self { span: token.span(), message: message.into() }
    }
}

/// The text between quotes, with its escapes as LLVM prints them.
fn canonical(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\\') {
        text.to_owned()
    } else {
        escape(&unescape(text))
    }
}

impl<'a> Reader<'a> {
    pub fn ahead(&self, count: usize) -> Token {
        if self.at + count < self.end {
            return self.tokens[self.at + count];
        }
        let end = self.end.checked_sub(1).map_or(0, |last| self.tokens[last].end);
        Token { kind: Kind::End, start: end, end }
    }

    pub fn peek(&self) -> Token {
        self.ahead(0)
    }

    pub fn kind(&self) -> Kind {
        self.peek().kind
    }

    pub fn next(&mut self) -> Token {
        let token = self.peek();
        self.at = self.end.min(self.at + 1);
        token
    }

    pub fn spelling(&self, token: Token) -> &'a str {
        &self.text[token.span()]
    }

    /// From the start of `first` to the end of the last token taken.
    pub fn span_from(&self, first: Token) -> Range<usize> {
        first.start as usize..self.tokens[self.at.max(1) - 1].end.max(first.start) as usize
    }

    pub fn error_from(&self, first: Token, message: impl Into<String>) -> Error {
        Error { span: self.span_from(first), message: message.into() }
    }

    /// A token in backticks, for a message.
    pub fn quote(&self, token: Token) -> String {
        let text = self.spelling(token).lines().next().unwrap_or("");
        let shown = &text[..text.floor_char_boundary(LONGEST_QUOTE)];
        format!("`{shown}{}`", if shown.len() < token.span().len() { "…" } else { "" })
    }

    pub fn expected(&self, what: &str) -> Error {
        let token = self.peek();
        let message = match token.kind {
            Kind::End => format!("expected {what} after this"),
            Kind::Bad if self.spelling(token).starts_with("/*") => {
                "this comment is never closed".into()
            }
            Kind::Bad if self.spelling(token).contains('"') => "this quote is never closed".into(),
            _ => format!("expected {what}, found {}", self.quote(token)),
        };
        Error::at(token, message)
    }

    /// The next token if it is a word, and else nothing.
    pub fn word(&self) -> &'a str {
        let token = self.peek();
        if token.kind == Kind::Word { self.spelling(token) } else { "" }
    }

    pub fn is(&self, punct: u8) -> bool {
        self.kind() == Kind::Punct(punct)
    }

    pub fn eat_kind(&mut self, kind: Kind) -> Option<Token> {
        (self.kind() == kind).then(|| self.next())
    }

    pub fn eat(&mut self, punct: u8) -> bool {
        self.eat_kind(Kind::Punct(punct)).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.eat_any(&[word]).is_some()
    }

    pub fn eat_any<'w>(&mut self, words: &[&'w str]) -> Option<&'w str> {
        let word = self.word();
        self.eat_keyword(|_| words.iter().copied().find(|&wanted| wanted == word))
    }

    pub fn eat_keyword<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        parse(self.word()).inspect(|_| self.at += 1)
    }

    /// Takes `, word`.
    pub fn eat_comma_and(&mut self, word: &str) -> bool {
        let found = self.is(b',') && self.spelling(self.ahead(1)) == word;
        self.at += if found { 2 } else { 0 };
        found
    }

    /// Takes a comma, unless it introduces an instruction's metadata.
    pub fn eat_operand_comma(&mut self) -> bool {
        self.ahead(1).kind != Kind::Metadata && self.eat(b',')
    }

    pub fn expect(&mut self, punct: u8) -> Result<()> {
        if self.eat(punct) { Ok(()) } else { Err(self.expected(&format!("`{}`", punct as char))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token> {
        self.eat_kind(kind).ok_or_else(|| self.expected(what))
    }

    pub fn keyword<T>(&mut self, what: &str, parse: fn(&str) -> Option<T>) -> Result<T> {
        self.eat_keyword(parse).ok_or_else(|| self.expected(what))
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        if let Some(hex) =
            self.eat_keyword(|word| u128::from_str_radix(word.strip_prefix("u0x")?, 16).ok())
        {
            return self.parse_number(self.tokens[self.at - 1], &hex.to_string());
        }
        let token = self.expect_kind(Kind::Int, "a number")?;
        self.parse_number(token, self.spelling(token))
    }

    pub fn parse_number<T: FromStr>(&self, token: Token, digits: &str) -> Result<T> {
        digits
            .parse()
            .map_err(|_| Error::at(token, format!("{} is out of range", self.quote(token))))
    }

    pub fn string(&mut self) -> Result<String> {
        let token = self.expect_kind(Kind::String, "a string")?;
        Ok(canonical(self.spelling(token).trim_matches('"')))
    }

    /// The name in a label, or after a sigil.
    pub fn name(&self, token: Token) -> Result<Name> {
        let text = self.spelling(token);
        let text = if token.kind == Kind::Label { &text[..text.len() - 1] } else { &text[1..] };
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.parse_number(token, text).map(Name::Number)
        } else if text.contains(['\\', '\0']) && unescape(text).contains(&0) {
            Err(Error::at(token, "a name cannot have a NUL character"))
        } else {
            Ok(Name::Text(canonical(text.trim_matches('"'))))
        }
    }

    pub fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(b'(')?;
        let result = inside(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// Items with commas between them, in a pair of brackets such as `b"[]"`.
    pub fn list<T>(
        &mut self,
        [open, close]: &[u8; 2],
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(*open)?;
        let mut items = vec![];
        while !self.eat(*close) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(self.expected(&format!("`,` or `{}`", *close as char)));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Every recursion of the reader passes through here.
    pub fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(self.peek()));
        }
        self.depth += 1;
        let result = inside(self);
        self.depth -= 1;
        result
    }
}

pub fn too_deep(token: Token) -> Error {
    Error::at(token, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
}
