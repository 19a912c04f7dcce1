//! Turns remedies into edits and flags, with what they assume.

use std::rc::Rc;

use super::patch::Edit;
use super::{Remedy, ahead};
use crate::causes::Leeway;
use crate::copies::SourceLoop;
use crate::source::{Text, is_name};

/// Narrow integer types, what they become, and their largest value.
const WIDER: [(&str, &str, u32); 8] = [
    ("unsigned short", "unsigned", 65_535),
    ("unsigned char", "unsigned", 255),
    ("signed char", "int", 127),
    ("short", "int", 32_767),
    ("uint16_t", "uint32_t", 65_535),
    ("uint8_t", "uint32_t", 255),
    ("int16_t", "int32_t", 32_767),
    ("int8_t", "int32_t", 127),
];

/// Functions of `double` that have a form for `float`.
const OF_DOUBLES: [&str; 9] =
    ["ceil", "fabs", "floor", "fma", "fmax", "fmin", "round", "sqrt", "trunc"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Candidate {
    pub titles: Vec<String>,
    pub assumptions: Vec<String>,
    pub edits: Vec<Edit>,
    pub flags: Vec<String>,
    /// Whether floats may come out differently.
    pub rounds: bool,
    /// Whether it rests on something about pointers or counters that may be false.
    pub promises: bool,
    /// Whether it overrides the cost model.
    pub forces: bool,
    pub splits: bool,
}

pub struct Writer<'a> {
    pub source: Option<&'a SourceLoop>,
    pub text: Option<Rc<Text>>,
    pub leeway: &'a Leeway,
    pub is_cxx: bool,
    /// `restrict`, as this language spells it.
    pub keyword: &'static str,
}

impl Candidate {
    pub fn title(&self) -> String {
        let mut title = self.titles.join(", and ");
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        title
    }

    pub fn assumes(&self) -> Option<String> {
        Some(self.assumptions.join("; ")).filter(|it| !it.is_empty())
    }
}

pub fn listed(names: &[String], last: &str) -> String {
    match names.split_last() {
        Some((only, [])) => only.clone(),
        Some((end, others)) => format!("{} {last} {end}", others.join(", ")),
        None => String::new(),
    }
}

