//! What a suite measures: how many cases agree with LLVM, and which do not.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use rayon::prelude::*;

use super::misses::KnownMisses;
use super::{Setting, TestFile};

pub struct Case {
    pub name: String,
    /// Why the case misses. Its first line stands alone; `--only` shows the rest.
    pub miss: Option<String>,
    /// LLVM's pass changes nothing here, so a pass that does nothing would agree too.
    pub is_left_alone: bool,
}

impl Case {
    pub fn new(name: impl Into<String>, result: Result<(), String>) -> Self {
        Self { name: name.into(), miss: result.err(), is_left_alone: false }
    }

    /// A case that is met when our text is LLVM's.
    pub fn same_text(name: impl Into<String>, llvm: &str, ours: &str) -> Self {
        Self::new(name, if llvm == ours { Ok(()) } else { Err(difference(llvm, ours)) })
    }

    #[must_use]
    pub fn left_alone_if(self, is_left_alone: bool) -> Self {
        Self { is_left_alone, ..self }
    }
}

fn difference(llvm: &str, ours: &str) -> String {
    let same = llvm.lines().zip(ours.lines()).take_while(|(theirs, ours)| theirs == ours).count();
    let line = |text: &str| text.lines().nth(same).unwrap_or("(the end)").trim().to_owned();
    let (theirs, our_line) = (line(llvm), line(ours));
    format!("LLVM has `{theirs}`, we have `{our_line}`\n--- LLVM\n{llvm}\n--- passlens\n{ours}")
}

/// Judges the tests in parallel. A test may give any number of cases; a panic is a miss.
pub fn judge_each(
    tests: &[TestFile],
    judge: impl Fn(&TestFile) -> Result<Vec<Case>> + Sync,
) -> Result<Vec<Case>> {
    let guarded = |test: &TestFile| {
        catch_unwind(AssertUnwindSafe(|| judge(test)))
            .unwrap_or_else(|_| Ok(vec![Case::new(&test.name, Err("panicked".into()))]))
    };
    let cases: Vec<Vec<Case>> =
        tests.par_iter().with_max_len(1).map(guarded).collect::<Result<_>>()?;
    Ok(cases.into_iter().flatten().collect())
}

pub struct Figure {
    /// Also heads the figure's list of known misses.
    pub what: String,
    cases: Vec<Case>,
    left_out: Option<&'static str>,
    least_cases: usize,
}

/// Where a run and the list of known misses disagree.
#[derive(Debug, Default, PartialEq)]
struct Surprises<'a> {
    unlisted: Vec<&'a str>,
    mended: Vec<&'a str>,
}

impl Figure {
    /// Every case has to be met or be a known miss, and there has to be a case.
    pub fn new(what: impl Into<String>, cases: Vec<Case>) -> Self {
        Self { what: what.into(), cases, left_out: None, least_cases: 1 }
    }

    /// The functions that LLVM's pass changes, of which there have to be `least_changed`, and
    /// apart from them those that it leaves alone.
    pub fn of_pass(pass_and_inputs: &str, cases: Vec<Case>, least_changed: usize) -> [Self; 2] {
        let (left_alone, changed) = cases.into_iter().partition(|case| case.is_left_alone);
        [
            Self::new(
                format!("{pass_and_inputs}: functions changed as LLVM changes them"),
                changed,
            )
            .of_at_least(least_changed)
            .leaving_out("functions that LLVM's pass leaves alone, and files that LLVM fails on"),
            Self::new(format!("{pass_and_inputs}: functions left alone, as by LLVM"), left_alone)
                .of_at_least(0),
        ]
    }

    /// Guards against inputs that silently stop giving cases. Our own inputs alone must reach it.
    #[must_use]
    pub fn of_at_least(self, least_cases: usize) -> Self {
        Self { least_cases, ..self }
    }

    #[must_use]
    pub fn leaving_out(self, left_out: &'static str) -> Self {
        Self { left_out: Some(left_out), ..self }
    }

    fn misses(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cases.iter().filter_map(|case| Some((case.name.as_str(), case.miss.as_deref()?)))
    }

    /// A listed name that this run did not take is no surprise.
    fn surprises(&self, known: &KnownMisses) -> Surprises<'_> {
        let mut has_missed = BTreeMap::<&str, bool>::new();
        for case in &self.cases {
            *has_missed.entry(&case.name).or_default() |= case.miss.is_some();
        }
        let mut surprises = Surprises::default();
        for (name, has_missed) in has_missed {
            match (has_missed, known.has(&self.what, name)) {
                (true, false) => surprises.unlisted.push(name),
                (false, true) => surprises.mended.push(name),
                _ => {}
            }
        }
        surprises
    }

    /// Prints the figure, and returns whether it holds.
    pub fn report(&self, known: &KnownMisses, setting: &Setting) -> bool {
        let surprises = self.surprises(known);
        let has_enough = self.cases.len() >= self.least_cases || setting.only.is_some();
        let holds = has_enough && surprises == Surprises::default();
        let (all, missed) = (self.cases.len(), self.misses().count());
        let mark = if holds { "ok    " } else { "FAILED" };
        println!("  {mark} {}: {} of {all}", self.what, all - missed);

        let note = |text: String| println!("         {text}");
        self.by_source().into_iter().for_each(note);
        self.left_out.into_iter().for_each(|left_out| note(format!("leaves out {left_out}")));
        if !has_enough {
            note(format!("TOO FEW: it needs {} cases", self.least_cases));
        }
        for (name, why) in self.misses() {
            let why = if setting.only.is_some() { why } else { why.lines().next().unwrap_or("") };
            if surprises.unlisted.binary_search(&name).is_ok() {
                note(format!("MISS {name}: {why}"));
            } else if setting.takes_all() {
                note(format!("known {name}: {why}"));
            }
        }
        for name in surprises.mended {
            note(format!("MENDED {name}: take it off {}", known.file));
        }
        holds
    }

    /// The count for each first folder of the names, such as `21` and `fixtures`, if they differ.
    fn by_source(&self) -> Option<String> {
        let mut counts = BTreeMap::<&str, [usize; 2]>::new();
        for case in &self.cases {
            let source = case.name.split_once('/').map_or("other", |(source, _)| source);
            let [met, all] = counts.entry(source).or_default();
            (*met, *all) = (*met + usize::from(case.miss.is_none()), *all + 1);
        }
        let parts = counts.iter().map(|(source, [met, all])| format!("{source}: {met} of {all}"));
        (counts.len() > 1).then(|| parts.collect::<Vec<_>>().join("; "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unlisted_miss_and_a_listed_success_are_surprises() {
        let list = "[sums]\nIt overflows.\n  known\n  mended\n  not run\n  twice\n";
        let known = KnownMisses::parse("list".into(), list).unwrap();
        let misses = ["known", "new", "twice"].map(|name| Case::new(name, Err("no".into())));
        let successes = ["fine", "mended", "twice"].map(|name| Case::new(name, Ok(())));
        let figure = Figure::new("sums", misses.into_iter().chain(successes).collect());
        let expected = Surprises { unlisted: vec!["new"], mended: vec!["mended"] };
        assert_eq!(figure.surprises(&known), expected);
    }

    #[test]
    fn functions_that_llvm_leaves_alone_count_apart() {
        let case = |name, is_left_alone| Case::new(name, Ok(())).left_alone_if(is_left_alone);
        let cases = vec![case("a", true), case("b", false), case("c", true)];
        assert_eq!(Figure::of_pass("dce", cases, 1).map(|figure| figure.cases.len()), [1, 2]);
    }
}
