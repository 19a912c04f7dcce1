//! A directive's pattern: plain text, `{{regular expressions}}` and `[[variables]]`.

use std::collections::BTreeMap;

use super::numeric::{self, Expression, Format};
use super::source::{BLANKS, Fault, Parsed, fault};
use super::variables::{Declarations, Values, take_name, undefined};
use crate::regex::{self, Regex};

/// The one fault in a pattern after which LLVM's exit code is 1.
pub const STRAY_BRACKET: &str = "missing closing \"]\" for regex variable";
const REFERENCE_LIMIT: usize = 9;
/// Variables can hold much more than the pattern that uses them.
const LENGTH_LIMIT: usize = 16 << 20;

#[derive(Default)]
pub struct Pattern<'a> {
    /// Plain text, or a regular expression that lacks the values of the substitutions.
    pub template: Vec<u8>,
    is_plain: bool,
    substitutions: Vec<Substitution<'a>>,
    /// The group that gives each variable its value, with the format of a numeric one.
    pub captures: BTreeMap<&'a str, (usize, Option<Format>)>,
    groups: usize,
}

struct Substitution<'a> {
    /// The offset in the template.
    at: usize,
    text: &'a str,
    /// Without one, `text` names a string variable.
    number: Option<(Expression<'a>, Format)>,
}

/// A variable or an expression in a pattern, with its value when the pattern was tried.
#[derive(Clone)]
pub struct Use<'a> {
    pub text: &'a str,
    pub value: Option<Vec<u8>>,
}

/// What has to surround a match.
#[derive(Clone, Copy, PartialEq)]
pub enum Margins {
    Anything,
    Blanks,
    Nothing,
}

impl<'a> Pattern<'a> {
    pub fn plain(text: &str) -> Self {
        Self { template: text.into(), is_plain: true, ..Self::default() }
    }

    pub fn empty_line() -> Self {
        Self { template: b"(\n$)".into(), ..Self::default() }
    }