impl Writer<'_> {
    /// `None` if the text has no place for one of them, or if a promise would be false.
    pub fn write(&self, remedies: &[Remedy]) -> Option<Candidate> {
        let mut candidate = Candidate::default();
        let mut hints = vec![];
        for remedy in remedies {
            match remedy {
                Remedy::Restrict => self.restrict(&mut candidate)?,
                Remedy::Separate if self.restrict(&mut candidate).is_some() => {}
                Remedy::Separate => hints.push(self.promise(&mut candidate)?),
                Remedy::ReadAhead => self.read_ahead(&mut candidate)?,
                Remedy::Widen => self.widen(&mut candidate)?,
                Remedy::Floats => self.floats(&mut candidate)?,
                Remedy::Force if hints.contains(&"vectorize(assume_safety)") => {}
                Remedy::Force => hints.push("vectorize(enable)"),
                Remedy::Predicate => hints.push("vectorize_predicate(enable)"),
                Remedy::Distribute => hints.push("distribute(enable)"),
                Remedy::KeepLoop => hints.push("unroll(disable)"),
                Remedy::Flags(flags) => {
                    candidate.titles.push(format!("compile with `{}`", flags.words));
                    candidate.flags.extend(flags.words.split(' ').map(String::from));
                    candidate.assumptions.extend(flags.assumes.map(String::from));
                    candidate.rounds |= flags.rounds;
                }
            }
        }
        if !hints.is_empty() {
            self.pragma(&hints.join(" "), &mut candidate)?;
        }
        candidate.splits = remedies.contains(&Remedy::Distribute);
        candidate.edits.sort();
        Some(candidate)
    }

    /// The loop's text and its first token, unless a macro or `#line` hides them.
    fn keyword_token(&self) -> Option<(&Text, &SourceLoop, usize)> {
        let (text, source) = (self.text.as_deref()?, self.source?);
        let token = text.token_at(&source.start.place)?;
        matches!(text.token(token), "for" | "while" | "do").then_some((text, source, token))
    }

    pub(super) fn edit(
        &self,
        bytes: std::ops::Range<usize>,
        text: impl Into<String>,
    ) -> Option<Edit> {
        Some(Edit {
            file: self.source?.start.place.file.clone(),
            start: bytes.start,
            end: bytes.end,
            text: text.into(),
        })
    }

    fn pragma(&self, hints: &str, candidate: &mut Candidate) -> Option<()> {
        let (text, _, token) = self.keyword_token()?;
        let start = text.bytes(token).start;
        let pragma = match text.line_break_before(token) {
            Some(gap) => format!("#pragma clang loop {hints}{gap}"),
            None => format!("_Pragma(\"clang loop {hints}\") "),
        };
        candidate.edits.push(self.edit(start..start, pragma)?);
        candidate.titles.push(format!("add `#pragma clang loop {hints}`"));
        // Any of the vectoriser's own hints lifts its care for floats.
        if hints.contains("vectorize") {
            candidate.forces = true;
            if !self.leeway.reordered.is_empty() {
                let names = listed(&self.leeway.reordered, "and");
                candidate
                    .assumptions
                    .push(format!("the float arithmetic on {names} may be reordered"));
            }
            candidate
                .assumptions
                .extend(self.leeway.flushes.then(|| "denormals may be flushed to zero".into()));
            candidate.rounds |= self.leeway.flushes || !self.leeway.reordered.is_empty();
        }
        Some(())
    }

    fn read_ahead(&self, candidate: &mut Candidate) -> Option<()> {
        let (text, _, keyword) = self.keyword_token()?;
        let ahead = ahead::plan(text, keyword, self.leeway.early_read.as_ref()?)?;
        let (read, name, top) =
            (&text.text[ahead.read.clone()], &ahead.name, text.bytes(ahead.top).start);
        let ty = if self.is_cxx { "auto".into() } else { format!("__typeof__({read})") };
        let gap = text.line_break_before(ahead.top).unwrap_or(" ".into());
        candidate.edits.push(self.edit(top..top, format!("{ty} {name} = {read};{gap}"))?);
        candidate.edits.push(self.edit(ahead.read.clone(), name)?);
        candidate.titles.push(format!("read `{read}` at the top of the loop"));
        candidate.promises = true;
        Some(())
    }

    /// Widens the narrow variables that the loop's head names.
    fn widen(&self, candidate: &mut Candidate) -> Option<()> {
        let (text, source, keyword) = self.keyword_token()?;
        let function = text.definition(&source.start.owner)?;
        let head = text.head(keyword, text.token_at(&source.end)?)?;
        let mut names: Vec<&str> =
            head.clone().map(|it| text.token(it)).filter(|it| is_name(it)).collect();
        names.sort_unstable();
        names.dedup();
        let before = candidate.edits.len();
        for name in names {
            let is_declared = |at: usize, narrow: &str| {
                let words = narrow.split(' ').rev().zip(1..);
                words.into_iter().all(|(word, back)| text.token(at.wrapping_sub(back)) == word)
            };
            let mentions = (function.start..head.end).rev().filter(|&at| text.token(at) == name);
            let mut declarations = mentions
                .filter_map(|at| Some((at, WIDER.iter().find(|it| is_declared(at, it.0))?)));
            let Some((at, (narrow, wide, most))) = declarations.next() else { continue };
            // A pointer to it, or a second name in its declaration, would change along with it.
            let is_pointed_at =
                function.clone().any(|it| text.token(it) == "&" && text.token(it + 1) == name);
            if is_pointed_at || !text.is_declared_alone(at, &source.start.owner) {
                continue;
            }
            let first = at - narrow.split(' ').count();
            candidate
                .edits
                .push(self.edit(text.bytes(first).start..text.bytes(at - 1).end, *wide)?);
            candidate.titles.push(format!("make `{name}` a 32-bit `{wide}`"));
            candidate
                .assumptions
                .push(format!("`{name}` never wraps, and is never given more than {most}"));
            let owner = &source.start.owner;
            if text.parameters(owner).iter().any(|it| it.name == at) {
                candidate
                    .assumptions
                    .push(format!("other declarations of `{}` are changed too", owner.name));
            }
        }
        candidate.promises = true;
        (candidate.edits.len() > before).then_some(())
    }

    fn floats(&self, candidate: &mut Candidate) -> Option<()> {
        let (text, source, keyword) = self.keyword_token()?;
        let mut changed: Vec<String> = vec![];
        for at in keyword..=text.token_at(&source.end)? {
            let token = text.token(at);
            let is_constant =
                token.contains(['.', 'e', 'E']) && token.parse::<f64>().is_ok() && !is_name(token);
            if is_constant || OF_DOUBLES.contains(&token) && text.token(at + 1) == "(" {
                candidate.edits.push(self.edit(text.bytes(at).end..text.bytes(at).end, "f")?);
                changed.extend(Some(format!("`{token}f`")).filter(|it| !changed.contains(it)));
            }
        }
        candidate.titles.push(format!("write {}", listed(&changed, "and")));
        candidate.assumptions.push("the precision of `float` is enough".into());
        candidate.rounds = true;
        (!changed.is_empty()).then_some(())
    }
}
