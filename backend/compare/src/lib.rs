//! What two builds of LLVM, or one with more flags, make of the same inputs.
//!
//! A [`Comparer`] takes one input at a time. Each [`Build`] runs it plainly, `changes` pairs the
//! commands and has those traced whose output differs, and `function` finds each function's pass,
//! cost and check. A [`Report`] collects the outcomes, and `kinds` groups them.

mod build;
mod call;
mod changes;
mod cost;
mod function;
mod kinds;
mod lone;
mod markdown;
mod output;
mod patch;
mod report;

use std::collections::HashMap;
use std::sync::Mutex;

use passlens_exec::Effort;

pub use build::{Build, Input};
pub use patch::{Checkout, Patch};
pub use report::{
    Change, Check, CheckKind, Concern, Cost, Edit, Kind, Outcome, Report, Shape, Shards, Skipped,
};

/// A fifth of what `passlens verify` spends on a step, as a comparison may have thousands of changes.
pub const EFFORT: Effort = Effort { runs: 40, fuel: 4000 };

pub struct Comparer<'a> {
    /// The old one, and the new one.
    pub builds: [Build<'a>; 2],
    /// Of running old against new. Without it, nothing is run.
    effort: Option<Effort>,
    /// The passes that only one side runs, by triple.
    switched: Mutex<HashMap<String, Vec<String>>>,
}

impl<'a> Comparer<'a> {
    pub fn new(builds: [Build<'a>; 2], effort: Option<Effort>) -> Self {
        Self { builds, effort, switched: Mutex::default() }
    }

    /// One without any outcome yet.
    pub fn report(&self, shards: Option<Shards>) -> Report {
        let [old, new] = &self.builds;
        Report::new([old.title.clone(), new.title.clone()], new.flags.clone(), shards)
    }

    pub fn compare(&self, input: &Input) -> Outcome {
        let ([old, new], is_test) = (&self.builds, input.is_test());
        let runs = || {
            // The new side's flags may be refused, and the old side need not run for that.
            let (second, first) = (new.run(input, is_test)?, old.run(input, is_test)?);
            if first.is_source() && new.compiles_as(old) {
                return Err("both builds would use one clang: build `clang` in each".to_owned());
            }
            Ok([first, second])
        };
        match runs() {
            Ok(runs) => changes::between(self, input, &runs),
            Err(cause) => Outcome { obstacle: Some(cause), ..Outcome::default() },
        }
    }

    /// The flag, if that is all that differs and it turns something on or off.
    fn only_switch(&self) -> Option<&str> {
        let [old, new] = &self.builds;
        let [flag] = &new.flags[..] else { return None };
        let is_switch =
            ["disable-", "enable-"].iter().any(|it| flag.trim_start_matches('-').starts_with(it));
        (is_switch && old.is_same_llvm_as(new)).then_some(flag)
    }

    /// Then both spell alike, and any difference of text is a change.
    fn is_one_release(&self) -> bool {
        self.builds[0].release() == self.builds[1].release()
    }
}
