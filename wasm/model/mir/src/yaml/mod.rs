//! The subset of YAML that `llc` reads and writes.
//!
//! It is not quite YAML: `callSites` has block sequences inside flow mappings.

mod documents;
mod parse;
mod write;

use std::borrow::Cow;

pub(crate) use documents::{Document, documents};
pub(crate) use parse::parse;
pub(crate) use write::{Writer, quoted};

use crate::fault::{Fault, Parsed, Span};

pub(crate) struct Node<'a> {
    /// Of a quoted or literal scalar, only the content.
    pub span: Span,
    pub value: Value<'a>,
}

pub(crate) enum Value<'a> {
    /// Empty also where a key has no value.
    Scalar(Cow<'a, str>),
    /// The lines after a `|`, with their indentation.
    Literal,
    Sequence(Vec<Node<'a>>),
    Mapping(Vec<Entry<'a>>),
}

pub(crate) struct Entry<'a> {
    pub key: &'a str,
    pub key_span: Span,
    /// Where the value ends, with its quotes or brackets.
    pub end: usize,
    pub node: Node<'a>,
}

impl<'a> Node<'a> {
    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault::new(self.span.clone(), message)
    }

    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Scalar(text) => text.is_empty(),
            Value::Literal => self.span.is_empty(),
            Value::Sequence(items) => items.is_empty(),
            Value::Mapping(entries) => entries.is_empty(),
        }
    }

    pub fn text(&self) -> Parsed<&str> {
        match &self.value {
            Value::Scalar(text) => Ok(text),
            _ => Err(self.fault("expected a single value")),
        }
    }

    pub fn items(&self) -> Parsed<&[Node<'a>]> {
        match &self.value {
            Value::Sequence(items) => Ok(items),
            _ if self.is_empty() => Ok(&[]),
            _ => Err(self.fault("expected a list")),
        }
    }

    pub fn entries(&self) -> Parsed<&[Entry<'a>]> {
        match &self.value {
            Value::Mapping(entries) => Ok(entries),
            _ if self.is_empty() => Ok(&[]),
            _ => Err(self.fault("expected keys with values")),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries().ok()?.iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub fn required(&self, key: &str) -> Parsed<&Node<'a>> {
        self.entries()?;
        self.get(key).ok_or_else(|| self.fault(format!("missing required key '{key}'")))
    }

    pub fn flag(&self) -> Parsed<bool> {
        match self.text()?.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Ok(true),
            "false" | "no" | "off" | "n" => Ok(false),
            _ => Err(self.fault("expected `true` or `false`")),
        }
    }

    pub fn number<T: TryFrom<i128>>(&self) -> Parsed<T> {
        let text = self.text()?;
        let value = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16),
            None => text.parse(),
        };
        let value = value.map_err(|_| self.fault("expected a number"))?;
        T::try_from(value).map_err(|_| self.fault("this number is out of range"))
    }
}
