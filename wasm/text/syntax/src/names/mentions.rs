//! The names on one line, and what the line does with each.

use std::ops::Range;

use super::lines::Syntax;
use crate::lexer::{self, Kind, Token};
use crate::words::ir::{OPCODES_WITHOUT_RESULT, Tail};
use crate::words::mir::{is_inst_flag, marks_definition};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Def,
    Use,
    LiveIn,
}

/// A name without a sigil is an opcode; as a query, it stands for any sigil too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub sigil: Option<char>,
    pub bare: &'a str,
}

impl<'a> Name<'a> {
    pub fn parse(text: &'a str) -> Self {
        let sigil = text.chars().next().filter(|first| "%@$!&".contains(*first));
        let bare = &text[sigil.map_or(0, char::len_utf8)..];
        let bare = if bare.starts_with('"') { bare.trim_matches('"') } else { bare };
        Self { sigil: sigil.map(|sigil| if sigil == '&' { '@' } else { sigil }), bare }
    }

    /// Whether another function may have another thing of this name.
    pub fn is_local(&self) -> bool {
        matches!(self.sigil, Some('%' | '$'))
    }
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.sigil.map(String::from).unwrap_or_default(), self.bare)
    }
}

#[derive(Clone, Debug)]
pub struct Mention<'a> {
    pub name: Name<'a>,
    /// Bytes of the line.
    pub range: Range<usize>,
    role: Role,
    in_machine_code: bool,
}

impl Mention<'_> {
    pub fn is(&self, wanted: Name) -> bool {
        // Until LLVM 7, `$r0` was spelled `%r0`.
        let is_old_register =
            self.in_machine_code && (wanted.sigil, self.name.sigil) == (Some('$'), Some('%'));
        let has_sigil = wanted.sigil.is_none() || wanted.sigil == self.name.sigil;
        (has_sigil || is_old_register) && self.name.bare == wanted.bare
    }

    /// Every instruction is a use of its opcode, and one with a result is also a definition.
    pub fn has(&self, role: Role) -> bool {
        self.role == role || (role == Role::Use && self.name.sigil.is_none())
    }
}

impl<'a> Token<'a> {
    fn is_name(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with(['%', '@', '$', '!', '&'])
    }

    fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic())
    }

    fn mention(&self, name: Name<'a>, role: Role, syntax: Syntax) -> Mention<'a> {
        let range = self.start..self.end();
        Mention { name, range, role, in_machine_code: syntax == Syntax::Machine }
    }
}

/// Up to a comment.
fn tokens(line: &str) -> impl Iterator<Item = Token<'_>> {
    lexer::tokens(line, 0..line.len(), Some(";")).filter(|token| !token.text.starts_with(';'))
}

pub(super) fn first_global(line: &str) -> Option<&str> {
    tokens(line).find(|token| token.text.starts_with('@')).map(|token| Name::parse(token.text).bare)
}

/// The function that a MIR file's `name:` key names. In IR, `name:` is a label and has no value.
pub(super) fn function_key(line: &str) -> Option<&str> {
    let value = line.strip_prefix("name:")?.split(" #").next()?.trim().trim_matches(['"', '\'']);
    (!value.is_empty() && !value.starts_with(';')).then_some(value)
}

pub(super) fn on_line(line: &str, syntax: Syntax) -> Vec<Mention<'_>> {
    let code = line.trim_ascii_start();
    if code.starts_with("//") || (code.starts_with('#') && !code.starts_with("#dbg_")) {
        return Vec::new();
    }
    if syntax == Syntax::Yaml {
        return in_key(line).into_iter().collect();
    }
    let tokens: Vec<_> = tokens(line).collect();
    let equals = tokens.iter().position(|token| token.text == "=");
    let equals = equals.filter(|at| syntax == Syntax::Machine || *at == 1);
    let mut mentions = Vec::from_iter(label(&tokens, syntax).or(opcode(&tokens, equals, syntax)));
    let mut is_flagged_def = false;
    for (at, token) in tokens.iter().enumerate() {
        is_flagged_def = match token.text {
            word if marks_definition(word) => true,
            "," => false,
            _ => is_flagged_def,
        };
        if !token.is_name() {
            continue;
        }
        let is_def = equals.is_some_and(|equals| at < equals)
            || (is_flagged_def && syntax == Syntax::Machine)
            || is_declared(&tokens, at, syntax);
        let role = match tokens[0].text {
            "liveins" => Role::LiveIn,
            _ if is_def => Role::Def,
            _ => Role::Use,
        };
        let name = Name::parse(token.text);
        let name = if syntax == Syntax::Machine { without_suffix(name) } else { name };
        mentions.push(token.mention(name, role, syntax));
    }
    mentions.sort_by_key(|mention| mention.range.start);
    mentions
}

fn in_key(line: &str) -> Option<Mention<'_>> {
    let bare = function_key(line)?;
    let start = "name:".len() + line["name:".len()..].find(bare)?;
    let name = Name { sigil: Some('@'), bare };
    Some(Token { kind: Kind::Word, start, text: bare }.mention(name, Role::Def, Syntax::Yaml))
}

fn label<'a>(tokens: &[Token<'a>], syntax: Syntax) -> Option<Mention<'a>> {
    let first = tokens.first().filter(|first| !first.is_name())?;
    let name = Name { sigil: Some('%'), bare: first.text.trim_matches('"') };
    let name = match syntax {
        Syntax::Machine => first.text.starts_with("bb.").then(|| without_suffix(name))?,
        _ => (tokens.get(1)?.text == ":").then_some(name)?,
    };
    Some(first.mention(name, Role::Def, syntax))
}

fn opcode<'a>(tokens: &[Token<'a>], equals: Option<usize>, syntax: Syntax) -> Option<Mention<'a>> {
    let mut rest = tokens[equals.map_or(0, |at| at + 1)..].iter();
    let word = rest.find(|token| !is_inst_flag(token.text) && Tail::parse(token.text).is_none())?;
    let is_opcode = match (syntax, equals) {
        (Syntax::Machine, _) => rest.next().is_none_or(|next| next.text != ":"),
        (_, Some(_)) => tokens[0].text.starts_with('%'),
        // Any other first word continues the line before, or is no instruction.
        (_, None) => OPCODES_WITHOUT_RESULT.contains(&word.text),
    };
    let role = if equals.is_some() { Role::Def } else { Role::Use };
    let name = Name { sigil: None, bare: word.text };
    (is_opcode && word.is_word()).then(|| word.mention(name, role, syntax))
}

/// A function in its `define` or `declare`, or a parameter: a name after a type, not a type.
fn is_declared(tokens: &[Token], at: usize, syntax: Syntax) -> bool {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    if text(at).starts_with('@') {
        return matches!(text(0), "define" | "declare") && text(at + 1) == "(";
    }
    syntax == Syntax::Signature
        && text(at).starts_with('%')
        && matches!(text(at + 1), "," | ")")
        && !matches!(text(at.wrapping_sub(1)), "" | "," | "(" | "{")
}

/// `%3.sub_lo` is `%3`, and `%bb.2.loop` is `%bb.2`.
fn without_suffix(name: Name) -> Name {
    let digits = name.bare.strip_prefix("bb.").unwrap_or(name.bare);
    let suffix = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_suffix = name.sigil == Some('%') && suffix.starts_with('.') && suffix != digits;
    let length = name.bare.len() - if has_suffix { suffix.len() } else { 0 };
    Name { bare: &name.bare[..length], ..name }
}
