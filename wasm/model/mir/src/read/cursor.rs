//! Asks the lexer for the token that the grammar expects.
//!
//! After each, the cursor moves on to the next one, but never past the end of a line.

use passlens_syntax::lexer::{self, Reach, is_name_byte};

use super::Reader;
use crate::fault::{Fault, Parsed, Span};
use crate::spelling::unescape;

impl<'a> Reader<'a, '_> {
    /// Points the cursor at a part of the file.
    pub(super) fn enter(&mut self, span: Span) {
        self.text = &self.context.text[..span.end];
        self.at = span.start;
        self.advance(0);
    }

    /// Reads all of a YAML scalar with one of the body's parsers.
    pub(super) fn whole<T>(
        &mut self,
        span: &Span,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.enter(span.clone());
        let value = parse(self)?;
        if self.is_at_line_end() { Ok(value) } else { Err(self.expected("nothing more")) }
    }

    /// The end of the text looks like the end of a line.
    pub(super) fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    pub(super) fn peek(&self) -> u8 {
        self.byte(0)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn rest_of_line(&self) -> &'a str {
        &self.text[self.at..lexer::line_end(self.text, self.at)]
    }

    pub(super) fn is_at_line_end(&self) -> bool {
        self.peek() == b'\n'
    }

    /// Whether there is another line.
    pub(super) fn next_line(&mut self) -> bool {
        self.at += self.rest_of_line().len();
        let has_more = self.at < self.text.len();
        self.advance(has_more.into());
        has_more
    }

    /// Ends a token of this length.
    pub(super) fn advance(&mut self, length: usize) {
        self.at += length;
        self.token_end = self.at;
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.at += 1,
                b';' => self.at += self.rest_of_line().len(),
                b'/' if self.byte(1) == b'*' => {
                    match lexer::block_comment_end(self.text, self.at, Reach::Line) {
                        Some(end) => self.at = end,
                        None => return,
                    }
                }
                _ => return,
            }
        }
    }

    pub(super) fn since(&self, start: usize) -> Span {
        start..self.token_end.max(start)
    }

    pub(super) fn text_since(&self, start: usize) -> &'a str {
        &self.text[self.since(start)]
    }

    /// An error about all that was read from `start` on.
    pub(super) fn fault(&self, start: usize, message: impl Into<String>) -> Fault {
        Fault::new(self.since(start), message)
    }

    /// An error about the next token.
    pub(super) fn expected(&self, what: &str) -> Fault {
        let token = self.rest_of_line().split([' ', ',']).next().unwrap_or_default();
        let span = self.at..self.at + token.len().max(1);
        if self.context.text[self.at..].trim_start().is_empty() {
            Fault::new(span, format!("expected {what}, but the text ends here"))
        } else {
            Fault::new(span, format!("expected {what}"))
        }
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    pub(super) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(&format!("'{}'", byte as char))) }
    }

    /// Skips the start of a token, such as `%bb.`.
    #[inline]
    pub(super) fn eat_prefix(&mut self, prefix: &str) -> bool {
        let is_next = self.rest().starts_with(prefix);
        if is_next {
            self.at += prefix.len();
            self.token_end = self.at;
        }
        is_next
    }

    pub(super) fn peek_while(&self, accepts: impl Fn(u8) -> bool) -> &'a str {
        &self.text[self.at..lexer::run_end(self.text, self.at, accepts)]
    }

    pub(super) fn take_while(&mut self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let token = self.peek_while(accepts);
        self.advance(token.len());
        token
    }

    pub(super) fn peek_word(&self) -> &'a str {
        self.peek_while(is_name_byte)
    }

    pub(super) fn word(&mut self, what: &str) -> Parsed<&'a str> {
        let word = self.take_while(is_name_byte);
        if word.is_empty() { Err(self.expected(what)) } else { Ok(word) }
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.rest().starts_with(word) && !is_name_byte(self.byte(word.len()));
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    /// Decimal or `0x…`, with an optional minus.
    pub(super) fn integer<T: TryFrom<i128>>(&mut self, what: &str) -> Parsed<T> {
        let start = self.at;
        let sign = if self.eat_prefix("-") { -1 } else { 1 };
        let radix = if self.eat_prefix("0x") { 16 } else { 10 };
        let digits = self.peek_while(|byte| char::from(byte).is_digit(radix));
        if digits.is_empty() {
            self.at = start;
            return Err(self.expected(what));
        }
        self.advance(digits.len());
        let value = u64::from_str_radix(digits, radix).ok();
        let value = value.and_then(|value| T::try_from(sign * i128::from(value)).ok());
        value.ok_or_else(|| self.fault(start, format!("this number is out of range for {what}")))
    }

    /// The text between quotes, with its escapes.
    pub(super) fn quoted(&mut self, quote: u8) -> Parsed<&'a str> {
        if self.peek() != quote {
            return Err(self.expected("a quoted string"));
        }
        let start = self.at;
        let Some(end) = lexer::string_end(self.text, start, Reach::Line) else {
            return Err(Fault::new(start..start + 1, "this quote is not closed on its line"));
        };
        self.advance(end - start);
        Ok(&self.text[start + 1..end - 1])
    }

    /// An IR name, bare or in quotes.
    pub(super) fn name(&mut self) -> Parsed<String> {
        if self.peek() == b'"' {
            self.quoted(b'"').map(unescape)
        } else {
            self.word("a name").map(str::to_owned)
        }
    }

    /// Skips from an opening bracket to the one that closes it.
    pub(super) fn skip_brackets(&mut self) -> Parsed<()> {
        let (open, mut depth) = (self.at, 0usize);
        loop {
            match self.peek() {
                b'\n' => return Err(Fault::new(open..open + 1, "this bracket is not closed")),
                b'"' => _ = self.quoted(b'"')?,
                b'(' | b'{' => {
                    depth += 1;
                    self.at += 1;
                }
                b')' | b'}' if depth == 1 => {
                    self.advance(1);
                    return Ok(());
                }
                b')' | b'}' => {
                    depth -= 1;
                    self.at += 1;
                }
                _ => self.at += 1,
            }
        }
    }

    pub(super) fn parenthesized<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(b'(')?;
        let value = parse(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// At least one item, with commas between.
    pub(super) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(b',') {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
