//! Writes YAML with the padding, quotes and line breaks of LLVM's writer.

use std::borrow::Cow;
use std::fmt::{Display, Write};

const VALUE_COLUMN: usize = 16;
const WRAP_COLUMN: usize = 70;

/// A string as a scalar, in quotes if it could be taken for something else.
pub(crate) fn quoted(text: &str) -> Cow<'_, str> {
    if text.contains(|c: char| (c.is_control() && c != '\t') || !c.is_ascii()) {
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            '\n' => "\\n".into(),
            _ if c.is_control() => format!("\\x{:02X}", u32::from(c)),
            _ => c.into(),
        };
        return format!("\"{}\"", text.chars().map(escape).collect::<String>()).into();
    }
    let is_number = text.ends_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok();
    let is_plain = !text.is_empty()
        && !text.starts_with(['-', ',', ' '])
        && !text.ends_with(' ')
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-^., \t".contains(&b))
        && !["null", "true", "false"].iter().any(|word| text.eq_ignore_ascii_case(word))
        && !is_number;
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "''")).into() }
}

pub(crate) struct Writer<'a> {
    pub out: &'a mut String,
    /// Whether a key that has its default value is left out.
    pub omits_defaults: bool,
    pub indentation: usize,
    /// The next key starts an item of a sequence.
    starts_item: bool,
    flow: Option<Flow>,
}

#[derive(Clone, Copy)]
struct Flow {
    column: usize,
    is_empty: bool,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut String, omits_defaults: bool) -> Self {
        Self { out, omits_defaults, indentation: 0, starts_item: false, flow: None }
    }

    fn column(&self) -> usize {
        self.out.bytes().rev().take_while(|&byte| byte != b'\n').count()
    }

    fn spaces(&mut self, count: usize) {
        self.out.extend(std::iter::repeat_n(' ', count));
    }

    fn start_line(&mut self) {
        if !self.out.ends_with('\n') {
            self.out.push('\n');
        }
        if std::mem::take(&mut self.starts_item) {
            self.spaces(self.indentation - 2);
            self.out.push_str("- ");
        } else {
            self.spaces(self.indentation);
        }
    }

    fn start_flow_element(&mut self, Flow { column, is_empty }: Flow) {
        if !is_empty {
            self.out.push_str(", ");
        }
        if self.column() > WRAP_COLUMN {
            self.out.push('\n');
            self.spaces(column + 2);
        }
        self.flow = Some(Flow { column, is_empty: false });
    }

    fn bare_key(&mut self, key: &str) {
        match self.flow {
            Some(flow) => self.start_flow_element(flow),
            None => self.start_line(),
        }
        self.out.push_str(key);
        self.out.push(':');
    }

    fn key(&mut self, key: &str) {
        self.bare_key(key);
        self.spaces(if self.flow.is_some() {
            1
        } else {
            VALUE_COLUMN.saturating_sub(key.len()).max(1)
        });
    }

    pub fn field(&mut self, key: &str, value: impl Display) {
        self.key(key);
        let _ = write!(self.out, "{value}");
    }

    pub fn optional<T: Display + PartialEq>(&mut self, key: &str, value: T, default: T) {
        if !self.omits_defaults || value != default {
            self.field(key, value);
        }
    }

    pub fn optional_text(&mut self, key: &str, text: &str) {
        self.optional(key, &*quoted(text), "''");
    }

    pub fn mapping(&mut self, key: &str, fields: impl FnOnce(&mut Self)) {
        self.bare_key(key);
        self.indentation += 2;
        fields(self);
        self.indentation -= 2;
    }

    /// A block sequence of mappings.
    pub fn sequence<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        mut item: impl FnMut(&mut Self, T),
    ) {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return self.optional(key, "[]", "[]");
        }
        self.bare_key(key);
        let flow = self.flow.take();
        self.spaces(flow.is_some().into());
        self.indentation += 4;
        for value in items {
            self.starts_item = true;
            item(self, value);
        }
        self.indentation -= 4;
        self.flow = flow;
    }

    fn bracketed(&mut self, [open, close]: [&str; 2], content: impl FnOnce(&mut Self)) {
        let outer = self.flow.replace(Flow { column: self.column(), is_empty: true });
        self.out.push_str(open);
        content(self);
        self.out.push_str(close);
        self.flow = outer;
    }

    /// An item of a sequence as `{ key: value }`.
    pub fn flow_item(&mut self, fields: impl FnOnce(&mut Self)) {
        self.start_line();
        self.bracketed(["{ ", " }"], fields);
    }

    /// An item of a sequence that is a scalar.
    pub fn scalar_item(&mut self, value: &str) {
        self.start_line();
        self.out.push_str(value);
    }

    pub fn flow_sequence(&mut self, key: &str, values: impl IntoIterator<Item = impl Display>) {
        self.key(key);
        self.bracketed(["[ ", " ]"], |writer| {
            for value in values {
                if let Some(flow) = writer.flow {
                    writer.start_flow_element(flow);
                }
                let _ = write!(writer.out, "{value}");
            }
        });
    }

    /// A key and its value, as they were read.
    pub fn verbatim(&mut self, text: &str) {
        self.start_line();
        self.out.push_str(text);
    }
}
