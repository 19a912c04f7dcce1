//! Reads one document into a tree.

use std::borrow::Cow;

use super::{Entry, Node, Value};
use crate::fault::{Fault, Parsed, Span};

const DEEPEST: usize = 32;

pub(crate) fn parse(text: &str, span: Span) -> Parsed<Node<'_>> {
    let (text, at) = (&text[..span.end], span.start);
    let line_start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let mut parser = Parser { text, at, line_start, value_end: at, depth: 0 };
    parser.skip_blank();
    let node = if parser.peek() == b'|' { parser.literal(0) } else { parser.block()? };
    parser.skip_blank();
    if parser.is_done() { Ok(node) } else { Err(parser.stray()) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    line_start: usize,
    value_end: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn byte(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(b'\n')
    }

    fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    fn line_end(&self) -> usize {
        let rest = &self.text.as_bytes()[self.at..];
        self.at + memchr::memchr(b'\n', rest).unwrap_or(rest.len())
    }

    fn fault(&self, message: &str) -> Fault {
        Fault::new(self.at..self.line_end(), message)
    }

    fn stray(&self) -> Fault {
        self.fault("this text is neither a comment nor a `key: value` of a machine function")
    }

    fn skip_spaces(&mut self) {
        while matches!(self.peek(), b' ' | b'\t' | b'\r') {
            self.at += 1;
        }
        if self.peek() == b'#' {
            self.at = self.line_end();
        }
    }

    fn skip_blank(&mut self) {
        self.skip_spaces();
        while self.peek() == b'\n' && !self.is_done() {
            self.at += 1;
            self.line_start = self.at;
            self.skip_spaces();
        }
    }

    fn is_at_indicator(&self, indicator: u8) -> bool {
        self.peek() == indicator && self.byte(self.at + 1) <= b' '
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Value<'a>>) -> Parsed<Node<'a>> {
        if self.depth == DEEPEST {
            return Err(self.fault(&format!("YAML may nest {DEEPEST} levels deep")));
        }
        let start = self.at;
        self.depth += 1;
        let value = parse(self)?;
        self.depth -= 1;
        Ok(Node { span: start..self.value_end, value })
    }

    fn key(&self) -> Option<&'a str> {
        let rest = &self.text[self.at..];
        let length = rest.bytes().take_while(|b| b.is_ascii_alphanumeric() || b"-_".contains(b));
        let key = &rest[..length.count()];
        let after = rest[key.len()..].trim_start_matches(' ');
        (!key.is_empty() && after.starts_with(':')).then_some(key)
    }

    /// Reads a key and its colon, and then its value.
    fn entry(
        &mut self,
        value: impl FnOnce(&mut Self) -> Parsed<Node<'a>>,
        earlier: &[Entry],
    ) -> Parsed<Entry<'a>> {
        let key = self.key().ok_or_else(|| self.stray())?;
        let key_span = self.at..self.at + key.len();
        // No real mapping is long, so a bounded search finds every repetition that matters.
        if earlier.iter().take(64).any(|entry| entry.key == key) {
            return Err(Fault::new(key_span, format!("duplicated key '{key}'")));
        }
        self.at = key_span.end;
        self.skip_spaces();
        self.at += 1;
        self.value_end = self.at;
        let node = value(self)?;
        Ok(Entry { key, key_span, end: self.value_end, node })
    }

    fn block(&mut self) -> Parsed<Node<'a>> {
        let column = self.column();
        if self.is_at_indicator(b'-') {
            self.nested(|parser| parser.block_sequence(column))
        } else if self.key().is_some() {
            self.nested(|parser| parser.block_mapping(column))
        } else {
            self.inline(false)
        }
    }

    fn block_sequence(&mut self, column: usize) -> Parsed<Value<'a>> {
        let mut items = vec![];
        while self.column() == column && self.is_at_indicator(b'-') {
            self.at += 1;
            self.skip_blank();
            items.push(self.block()?);
            self.skip_blank();
        }
        Ok(Value::Sequence(items))
    }

    fn block_mapping(&mut self, column: usize) -> Parsed<Value<'a>> {
        let mut entries = vec![];
        while self.column() == column && !self.is_done() {
            entries.push(self.entry(|parser| parser.block_value(column), &entries)?);
            self.skip_blank();
        }
        if self.column() > column && !self.is_done() {
            return Err(self.stray());
        }
        Ok(Value::Mapping(entries))
    }

    fn block_value(&mut self, column: usize) -> Parsed<Node<'a>> {
        self.skip_spaces();
        match self.peek() {
            b'|' => Ok(self.literal(column + 1)),
            b'\n' => {
                self.skip_blank();
                let starts_list = self.column() == column && self.is_at_indicator(b'-');
                let is_nested = (self.column() > column || starts_list) && !self.is_done();
                if is_nested { self.block() } else { Ok(self.nothing()) }
            }
            _ => self.inline(false),
        }
    }

    fn nothing(&self) -> Node<'a> {
        Node { span: self.value_end..self.value_end, value: Value::Scalar("".into()) }
    }

    /// The lines after a `|` that are indented by at least `least`.
    fn literal(&mut self, least: usize) -> Node<'a> {
        self.at = (self.line_end() + 1).min(self.text.len());
        let start = self.at;
        let mut indented = None;
        for line in self.text[start..].split_inclusive('\n') {
            let content = line.trim_ascii_start();
            let indentation = line.len() - content.len();
            if !content.is_empty() {
                let is_outer_comment =
                    content.starts_with('#') && indentation < indented.unwrap_or(1);
                if indentation < least || is_outer_comment {
                    break;
                }
                indented.get_or_insert(indentation);
            }
            self.at += line.len();
        }
        (self.line_start, self.value_end) = (self.at, self.at);
        Node { span: start..self.at, value: Value::Literal }
    }

    fn inline(&mut self, in_flow: bool) -> Parsed<Node<'a>> {
        match self.peek() {
            b'{' => self.nested(|parser| {
                let entry =
                    |parser: &mut Self, earlier: &[Entry]| parser.entry(Self::flow_value, earlier);
                parser.flow(b'}', entry).map(Value::Mapping)
            }),
            b'[' => self.nested(|parser| {
                parser.flow(b']', |parser, _| parser.inline(true)).map(Value::Sequence)
            }),
            quote @ (b'\'' | b'"') => self.quoted(quote),
            _ => Ok(self.plain(in_flow)),
        }
    }

    fn flow<T>(
        &mut self,
        close: u8,
        item: impl Fn(&mut Self, &[T]) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let open = self.at;
        let mut items = vec![];
        loop {
            self.at += 1;
            self.skip_blank();
            if self.peek() != close && !self.is_done() {
                items.push(item(self, &items)?);
                self.skip_blank();
            }
            if self.peek() == close {
                self.at += 1;
                self.value_end = self.at;
                return Ok(items);
            } else if self.peek() != b',' {
                let message = format!("this bracket has no closing `{}`", char::from(close));
                return Err(Fault::new(open..open + 1, message));
            }
        }
    }

    fn flow_value(&mut self) -> Parsed<Node<'a>> {
        self.skip_blank();
        if !self.is_at_indicator(b'-') {
            return self.inline(true);
        }
        self.nested(|parser| {
            let mut items = vec![];
            while parser.is_at_indicator(b'-') {
                parser.at += 1;
                parser.skip_blank();
                items.push(parser.inline(true)?);
                parser.skip_blank();
            }
            Ok(Value::Sequence(items))
        })
    }

    fn plain(&mut self, in_flow: bool) -> Node<'a> {
        let start = self.at;
        loop {
            match self.peek() {
                b'\n' => break,
                b',' | b'}' | b']' if in_flow => break,
                b' ' | b'\t' if self.byte(self.at + 1) == b'#' => break,
                _ => self.at += 1,
            }
        }
        let text = self.text[start..self.at].trim_end();
        self.value_end = start + text.len();
        Node { span: start..self.value_end, value: Value::Scalar(text.into()) }
    }

    fn quoted(&mut self, quote: u8) -> Parsed<Node<'a>> {
        let start = self.at + 1;
        let mut end = start;
        loop {
            match (self.byte(end), self.byte(end + 1)) {
                _ if end >= self.text.len() => return Err(self.fault("this quote is not closed")),
                (b'\'', b'\'') if quote == b'\'' => end += 2,
                (b'\\', _) if quote == b'"' => end += 2,
                (byte, _) if byte == quote => break,
                _ => end += 1,
            }
        }
        (self.at, self.value_end) = (end + 1, end + 1);
        let raw = &self.text[start..end];
        let text = match quote {
            b'\'' if raw.contains('\'') => raw.replace("''", "'").into(),
            b'"' if raw.contains('\\') => unescape(raw).into(),
            _ => Cow::Borrowed(raw),
        };
        Ok(Node { span: start..end, value: Value::Scalar(text) })
    }
}

fn unescape(raw: &str) -> String {
    let mut text = String::new();
    let mut characters = raw.chars();
    while let Some(character) = characters.next() {
        let escaped = if character == '\\' { characters.next() } else { None };
        let mut code = |digits| {
            let digits: String = characters.by_ref().take(digits).collect();
            u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or('\u{fffd}')
        };
        text.push(match escaped {
            None => character,
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('0') => '\0',
            Some('x') => code(2),
            Some('u') => code(4),
            Some('U') => code(8),
            Some(other) => other,
        });
    }
    text
}
