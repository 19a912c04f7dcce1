//! Finds the directives in a check file.

use std::collections::BTreeSet;

use super::options::{Options, is_word_byte};
use super::pattern::{Margins, Pattern};
use super::report::DirectiveKind as Kind;
use super::source::{BLANKS, Parsed, Source, fault};
use super::variables::Declarations;

const IMPLICIT_OPENING: &str = "-implicit-check-not='";

pub struct Directive<'a> {
    pub source: &'a Source,
    /// `None` for `--implicit-check-not`.
    pub line: Option<usize>,
    pub prefix: &'a str,
    pub suffix: Suffix,
    /// The pattern as written: a slice of the source.
    pub text: &'a str,
    pub pattern: Pattern<'a>,
}

#[derive(Clone, Copy)]
pub struct Suffix {
    pub kind: Kind,
    pub count: usize,
    pub literal: bool,
}

const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
    ("EMPTY", Kind::Empty),
];

impl Kind {
    /// `NEXT`, `COUNT` and so on; `None` for a plain directive.
    pub(super) fn word(self) -> Option<&'static str> {
        let word = SUFFIXES.iter().find(|(_, kind)| *kind == self).map(|(word, _)| *word);
        word.or((self == Self::Count).then_some("COUNT"))
    }

    /// Whether the directive has its own place in the order of the input.
    pub(super) fn is_ordered(self) -> bool {
        !matches!(self, Self::Dag | Self::Not)
    }
}

impl<'a> Directive<'a> {
    /// A source for messages about an `--implicit-check-not` to point into.
    pub fn implicit_source(pattern: &str) -> Source {
        Source::new("command line", format!("{IMPLICIT_OPENING}{pattern}'").into(), true)
    }

    pub fn implicit(
        source: &'a Source,
        options: &Options,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, Self> {
        let text = &source.as_str()[IMPLICIT_OPENING.len()..source.text.len() - 1];
        let suffix = Suffix { kind: Kind::Not, count: 1, literal: false };
        Self::new(source, None, ("IMPLICIT-CHECK", suffix), text, options, declarations)
    }

    fn new(
        source: &'a Source,
        line: Option<usize>,
        (prefix, suffix): (&'a str, Suffix),
        mut text: &'a str,
        options: &Options,
        declarations: &mut Declarations<'a>,
    ) -> Parsed<'a, Self> {
        if !options.keeps_outer_blanks() {
            text = text.trim_end_matches(BLANKS);
        }
        let margins =
            match (options.match_full_lines && suffix.kind != Kind::Not, options.strict_whitespace)
            {
                (false, _) => Margins::Anything,
                (true, false) => Margins::Blanks,
                (true, true) => Margins::Nothing,
            };
        let pattern = match (suffix.kind, text) {
            (Kind::Empty, "") => Pattern::empty_line(),
            (Kind::Empty, _) => {
                let what = "found non-empty check string for empty check";
                return fault(text, format!("{what} with prefix '{prefix}:'"));
            }
            (_, "") => {
                return fault(text, format!("found empty check string with prefix '{prefix}:'"));
            }
            _ if suffix.literal => Pattern::plain(text),
            _ => Pattern::parse(text, margins, line, declarations)?,
        };
        Ok(Self { source, line, prefix, suffix, text, pattern })
    }

    /// `CHECK-NEXT{LITERAL}`
    pub fn name(&self) -> String {
        let word = self.suffix.kind.word().map(|word| format!("-{word}")).unwrap_or_default();
        format!("{}{word}{}", self.prefix, if self.suffix.literal { "{LITERAL}" } else { "" })
    }
}

/// Appends the directives of the check file.
pub fn read_all<'a>(
    source: &'a Source,
    options: &Options,
    declarations: &mut Declarations<'a>,
    directives: &mut Vec<Directive<'a>>,
) -> Parsed<'a, ()> {
    let prefixes = Prefixes::new(options);
    let mut has_ordered = false;
    for line in source.as_str().split(['\n', '\r']) {
        let Some((prefix, suffix, mut text)) = prefixes.directive_in(line)? else { continue };
        if !options.keeps_outer_blanks() {
            text = text.trim_start_matches(BLANKS);
        }
        let number = Some(source.locate(source.range_of(prefix).start).0);
        let directive =
            Directive::new(source, number, (prefix, suffix), text, options, declarations)?;
        let name = || format!("{prefix}-{}", suffix.kind.word().unwrap_or_default());
        match suffix.kind {
            Kind::Label if directive.pattern.has_variables() => {
                return fault(
                    prefix,
                    format!("found '{}:' with variable definition or use", name()),
                );
            }
            Kind::Next | Kind::Same | Kind::Empty if !has_ordered => {
                return fault(
                    prefix,
                    format!("found '{}' without previous '{prefix}: line", name()),
                );
            }
            kind => has_ordered |= kind.is_ordered(),
        }
        directives.push(directive);
    }
    Ok(())
}

