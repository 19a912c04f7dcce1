//! The names of variables, known while patterns are read, and their values, known while matching.

use std::collections::{BTreeMap, BTreeSet};

use super::numeric::{self, Format};
use super::source::{Fault, Parsed, fault};

#[derive(Clone, Copy)]
pub struct NumberDeclaration {
    pub format: Format,
    /// The line of the directive that first defines it.
    pub line: Option<usize>,
}

#[derive(Default)]
pub struct Declarations<'a> {
    pub strings: BTreeSet<&'a str>,
    pub numbers: BTreeMap<&'a str, NumberDeclaration>,
}

impl<'a> Declarations<'a> {
    pub fn declare_string(&mut self, name: &'a str) -> Parsed<'a, ()> {
        if self.numbers.contains_key(name) {
            return fault(name, format!("numeric variable with name '{name}' already exists"));
        }
        self.strings.insert(name);
        Ok(())
    }
}

#[derive(Default)]
pub struct Values<'a> {
    pub strings: BTreeMap<&'a str, &'a [u8]>,
    /// `None` stands for a number that does not fit.
    pub numbers: BTreeMap<&'a str, Option<i128>>,
}

impl Values<'_> {
    pub fn forget_locals(&mut self) {
        self.strings.retain(|name, _| name.starts_with('$'));
        self.numbers.retain(|name, _| name.starts_with('$'));
    }
}

pub fn undefined(name: &str) -> Fault<'_> {
    Fault { at: name, message: format!("undefined variable: {name}") }
}

/// Takes a name off the front. `$` starts a global one, and `@` a built-in one.
pub fn take_name<'a>(text: &mut &'a str) -> Parsed<'a, &'a str> {
    let whole = *text;
    let bare = whole.strip_prefix(['$', '@']).unwrap_or(whole);
    match whole {
        "" => return fault(whole, "empty variable name"),
        "$" => return fault(bare, "empty global variable name"),
        "@" => return fault(bare, "empty pseudo variable name"),
        _ if !bare.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') => {
            return fault(whole, "invalid variable name");
        }
        _ => {}
    }
    *text = bare.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    Ok(&whole[..whole.len() - text.len()])
}

const PARSED_AS: &str = " (parsed as: [[";

/// The `-D` options as a text, one a line, for messages to point into.
pub fn list_definitions(definitions: &[String]) -> String {
    let line = |(definition, number): (&String, usize)| {
        let mut line = format!("Global define #{number}: {definition}");
        if definition.starts_with('#') {
            line += &format!("{PARSED_AS}{}]])", definition.replacen('=', ":", 1));
        }
        line + "\n"
    };
    definitions.iter().zip(1..).map(line).collect()
}

/// Defines the variables of the `-D` options. `list` is what [`list_definitions`] made of them.
pub fn define_all<'a>(
    definitions: &[String],
    mut list: &'a str,
    declarations: &mut Declarations<'a>,
    values: &mut Values<'a>,
) -> Vec<Fault<'a>> {
    let mut faults = Vec::new();
    for definition in definitions {
        let (_, line) = list.split_once(": ").unwrap_or_default();
        let (text, rest) = line.split_at(line.floor_char_boundary(definition.len()));
        list = rest;
        if let Some(rest) = rest.strip_prefix(PARSED_AS) {
            let (block, rest) = rest.split_at(rest.floor_char_boundary(definition.len()));
            list = rest;
            faults.extend(
                define_number(&block[1..], declarations, values).err().into_iter().flatten(),
            );
        } else {
            faults.extend(define_string(text, declarations, values).err());
        }
    }
    faults
}

fn define_number<'a>(
    text: &'a str,
    declarations: &mut Declarations<'a>,
    values: &mut Values<'a>,
) -> Result<(), Vec<Fault<'a>>> {
    let block =
        numeric::parse_block(text, false, None, declarations).map_err(|fault| vec![fault])?;
    let (Some(name), Some(expression)) = (block.defines, block.expression) else {
        return Err(vec![Fault { at: text, message: "missing operand in expression".into() }]);
    };
    values.numbers.insert(name, Some(expression.evaluate(values, None)?));
    Ok(())
}

fn define_string<'a>(
    text: &'a str,
    declarations: &mut Declarations<'a>,
    values: &mut Values<'a>,
) -> Parsed<'a, ()> {
    let (name, value) = text.split_once('=').unwrap_or((text, ""));
    if take_name(&mut { name })? != name || name.starts_with('@') {
        return fault(name, format!("invalid name in string variable definition '{name}'"));
    }
    declarations.declare_string(name)?;
    values.strings.entry(name).or_insert(value.as_bytes());
    Ok(())
}
