//! The values of the Python expressions that configurations use.

use super::Variables;
use super::lexer::Token;
use crate::regex::{Fuel, Regex};

const NESTING_LIMIT: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    Bool(bool),
    Number(usize),
    Text(String),
    /// Also a tuple or a set.
    List(Vec<Value>),
    /// It does no harm until a setting or a branch depends on it.
    Unknown,
}

impl Value {
    pub fn list_of(texts: &[impl AsRef<str>]) -> Self {
        Self::List(texts.iter().map(|text| Self::Text(text.as_ref().into())).collect())
    }

    pub fn items(&self) -> Option<&[Self]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    pub fn texts(&self) -> Option<Vec<String>> {
        let text =
            |item: &Self| if let Self::Text(text) = item { Some(text.clone()) } else { None };
        self.items()?.iter().map(text).collect()
    }

    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::Number(number) => Some(*number != 0),
            Self::Text(text) => Some(!text.is_empty()),
            Self::List(items) => Some(!items.is_empty()),
            Self::Unknown => None,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => Self::Text(a + &b),
            (Self::List(mut a), Self::List(b)) => {
                a.extend(b);
                Self::List(a)
            }
            _ => Self::Unknown,
        }
    }

    fn of(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }

    fn holds(&self, item: &Self) -> Option<bool> {
        match (self, item) {
            (_, Self::Unknown) => None,
            (Self::Text(text), Self::Text(part)) => Some(text.contains(part)),
            _ => self.items().map(|items| items.contains(item)),
        }
    }

    /// `None` if it is nested too deeply.
    fn size(&self, depth: usize) -> Option<usize> {
        match self {
            Self::Text(text) => Some(text.len() + 1),
            Self::List(items) if depth < NESTING_LIMIT => {
                items.iter().map(|item| Some(item.size(depth + 1)? + 1)).sum()
            }
            Self::List(_) => None,
            _ => Some(1),
        }
    }
}

/// Its methods give `None` for what they cannot read.
pub struct Parser<'a> {
    pub tokens: &'a [Token<'a>],
    pub variables: &'a mut Variables,
    /// Pays for copies of variables, which could otherwise double line after line.
    pub fuel: &'a mut Fuel,
    pub depth: usize,
}

impl<'a> Parser<'a> {
    pub fn eat(&mut self, word: &str) -> bool {
        let is_next = self.tokens.first() == Some(&Token::Word(word));
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    /// `config.root` has the same targets and triples as `config`.
    pub fn dotted_name(&mut self) -> Option<String> {
        let mut parts = vec![self.name()?];
        while self.eat(".") {
            parts.push(self.name()?);
        }
        Some(parts.join(".").replacen("config.root.", "config.", 1))
    }

    fn name(&mut self) -> Option<&'a str> {
        let Token::Word(word) = *self.tokens.split_off_first()? else { return None };
        word.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(word)
    }

