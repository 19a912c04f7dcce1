//! What a suite measures: how many cases agree with LLVM, and how many have to.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::Result;
use rayon::prelude::*;

use super::{Setting, TestFile};

const MISSES_IN_A_SAMPLE: usize = 20;

pub struct Case {
    pub name: String,
    /// Why the case misses. Its first line stands alone; `--only` shows the rest.
    pub miss: Option<String>,
}

impl Case {
    pub fn new(name: impl Into<String>, result: Result<(), String>) -> Self {
        Self { name: name.into(), miss: result.err() }
    }

    /// A case that is met when our text is LLVM's.
    pub fn same_text(name: impl Into<String>, llvm: &str, ours: &str) -> Self {
        Self::new(name, if llvm == ours { Ok(()) } else { Err(difference(llvm, ours)) })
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
    what: String,
    cases: Vec<Case>,
    required_percent: f64,
    least_cases: usize,
}

impl Figure {
    /// Every case has to be met, and there has to be one.
    pub fn new(what: impl Into<String>, cases: Vec<Case>) -> Self {
        Self { what: what.into(), cases, required_percent: 100.0, least_cases: 1 }
    }

    #[must_use]
    pub fn at_least_percent(self, required_percent: f64) -> Self {
        Self { required_percent, ..self }
    }

    #[must_use]
    pub fn of_at_least(self, least_cases: usize) -> Self {
        Self { least_cases, ..self }
    }

    fn misses(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cases.iter().filter_map(|case| Some((case.name.as_str(), case.miss.as_deref()?)))
    }

    fn met(&self) -> usize {
        self.cases.len() - self.misses().count()
    }

    fn percent(&self) -> f64 {
        if self.cases.is_empty() {
            100.0
        } else {
            100.0 * self.met() as f64 / self.cases.len() as f64
        }
    }

    pub fn is_met(&self, setting: &Setting) -> bool {
        let enough = self.cases.len() >= self.least_cases || setting.only.is_some();
        enough && self.percent() >= self.required_percent
    }

    pub fn print(&self, setting: &Setting) {
        println!(
            "  {} {}: {} of {} ({:.2}%; needs {}% of at least {})",
            if self.is_met(setting) { "ok    " } else { "FAILED" },
            self.what,
            self.met(),
            self.cases.len(),
            self.percent(),
            self.required_percent,
            self.least_cases,
        );
        let shown = if setting.full { usize::MAX } else { MISSES_IN_A_SAMPLE };
        for (name, cause) in self.misses().take(shown) {
            let cause =
                if setting.only.is_some() { cause } else { cause.lines().next().unwrap_or("") };
            println!("         {name}: {cause}");
        }
    }
}
