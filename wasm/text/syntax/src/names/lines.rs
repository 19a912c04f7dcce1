//! The lines of a test, each with its function and its kind of syntax.

use super::mentions::{self, Mention};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Ir,
    /// `define …`, up to the end of its parameters.
    Signature,
    /// The keys of a MIR function.
    Yaml,
    /// The `body:` of a MIR function.
    Machine,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    pub text: &'a str,
    pub function: Option<&'a str>,
    pub(super) syntax: Syntax,
}

pub fn lines(source: &str) -> impl Iterator<Item = Line<'_>> {
    let start = Line { number: 0, text: "", function: None, syntax: Syntax::Ir };
    source.lines().scan(start, |line, text| {
        *line = line.next(text);
        Some(*line)
    })
}

impl<'a> Line<'a> {
    pub fn mentions(&self) -> Vec<Mention<'a>> {
        mentions::on_line(self.text, self.syntax)
    }

    fn next(&self, text: &'a str) -> Self {
        let (syntax, function) = self.opened_by(text).unwrap_or_else(|| self.carried_over());
        Self { number: self.number + 1, text, function, syntax }
    }

    /// What a line starts, if anything.
    fn opened_by(&self, text: &'a str) -> Option<(Syntax, Option<&'a str>)> {
        let is_ir = matches!(self.syntax, Syntax::Ir | Syntax::Signature);
        if is_ir && text.trim_ascii_start().starts_with("define ") {
            return Some((Syntax::Signature, mentions::first_global(text)));
        }
        if !text.starts_with(|c: char| c.is_ascii_lowercase() || c == '-' || c == '.') {
            return None;
        }
        if text.starts_with("---") || text.starts_with("...") {
            return Some((if text.contains('|') { Syntax::Ir } else { Syntax::Yaml }, None));
        }
        if let Some(name) = mentions::function_key(text) {
            return Some((Syntax::Yaml, Some(name)));
        }
        if text.starts_with("body:") && text.contains('|') {
            return Some((Syntax::Machine, self.function));
        }
        (!is_ir).then_some((Syntax::Yaml, self.function))
    }

    /// What still holds on the line after this one.
    fn carried_over(&self) -> (Syntax, Option<&'a str>) {
        let code = self.text.trim_ascii();
        match self.syntax {
            Syntax::Signature if code.ends_with([',', '(']) => (Syntax::Signature, self.function),
            Syntax::Signature if code.ends_with('}') => (Syntax::Ir, None),
            Syntax::Signature => (Syntax::Ir, self.function),
            Syntax::Ir if code.starts_with('}') => (Syntax::Ir, None),
            syntax => (syntax, self.function),
        }
    }
}
