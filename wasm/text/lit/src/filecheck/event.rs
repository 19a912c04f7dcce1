//! What happened when a directive was tried. The messages, the dump and the report all tell these.

use std::ops::Range;

use super::directive::Directive;
use super::pattern::Use;
use super::report::DirectiveKind;
use super::source::Fault;

pub struct Event<'a> {
    /// An index into the directives. `None` is the end of the input, which closes the last NOTs.
    pub directive: Option<usize>,
    /// Which of a COUNT's matches this is, from 1.
    pub round: usize,
    pub outcome: Outcome<'a>,
    /// The match or, without one, where it was looked for.
    pub range: Range<usize>,
    pub searched: Range<usize>,
    pub nearest_miss: Option<usize>,
    pub uses: Vec<Use<'a>>,
    /// In the order of the input.
    pub captures: Vec<(&'a str, Range<usize>)>,
}

pub enum Outcome<'a> {
    Found,
    /// A DAG's match, given up because it overlaps this one.
    Overlaps(Range<usize>),
    /// Found after this many line ends, which is not what NEXT, SAME or EMPTY needs.
    WrongLine(usize),
    NotFound,
    /// A NOT's pattern is there.
    Excluded,
    /// A NOT's pattern is not there.
    Absent,
    Invalid(Vec<Fault<'a>>),
}

impl Event<'_> {
    pub fn has_matched(&self) -> bool {
        !matches!(self.outcome, Outcome::NotFound | Outcome::Absent | Outcome::Invalid(_))
    }

    pub fn is_failure(&self) -> bool {
        !matches!(self.outcome, Outcome::Found | Outcome::Overlaps(_) | Outcome::Absent)
    }

    /// Says whether the pattern was found.
    pub fn finding(&self, directive: &Directive) -> String {
        let wish =
            if directive.suffix.kind == DirectiveKind::Not { "excluded" } else { "expected" };
        let fact = if self.has_matched() { "found" } else { "not found" };
        let finding = format!("{}: {wish} string {fact} in input", directive.name());
        match directive.suffix.count {
            1 => finding,
            count => format!("{finding} ({} out of {count})", self.round),
        }
    }

    /// Says what is wrong, if anything is.
    pub fn complaint(&self, directive: &Directive) -> Option<String> {
        let kind = directive.suffix.kind;
        let place = match &self.outcome {
            Outcome::WrongLine(_) if kind == DirectiveKind::Same => {
                "is not on the same line as the previous match"
            }
            Outcome::WrongLine(0) => "is on the same line as previous match",
            Outcome::WrongLine(_) => "is not on the line after the previous match",
            Outcome::Invalid(faults) => {
                return Some(
                    faults.iter().map(|fault| &*fault.message).collect::<Vec<_>>().join("; "),
                );
            }
            _ => return self.is_failure().then(|| self.finding(directive)),
        };
        Some(format!("{}-{}: {place}", directive.prefix, kind.word()?))
    }
}