    pub fn expression(&mut self) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth < NESTING_LIMIT { self.choice("or") } else { None };
        self.depth -= 1;
        value
    }

    /// A chain of `or` or of `and`. Its value is that of the operand that decides it.
    fn choice(&mut self, operator: &str) -> Option<Value> {
        let is_or = operator == "or";
        let operand = |this: &mut Self| if is_or { this.choice("and") } else { this.negation() };
        let mut value = operand(self)?;
        while self.eat(operator) {
            let next = operand(self)?;
            if value.truth() == Some(!is_or) {
                value = next;
            }
        }
        Some(value)
    }

    fn negation(&mut self) -> Option<Value> {
        let count = std::iter::from_fn(|| self.eat("not").then_some(())).count();
        let value = self.comparison()?;
        Some(if count == 0 {
            value
        } else {
            Value::of(value.truth().map(|it| it ^ (count % 2 == 1)))
        })
    }

    fn comparison(&mut self) -> Option<Value> {
        let left = self.sum()?;
        let is_negated = self.eat("not");
        if self.eat("in") {
            return Some(Value::of(self.sum()?.holds(&left).map(|holds| holds != is_negated)));
        }
        let Some(operator) = ["==", "!="].into_iter().find(|operator| self.eat(operator)) else {
            return (!is_negated).then_some(left);
        };
        let right = self.sum()?;
        let is_known = left != Value::Unknown && right != Value::Unknown;
        Some(Value::of(is_known.then(|| (left == right) == (operator == "=="))))
    }

    fn sum(&mut self) -> Option<Value> {
        let mut value = self.with_methods()?;
        while self.eat("+") || self.eat("|") {
            value = value.plus(self.with_methods()?);
        }
        Some(value)
    }

    fn with_methods(&mut self) -> Option<Value> {
        let mut value = self.operand()?;
        while self.eat(".") {
            let name = self.name()?;
            self.eat("(").then_some(())?;
            value = method(value, name, &self.items(")")?);
        }
        Some(value)
    }

    fn operand(&mut self) -> Option<Value> {
        match *self.tokens.first()? {
            Token::Text { .. } => Some(self.text()),
            Token::Word(word) if word.starts_with(|c: char| c.is_ascii_digit()) => {
                self.eat(word);
                word.parse().ok().map(Value::Number)
            }
            _ if self.eat("[") => self.items("]").map(Value::List),
            _ if self.eat("{") => self.items("}").map(Value::List),
            _ if self.eat("(") => {
                let first = self.expression()?;
                if !self.eat(",") {
                    return self.eat(")").then_some(first);
                }
                Some(Value::List([vec![first], self.items(")")?].concat()))
            }
            _ => self.named(),
        }
    }

    /// Strings that follow one another are one.
    fn text(&mut self) -> Value {
        let mut text = String::new();
        while let Some(&Token::Text { inside, is_raw }) = self.tokens.first() {
            self.tokens = &self.tokens[1..];
            let mut characters = inside.chars().peekable();
            while let Some(character) = characters.next() {
                let escapes = character == '\\' && !is_raw;
                text.push(
                    characters.next_if(|c| escapes && "\\'\"".contains(*c)).unwrap_or(character),
                );
            }
        }
        Value::Text(text)
    }

    /// Up to the closing bracket. The names of arguments are passed over.
    pub fn items(&mut self, closing: &str) -> Option<Vec<Value>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            if let [_, Token::Word("="), rest @ ..] = self.tokens {
                self.tokens = rest;
            }
            items.push(self.expression()?);
            (self.eat(",") || self.tokens.first() == Some(&Token::Word(closing))).then_some(())?;
        }
        Some(items)
    }

    fn named(&mut self) -> Option<Value> {
        let name = self.dotted_name()?;
        if !self.eat("(") {
            return self.read(&name);
        }
        let arguments = self.items(")")?;
        Some(match (name.as_str(), &arguments[..]) {
            ("set" | "frozenset" | "list" | "tuple", []) => Value::List(vec![]),
            ("set" | "frozenset" | "list" | "tuple", [list @ Value::List(_)]) => list.clone(),
            ("bool", [value]) => Value::of(value.truth()),
            ("re.search" | "re.match", [Value::Text(pattern), Value::Text(text)]) => {
                let start = first_match(pattern, text, self.fuel);
                Value::of(start.map(|it| it.is_some_and(|at| at == 0 || name == "re.search")))
            }
            (_, _) => match name.rsplit_once('.') {
                Some((owner, called)) if self.variables.contains_key(owner) => {
                    method(self.read(owner)?, called, &arguments)
                }
                _ => self.read(&format!("{name}()"))?,
            },
        })
    }

    pub fn read(&mut self, name: &str) -> Option<Value> {
        if let "True" | "False" | "None" = name {
            return Some(Value::Bool(name == "True"));
        }
        let value = self.variables.get(name).unwrap_or(&Value::Unknown);
        self.fuel.spend(value.size(0)?.saturating_mul(size_of::<Value>())).ok()?;
        Some(value.clone())
    }
}

fn method(owner: Value, name: &str, arguments: &[Value]) -> Value {
    let any = |ends: &Value, fits: &dyn Fn(&str) -> bool| match ends {
        Value::Text(end) => Value::Bool(fits(end)),
        _ => Value::of(ends.texts().map(|ends| ends.iter().any(|end| fits(end)))),
    };
    match (owner, name, arguments) {
        (Value::Text(text), "startswith", [starts]) => any(starts, &|it| text.starts_with(it)),
        (Value::Text(text), "endswith", [ends]) => any(ends, &|it| text.ends_with(it)),
        (Value::Text(text), "lower", []) => Value::Text(text.to_lowercase()),
        (Value::Text(text), "split", []) => {
            Value::list_of(&text.split_whitespace().collect::<Vec<_>>())
        }
        (list @ Value::List(_), "copy", []) => list,
        (list @ Value::List(_), "union", [other]) => list.plus(other.clone()),
        _ => Value::Unknown,
    }
}

/// Where the match starts. The outer `None` is for a pattern that POSIX reads otherwise than Python.
fn first_match(pattern: &str, text: &str, fuel: &mut Fuel) -> Option<Option<usize>> {
    let has_class = pattern.split('\\').skip(1).any(|it| it.starts_with(char::is_alphanumeric));
    let regex = Regex::new(pattern.as_bytes(), false).ok().filter(|_| !has_class)?;
    Some(regex.find(text.as_bytes(), 0, fuel).ok()?.map(|found| found.range().start))
}