    pub fn parse(
        mut text: &'a str,
        margins: Margins,
        line: Option<usize>,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, Self> {
        let (left, right) = match margins {
            Margins::Anything if plain_length(text, 0) == text.len() => {
                return Ok(Self::plain(text));
            }
            Margins::Anything => ("", ""),
            Margins::Blanks => ("^ *", " *$"),
            Margins::Nothing => ("^", "$"),
        };
        let mut pattern = Self { template: left.into(), ..Self::default() };
        let last_bar = text.rfind('|').map(|at| text.len() - at);
        while !text.is_empty() {
            text = if text.starts_with("{{") {
                // LLVM numbers a group here whenever a `|` follows anywhere in the pattern.
                pattern.regex_block(text, last_bar.is_some_and(|left| left <= text.len()))?
            } else if text.starts_with("[[") && !text.starts_with("[[[") {
                let (inside, rest) = split_variable_block(text)?;
                pattern.variable_block(inside, line, declarations)?;
                rest
            } else {
                let (plain, rest) = text.split_at(plain_length(text, 1));
                regex::escape(plain.as_bytes(), &mut pattern.template);
                rest
            };
        }
        pattern.template.extend(right.bytes());
        Ok(pattern)
    }

    pub fn has_variables(&self) -> bool {
        !self.substitutions.is_empty() || self.captures.values().any(|(_, format)| format.is_none())
    }

    fn regex_block(&mut self, text: &'a str, grouped: bool) -> Parsed<'a, &'a str> {
        let Some((inside, rest)) = text[2..].split_once("}}") else {
            return fault(text, "found start of regex string with no end '}}'");
        };
        if grouped {
            self.open_group();
        }
        self.push_regex(inside).or_else(|message| fault(inside, message))?;
        self.template.extend(grouped.then_some(b')'));
        Ok(rest)
    }

    fn open_group(&mut self) -> usize {
        self.template.push(b'(');
        self.groups += 1;
        self.groups
    }

    fn push_regex(&mut self, text: &str) -> Result<(), String> {
        let regex = Regex::new(text.as_bytes(), false);
        self.groups += regex.map_err(|reason| format!("invalid regex: {reason}"))?.groups();
        self.template.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn variable_block(
        &mut self,
        inside: &'a str,
        line: Option<usize>,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, ()> {
        if let Some(text) = inside.strip_prefix('#') {
            return self
                .numeric_block(text, numeric::parse_block(text, false, line, declarations)?);
        }
        let (head, regex) = inside.split_once(':').map_or((inside, None), |(a, b)| (a, Some(b)));
        if let Some(blank) = head.find(BLANKS) {
            return fault(&head[blank..], "unexpected whitespace");
        }
        let name = take_name(&mut { inside })?;
        match regex {
            Some(_) if name != head || name.starts_with('@') => {
                fault(name, "invalid name in string variable definition")
            }
            Some(regex) => {
                declarations.declare_string(name)?;
                let group = self.open_group();
                self.captures.insert(name, (group, None));
                if !regex.is_empty() {
                    self.push_regex(regex).or_else(|message| fault(regex, message))?;
                }
                self.template.push(b')');
                Ok(())
            }
            None if name.starts_with('@') => {
                self.numeric_block(inside, numeric::parse_block(inside, true, line, declarations)?)
            }
            None if name != head => fault(name, "invalid name in string variable use"),
            None => self.string_use(name),
        }
    }

    fn string_use(&mut self, name: &'a str) -> Parsed<'a, ()> {
        match self.captures.get(name) {
            Some((group @ ..=REFERENCE_LIMIT, None)) => {
                self.template.extend(format!("\\{group}").bytes());
            }
            Some((_, None)) => {
                let message = format!("Can't back-reference more than {REFERENCE_LIMIT} variables");
                return fault(name, message);
            }
            _ => self.substitute(name, None),
        }
        Ok(())
    }

    fn substitute(&mut self, text: &'a str, number: Option<(Expression<'a>, Format)>) {
        self.substitutions.push(Substitution { at: self.template.len(), text, number });
    }

    fn numeric_block(&mut self, text: &'a str, block: numeric::Block<'a>) -> Parsed<'a, ()> {
        if let Some(name) = block.defines {
            let group = self.open_group();
            self.captures.insert(name, (group, Some(block.format)));
        }
        match block.expression {
            Some(expression) => self.substitute(text, Some((expression, block.format))),
            None => self.push_regex(&block.format.wildcard()).or_else(|why| fault(text, why))?,
        }
        self.template.extend(block.defines.map(|_| b')'));
        Ok(())
    }

    /// The value of each substitution, and why some have none.
    pub fn evaluate(&self, values: &Values, line: Option<usize>) -> (Vec<Use<'a>>, Vec<Fault<'a>>) {
        let (mut uses, mut faults, mut length) = (vec![], vec![], 0);
        for Substitution { text, number, .. } in &self.substitutions {
            let value = match number {
                None => values
                    .strings
                    .get(text)
                    .map(|value| value.to_vec())
                    .ok_or_else(|| vec![undefined(text)]),
                Some((expression, format)) => expression.evaluate(values, line).and_then(|value| {
                    format.spell(value).map(Vec::from).ok_or_else(|| vec![expression.overflow()])
                }),
            };
            length += value.as_ref().map_or(0, Vec::len);
            if length > LENGTH_LIMIT {
                let message = "the pattern is longer than 16 MB with its variables".into();
                return (vec![], vec![Fault { at: text, message }]);
            }
            uses.push(Use { text, value: value.map_err(|more| faults.extend(more)).ok() });
        }
        (uses, faults)
    }

    pub fn compile(&self, uses: &[Use], ignore_case: bool) -> Result<Regex, &'static str> {
        if self.is_plain {
            return Ok(Regex::literal(&self.template, ignore_case));
        }
        let (mut complete, mut copied) = (Vec::new(), 0);
        for (substitution, used) in self.substitutions.iter().zip(uses) {
            complete.extend_from_slice(&self.template[copied..substitution.at]);
            regex::escape(used.value.as_deref().unwrap_or_default(), &mut complete);
            copied = substitution.at;
        }
        complete.extend_from_slice(&self.template[copied..]);
        Regex::new(&complete, ignore_case)
    }
}

/// Where the first block at or after `from` opens, or else the text's length.
fn plain_length(text: &str, from: usize) -> usize {
    let bytes = text.as_bytes();
    let brackets = memchr::memchr2_iter(b'{', b'[', &bytes[from..]).map(|at| from + at);
    brackets.into_iter().find(|&at| bytes.get(at + 1) == Some(&bytes[at])).unwrap_or(text.len())
}

/// The inside of the `[[…]]` that `text` starts with, and what follows it.
fn split_variable_block(text: &str) -> Parsed<'_, (&str, &str)> {
    let (mut at, mut depth) = (2, 0);
    while let Some(rest) = text.as_bytes().get(at..) {
        match rest {
            [b']', b']', ..] if depth == 0 => return Ok((&text[2..at], &text[at + 2..])),
            [b']', ..] if depth == 0 => return fault(&text[at..], STRAY_BRACKET),
            [b']', ..] => depth -= 1,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
    fault(text, "Invalid substitution block, no ]] found")
}
