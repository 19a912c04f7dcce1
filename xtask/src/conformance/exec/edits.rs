//! Makes one wrong edit to a pass's output at a time, and expects an alarm.

use std::collections::BTreeSet;

use anyhow::Result;
use passlens_base::trace::{Engine, FunctionTrace, Language, Step, Trace};
use passlens_exec::{Effort, Pair, Stage, Surroundings, Verdict, is_checked};
use passlens_mir::{Function, InstId, print_inst, read_snapshot, snapshot, storage_of_dump};
use xxhash_rust::xxh3::xxh3_64;

use super::passes::families;
use super::wrong::KINDS;
use crate::conformance::{Case, Figure, Setting, judge_each};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut cases = vec![];
    for family in families(setting, 6)? {
        cases.extend(judge_each(&family.tests, |test| {
            let traces = family.traces(test)?;
            Ok(traces.iter().flat_map(|trace| edit_some(&test.name, trace, usize::MAX)).collect())
        })?);
    }
    Ok(vec![figure(cases)])
}

pub fn figure(cases: Vec<Case>) -> Figure {
    for (kind, _) in KINDS {
        let of_kind = || cases.iter().filter(|case: &&Case| case.name.contains(kind));
        println!(
            "  {kind}: {} of {}",
            of_kind().filter(|it| it.miss.is_none()).count(),
            of_kind().count()
        );
    }
    Figure::new("wrong edits that are caught", cases)
        .leaving_out("code that no run reaches, edits that cannot matter, and outputs that raise an alarm unedited")
}

/// Edits the machine code after at most `count` steps of each function.
pub fn edit_some(test: &str, trace: &Trace, count: usize) -> Vec<Case> {
    let (surroundings, mut cases) = (Surroundings::of(trace), vec![]);
    for function in &trace.functions {
        let makes_code = |step: &&Step| trace.snapshots[step.after].language != Language::Ir;
        let mut steps: Vec<_> =
            function.steps.iter().filter(|it| is_checked(trace, it)).filter(makes_code).collect();
        fastrand::Rng::with_seed(xxh3_64(format!("{test}{}", function.name).as_bytes()))
            .shuffle(&mut steps);
        for step in steps.into_iter().take(count) {
            let name = format!("{test} @{} {}", function.name, step.pass.id);
            cases.extend(Output { surroundings: &surroundings, trace, function, step }.edit(&name));
        }
    }
    cases
}

struct Output<'a> {
    surroundings: &'a Surroundings,
    trace: &'a Trace,
    function: &'a FunctionTrace,
    step: &'a Step,
}

impl Output<'_> {
    fn verdict(&self, edited: &Function) -> Verdict {
        let [before, after] =
            [self.step.before, self.step.after].map(|id| Stage::of(self.trace, self.function, id));
        let is_dump = after.snapshot.language == Language::MachineDump;
        let listed = is_dump.then(|| storage_of_dump(&after.snapshot.text));
        let after = Stage {
            snapshot: &snapshot(edited),
            storage: listed.as_ref().or(after.storage),
            ..after
        };
        let across = match self.step.engine {
            Engine::Builtin => Pair::across_a_built_in_pass,
            _ => Pair::across_any_pass,
        };
        let pair = Pair::new(self.surroundings, &before, &after).map(across);
        Verdict::of(self.surroundings, pair, Effort::default())
    }

    fn is_caught(&self, edited: &Function) -> bool {
        matches!(self.verdict(edited), Verdict::Differs(_))
    }

    /// One edit of each kind, where the output as it is raises no alarm.
    fn edit(&self, name: &str) -> Vec<Case> {
        let after = &self.trace.snapshots[self.step.after];
        let Some((function, _)) = read_snapshot(after, self.trace.triple.as_deref()) else {
            return vec![];
        };
        let Verdict::NoDifference { unreached: [_, unreached], .. } = self.verdict(&function)
        else {
            return vec![];
        };
        let unreached: BTreeSet<_> = unreached.into_iter().collect();
        let is_executed =
            |&id: &InstId| !unreached.contains(&function[function.block_of(id)].label());
        let mut executed: Vec<_> = function.all_insts().filter(is_executed).collect();
        fastrand::Rng::with_seed(xxh3_64(name.as_bytes())).shuffle(&mut executed);

        let mut cases = vec![];
        for (kind, make) in KINDS {
            let mut edited = function.clone();
            let Some(&id) = executed.iter().find(|&&id| make(&mut edited, id).is_some()) else {
                continue;
            };
            let (old, new) = (print_inst(&function, id), print_inst(&edited, id));
            let miss = || {
                format!(
                    "{}: `{old}` became `{new}`\n{}",
                    self.explain(&function, id),
                    snapshot(&edited).text
                )
            };
            cases.push(Case::new(
                format!("{name} ({kind})"),
                if self.is_caught(&edited) { Ok(()) } else { Err(miss()) },
            ));
        }
        cases
    }

    /// An instruction that the function can do without may be changed in any way.
    fn explain(&self, function: &Function, id: InstId) -> &'static str {
        let mut without = function.clone();
        without.remove(id);
        match (self.is_caught(&without), function[id].opcode.is_terminator()) {
            (_, true) => "both ways lead to the same result",
            (false, _) => "nothing depends on its result",
            (true, _) => "the bits that are used come out the same",
        }
    }
}