/// Complains if prefixes that should have directives have none.
pub fn check_prefixes_are_used(options: &Options, directives: &[Directive]) -> Result<(), String> {
    let mut unused = BTreeSet::from_iter(options.check_prefixes());
    let count = unused.len();
    directives.iter().filter(|directive| directive.line.is_some()).for_each(|directive| {
        unused.remove(directive.prefix);
    });
    let is_tolerated = options.allow_unused_prefixes && unused.len() < count
        || !options.implicit_nots.is_empty() && !options.names_check_prefixes();
    if unused.is_empty() || is_tolerated {
        return Ok(());
    }
    let names: Vec<_> = unused.iter().map(|prefix| format!("'{prefix}:'")).collect();
    let plural = if names.len() > 1 { "es" } else { "" };
    Err(format!("error: no check strings found with prefix{plural} {}", names.join(", ")))
}

struct Prefixes<'o> {
    /// Longest first, each with whether it starts a comment.
    all: Vec<(&'o str, bool)>,
    is_initial: [bool; 256],
}

impl<'o> Prefixes<'o> {
    fn new(options: &'o Options) -> Self {
        let checks = options.check_prefixes().into_iter().map(|prefix| (prefix, false));
        let comments = options.comment_prefixes().into_iter().map(|prefix| (prefix, true));
        let mut all: Vec<_> = checks.chain(comments).collect();
        all.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
        let mut is_initial = [false; 256];
        for initial in all.iter().filter_map(|(prefix, _)| prefix.bytes().next()) {
            is_initial[usize::from(initial)] = true;
        }
        Self { all, is_initial }
    }

    /// The prefix, the suffix and the rest of the line. A prefix counts only where a word starts.
    fn directive_in<'a>(&self, line: &'a str) -> Parsed<'a, Option<(&'a str, Suffix, &'a str)>> {
        let bytes = line.as_bytes();
        let last_colon = memchr::memrchr(b':', bytes).unwrap_or(0);
        for at in 0..last_colon {
            if !self.is_initial[usize::from(bytes[at])] || at > 0 && is_word_byte(bytes[at - 1]) {
                continue;
            }
            let text = &line[at..];
            match self.all.iter().find(|(prefix, _)| text.starts_with(prefix)) {
                Some((prefix, true)) if text[prefix.len()..].starts_with(':') => break,
                Some((prefix, false)) => {
                    if let Some((suffix, rest)) = read_suffix(text, prefix.len())? {
                        return Ok(Some((&text[..prefix.len()], suffix, rest)));
                    }
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Reads on from a prefix up to the colon. `None` if this is no directive after all.
fn read_suffix(text: &str, prefix_length: usize) -> Parsed<'_, Option<(Suffix, &str)>> {
    let (prefix, after) = text.split_at(prefix_length);
    let found = match after.strip_prefix(['-', '_']) {
        None => Some((Kind::Plain, 1, after)),
        Some(word) if is_not_combined(word) => {
            return fault(word, format!("unsupported -NOT combo on prefix '{prefix}'"));
        }
        Some(word) => match word.strip_prefix("COUNT-") {
            Some(number) => {
                let (count, rest) = read_count(number).or_else(|at| {
                    fault(at, format!("invalid count in -COUNT specification on prefix '{prefix}'"))
                })?;
                Some((if count > 1 { Kind::Count } else { Kind::Plain }, count, rest))
            }
            None => {
                SUFFIXES.iter().find_map(|(name, kind)| Some((*kind, 1, word.strip_prefix(name)?)))
            }
        },
    };
    let Some((kind, count, rest)) = found else { return Ok(None) };
    let Some((literal, rest)) = read_modifiers(rest) else { return Ok(None) };
    if after.starts_with('_') {
        return fault(text, format!("misspelled directive '{}'", &text[..text.len() - rest.len()]));
    }
    Ok(Some((Suffix { kind, count, literal }, rest)))
}

fn is_not_combined(word: &str) -> bool {
    ["DAG", "NEXT", "SAME", "EMPTY"].iter().any(|other| {
        word.strip_prefix(other).is_some_and(|rest| rest.starts_with("-NOT:"))
            || word
                .strip_prefix("NOT-")
                .and_then(|rest| rest.strip_prefix(other))
                .is_some_and(|rest| rest.starts_with(':'))
    })
}

/// The error is the place of the fault.
fn read_count(text: &str) -> Result<(usize, &str), &str> {
    let rest =
        text.strip_prefix('-').unwrap_or(text).trim_start_matches(|c: char| c.is_ascii_digit());
    let count: i64 = text[..text.len() - rest.len()].parse().map_err(|_| text)?;
    let is_valid = (1..=i32::MAX.into()).contains(&count) && rest.starts_with([':', '{']);
    if is_valid { Ok((count as usize, rest)) } else { Err(rest) }
}

/// Reads `:` or `{LITERAL}:`, and tells which it was.
fn read_modifiers(text: &str) -> Option<(bool, &str)> {
    if let Some(rest) = text.strip_prefix(':') {
        return Some((false, rest));
    }
    let mut rest = text.strip_prefix('{')?;
    loop {
        rest = rest.trim_start().strip_prefix("LITERAL")?.trim_start();
        match rest.strip_prefix(',') {
            Some(more) => rest = more,
            None => return Some((true, rest.strip_prefix("}:")?)),
        }
    }
}
