//! Numeric blocks: `[[#%x,NAME:OTHER+1]]`.

mod expression;
mod format;

pub use expression::Expression;
pub use format::Format;

use super::source::{BLANKS, Parsed, fault};
use super::variables::{Declarations, NumberDeclaration, take_name};

pub struct Block<'a> {
    pub format: Format,
    pub defines: Option<&'a str>,
    /// Without one, any number matches.
    pub expression: Option<Expression<'a>>,
}

/// Reads what follows `[[#`, or with `legacy` the inside of `[[@LINE+1]]`.
pub fn parse_block<'a>(
    whole: &'a str,
    legacy: bool,
    line: Option<usize>,
    declarations: &mut Declarations<'a>,
) -> Parsed<'a, Block<'a>> {
    let (specifier, text) = match whole.split_once(',') {
        Some((specifier, rest)) if !specifier.contains('(') => (Some(specifier), rest),
        _ => (None, whole),
    };
    let (explicit, digits) = specifier.map_or(Ok((None, 0)), Format::parse)?;
    let (definition, text) = text.split_once(':').map_or((None, text), |(a, b)| (Some(a), b));
    let text = text.trim_start_matches(BLANKS);
    let constrained = text.strip_prefix("==");
    let text = constrained.unwrap_or(text).trim_start_matches(BLANKS);
    let expression = match (text.trim_end_matches(BLANKS), constrained) {
        ("", Some(_)) => {
            return fault(text, "empty numeric expression should not have a constraint");
        }
        ("", None) => None,
        (text, _) => {
            let context = expression::Context { legacy, line, constrained: constrained.is_some() };
            Some(Expression::parse(whole, text, context, declarations)?)
        }
    };
    let format = match (explicit, &expression) {
        (None, Some(expression)) => expression.implicit_format()?,
        _ => explicit,
    };
    let format = format.unwrap_or(Format::unsigned(digits));
    let declaration = NumberDeclaration { format, line };
    let defines = definition.map(|text| declare(text, declaration, declarations)).transpose()?;
    Ok(Block { format, defines, expression })
}

fn declare<'a>(
    text: &'a str,
    declaration: NumberDeclaration,
    declarations: &mut Declarations<'a>,
) -> Parsed<'a, &'a str> {
    let mut rest = text.trim_start_matches(BLANKS);
    let name = take_name(&mut rest)?;
    let rest = rest.trim_start_matches(BLANKS);
    if name.starts_with('@') {
        fault(name, "definition of pseudo numeric variable unsupported")
    } else if declarations.strings.contains(name) {
        fault(name, format!("string variable with name '{name}' already exists"))
    } else if !rest.is_empty() {
        fault(rest, "unexpected characters after numeric variable name")
    } else if declarations.numbers.entry(name).or_insert(declaration).format != declaration.format {
        fault(rest, "format different from previous variable definition")
    } else {
        Ok(name)
    }
}
