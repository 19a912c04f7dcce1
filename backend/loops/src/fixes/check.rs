//! Runs a function as it was optimised without a fix and with it. Each pointer has a buffer of its
//! own, which is what a fix assumes of pointers.

use std::cell::OnceCell;

use passlens_base::trace::{Language, Snapshot};
use passlens_exec::{Effort, Pair, Stage, Surroundings, Verdict};

use super::candidate::Candidate;
use crate::read::outline::{Definition, definitions};

/// These are the runs that go through every count up to 35, with no edge values.
const EFFORT: Effort = Effort { runs: 72, fuel: 4_000 };

pub struct Checker<'a> {
    original: &'a str,
    surroundings: OnceCell<Surroundings>,
}

impl<'a> Checker<'a> {
    pub fn new(original: &'a str) -> Self {
        Self { original, surroundings: OnceCell::new() }
    }

    /// A sentence for the fix, or the clause that drops it.
    pub fn check(
        &self,
        function: &str,
        changed: &str,
        candidate: &Candidate,
    ) -> Result<String, String> {
        let find = |module| definitions(module).find(|it| it.name == function);
        let Some((before, after)) = find(self.original).zip(find(changed)) else {
            return Ok("Not run: only one version has this function.".into());
        };
        let surroundings = self.surroundings.get_or_init(|| Surroundings::new(None, self.original));
        let may_round = candidate.rounds || [before, after].iter().any(allows_reordering);
        let snapshots = [before, after].map(|it| Snapshot {
            language: Language::Ir,
            text: it.text.into(),
            instructions: vec![],
        });
        let [before, after] = snapshots.each_ref().map(|snapshot| Stage {
            name: function,
            snapshot,
            storage: None,
            module: None,
        });
        let pair = Pair::new(surroundings, &before, &after).map(Pair::across_any_pass);
        let pair = pair.map(|pair| if may_round { pair.on_exact_floats() } else { pair });
        match Verdict::of(surroundings, pair, EFFORT) {
            Verdict::NoDifference { runs, unreached: [_, unreached], .. } => {
                let missed = unreached.iter().any(|it| it.starts_with("vector.body"));
                let caveat = if missed { ", though not every vector loop was reached" } else { "" };
                Ok(format!("Both versions gave the same in {runs} runs{caveat}."))
            }
            Verdict::CouldNotExecute { cause } => Ok(format!("Not run: {cause}.")),
            Verdict::Undecided { cause } => Ok(format!("Not compared: {cause}.")),
            Verdict::Differs(_) if may_round && !candidate.promises => {
                Ok("Not compared: the two versions may round differently.".into())
            }
            Verdict::Differs(found) => {
                let arguments = found.parameters.iter().zip(&found.input.arguments);
                let arguments: Vec<String> = arguments
                    .map(|(name, value)| format!("{} = {value}", name.trim_start_matches('%')))
                    .collect();
                Err(format!("`{function}` gives another result for `({})`", arguments.join(", ")))
            }
        }
    }
}

fn allows_reordering(function: &Definition) -> bool {
    [" fast ", " reassoc ", " contract "].iter().any(|flag| function.text.contains(flag))
}
