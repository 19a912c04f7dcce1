//! The literal texts that every match of a regular expression contains.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::corpus::Needs;

pub fn of(pattern: &str, ignore_case: bool) -> Needs {
    let parsed = ParserBuilder::new().case_insensitive(ignore_case).build().parse(pattern);
    parsed.map_or(Needs::NOTHING, |hir| of_expression(&hir))
}

/// The parser limits nesting, and so this recursion.
fn of_expression(hir: &Hir) -> Needs {
    match hir.kind() {
        HirKind::Literal(literal) => Needs::Text(literal.0.to_vec()),
        HirKind::Capture(group) => of_expression(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => of_expression(&repeated.sub),
        HirKind::Alternation(choices) => Needs::Any(choices.iter().map(of_expression).collect()),
        HirKind::Concat(parts) => {
            let runs = parts.chunk_by(|a, b| fixed_text(a).is_some() && fixed_text(b).is_some());
            let of_run = |run: &[Hir]| match run {
                [part] => of_expression(part),
                _ => Needs::Text(run.iter().filter_map(fixed_text).flatten().collect()),
            };
            Needs::All(runs.map(of_run).collect())
        }
        _ => Needs::NOTHING,
    }
}

/// The one text that `hir` matches, if ASCII case is ignored as it is in the index.
fn fixed_text(hir: &Hir) -> Option<Vec<u8>> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(literal.0.to_vec()),
        HirKind::Class(Class::Unicode(class)) => {
            let mut members = class.iter().flat_map(|range| range.start()..=range.end());
            let first = members.next().filter(char::is_ascii)?;
            members.all(|other| other.eq_ignore_ascii_case(&first)).then(|| vec![first as u8])
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Needs {
        Needs::Text(text.into())
    }

    #[test]
    fn optional_parts_are_not_needed() {
        let choice = Needs::Any(vec![text("add"), text("mul")]);
        let expected = Needs::All(vec![text("MVE_"), Needs::NOTHING, choice]);
        assert_eq!(of("MVE_(?:float)?(add|mul)+", false), expected);
    }

    #[test]
    fn ignoring_case_keeps_a_run_whole() {
        assert_eq!(of(r"ptr\.1", true), Needs::All(vec![text("PTR.1")]));
    }
}
