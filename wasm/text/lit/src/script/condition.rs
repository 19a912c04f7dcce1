//! REQUIRES, UNSUPPORTED and XFAIL: boolean expressions over the features of the tools.

use std::iter::Peekable;
use std::vec::IntoIter;

use crate::regex::{self, Fuel, Regex};

const NESTING_LIMIT: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    Requires,
    Unsupported,
    ExpectedFailure,
}

/// One of the comma-separated expressions of a REQUIRES, UNSUPPORTED or XFAIL line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub kind: ConditionKind,
    pub line: u32,
    pub expression: String,
}

/// What the tools offer, by lit's names: `asserts`, `arm-registered-target`, `target=TRIPLE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Features(pub Vec<String>);

/// The features of a release build of LLVM with the usual targets.
impl Default for Features {
    fn default() -> Self {
        let targets = "aarch64 amdgpu arm avr bpf hexagon lanai loongarch mips msp430 nvptx \
                       powerpc riscv sparc spirv systemz ve webassembly x86 xcore";
        let registered = targets.split(' ').map(|target| format!("{target}-registered-target"));
        let general = ["default_triple", "object-emission", "shell"].map(String::from);
        Self(registered.chain(general).collect())
    }
}

type Tokens<'a> = Peekable<IntoIter<&'a str>>;

impl Features {
    pub fn satisfy(&self, expression: &str) -> Result<bool, String> {
        if expression == "*" {
            return Ok(true);
        }
        let mut tokens = tokenize(expression).into_iter().peekable();
        let value = self.any(&mut tokens, 0);
        value
            .filter(|_| tokens.next().is_none())
            .ok_or_else(|| format!("`{expression}` is not an expression over features"))
    }

    fn any(&self, tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
        let mut value = self.all(tokens, depth)?;
        while tokens.next_if_eq(&"||").is_some() {
            value |= self.all(tokens, depth)?;
        }
        Some(value)
    }

    fn all(&self, tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
        let mut value = self.operand(tokens, depth)?;
        while tokens.next_if_eq(&"&&").is_some() {
            value &= self.operand(tokens, depth)?;
        }
        Some(value)
    }

    fn operand(&self, tokens: &mut Tokens<'_>, depth: usize) -> Option<bool> {
        match tokens.next().filter(|_| depth < NESTING_LIMIT)? {
            "!" => self.operand(tokens, depth + 1).map(|value| !value),
            "(" => self.any(tokens, depth + 1).filter(|_| tokens.next() == Some(")")),
            ")" | "&&" | "||" => None,
            "true" => Some(true),
            name => self.has(name),
        }
    }

    /// Parts of a name may be `{{regular expressions}}`.
    fn has(&self, name: &str) -> Option<bool> {
        let mut pieces = name.split("{{");
        let mut pattern = Vec::new();
        regex::escape(pieces.next()?.as_bytes(), &mut pattern);
        for piece in pieces {
            let (inside, plain) = piece.split_once("}}")?;
            pattern.extend(format!("({inside})").bytes());
            regex::escape(plain.as_bytes(), &mut pattern);
        }
        let (regex, mut fuel) = (Regex::new(&pattern, false).ok()?, Fuel::for_text(0));
        let matches =
            |feature: &String| regex.matches_all_of(feature.as_bytes(), &mut fuel) == Ok(true);
        Some(self.0.iter().any(matches))
    }
}

fn tokenize(expression: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = expression.trim_start();
    while !rest.is_empty() {
        let operator = ["&&", "||", "!", "(", ")"].into_iter().find(|o| rest.starts_with(o));
        let (token, after) = rest.split_at(operator.map_or_else(|| name_length(rest), str::len));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// A name runs to the next space or operator outside `{{…}}`.
fn name_length(text: &str) -> usize {
    let mut in_regex = false;
    for (at, character) in text.char_indices() {
        let rest = &text[at..];
        in_regex = (in_regex || rest.starts_with("{{")) && !rest.starts_with("}}");
        if at > 0 && !in_regex && (character.is_whitespace() || "&|!()".contains(character)) {
            return at;
        }
    }
    text.len()
}
