//! Pairs the commands that both sides ran for one input, and finds the changes in their output.

use std::collections::{BTreeMap, BTreeSet};

use passlens_base::trace::{FunctionTrace, Language, Step, StepStatus, Trace};
use passlens_llvm::digest;
use passlens_view::{Diff, DiffOptions, FunctionComparison, Level};

use crate::build::{Examined, Run};
use crate::call::{Call, Ending};
use crate::function::{Function, diff_text};
use crate::lone::{lone_passes, switched_passes};
use crate::output::{Parts, Version, plain_name};
use crate::report::{Change, Concern, Edit, Outcome, Shape};
use crate::{Comparer, Input};

/// One command, as each side ran it.
struct Pair<'a> {
    comparer: &'a Comparer<'a>,
    runs: &'a [Run<'a>; 2],
    indexes: [usize; 2],
    calls: [&'a Call; 2],
}

pub fn between(comparer: &Comparer, input: &Input, runs: &[Run; 2]) -> Outcome {
    let [old, new] = runs.each_ref().map(|run| &run.plain);
    let obstacle = new.obstacle.clone().or_else(|| old.obstacle.clone());
    let mut outcome = Outcome { obstacle, ..Outcome::default() };
    let mut pairs = pair_calls(comparer, runs);
    // What another program makes of a changed output of `llc` says nothing new.
    pairs.sort_by_key(|pair| !pair.calls[0].is_traceable);
    let (mut broken_lines, mut respelled) = (BTreeSet::new(), None);
    for pair in &pairs {
        let [old, new] = pair.calls;
        if !old.has_ended() || broken_lines.contains(&old.run) {
            continue;
        }
        outcome.is_compared = true;
        if !old.is_traceable && (respelled.is_some() || !outcome.changes.is_empty()) {
            continue;
        }
        // Each release signs its bitcode and its objects. The program that reads them has the say.
        let is_read_later = pair.indexes[0] + 1 < runs[0].plain.calls.len();
        if !old.is_traceable && old.text.is_none() && is_read_later && !comparer.is_one_release() {
            continue;
        }
        let changes = if old.ending != new.ending {
            broken_lines.insert(old.run);
            let mut changes = vec![pair.of_ending()];
            pair.blame_switch(&mut changes, vec![], None);
            changes
        } else if old.is_consumed || old.writes_as(new) {
            continue;
        } else if let Some(changes) = pair.of_output() {
            changes
        } else {
            outcome.obstacle = Some(format!("`{}` writes something else each time", old.command));
            continue;
        };
        respelled = respelled.or(changes.is_empty().then_some(pair));
        outcome.changes.extend(changes.into_iter().map(|change| pair.with_commands(change)));
    }
    if let Some(pair) = respelled.filter(|_| outcome.changes.is_empty()) {
        if old.passes == Some(true) && new.passes == Some(false) {
            let note = "The instructions are the same, but the test's checks depend on their spelling, flags or comments.";
            outcome.changes.push(pair.with_commands(pair.of_whole(Shape::Spelling, note)));
        } else {
            outcome.is_respelled = true;
        }
    }
    // Where both sides refuse an input, and no test expects that, nothing was compiled.
    let is_refused = |pair: &&Pair| pair.calls.iter().all(|call| call.ending == Ending::Error);
    if let Some(Pair { calls: [_, call], .. }) = pairs.iter().find(is_refused)
        && ![old.passes, new.passes].contains(&Some(true))
    {
        outcome.obstacle = Some(format!("on both sides `{}` {}", call.program, call.failure()));
        if pairs.iter().all(|pair| is_refused(&pair)) {
            return Outcome { obstacle: outcome.obstacle, ..Outcome::default() };
        }
    }
    if !outcome.is_compared {
        outcome.obstacle.get_or_insert_with(|| "it calls none of LLVM's programs".into());
    }
    outcome.changes = named(input.name, [old.passes, new.passes], outcome.changes);
    outcome
}

/// By their RUN line, their program, and which of that line's calls of it they are.
fn pair_calls<'a>(comparer: &'a Comparer, runs: &'a [Run; 2]) -> Vec<Pair<'a>> {
    let [old, new] = runs.each_ref().map(|run| &run.plain.calls);
    let mut waiting = BTreeMap::<_, Vec<usize>>::new();
    for (index, call) in new.iter().enumerate().rev() {
        waiting.entry((call.run, &call.program)).or_default().push(index);
    }
    let pairs = old.iter().enumerate().filter_map(|(index, call)| {
        let partner = waiting.get_mut(&(call.run, &call.program))?.pop()?;
        Some(Pair { comparer, runs, indexes: [index, partner], calls: [call, &new[partner]] })
    });
    pairs.collect()
}

/// Gives them their ids, and makes one change of those that several RUN lines give alike.
fn named(test: &str, passes: [Option<bool>; 2], changes: Vec<Change>) -> Vec<Change> {
    let mut by_id = BTreeMap::<String, Change>::new();
    for mut change in changes {
        // A test may be about the very error.
        change.concern = match (change.edit.shape, passes) {
            (Shape::Recovers, [Some(true), Some(false)]) => Concern::Worse,
            (Shape::Fails, [Some(false), Some(true)]) => Concern::Neutral,
            _ => change.concern,
        };
        let Change { function, diff, other_diff, runs, .. } = &change;
        let id = format!("{:016x}", digest(format!("{:?}", (test, function, diff, other_diff))));
        match by_id.get_mut(&id) {
            Some(known) => {
                known.runs.extend(runs);
                known.runs.dedup();
                known.concern = known.concern.min(change.concern);
            }
            None => {
                _ = by_id.insert(id.clone(), Change { id, test: test.into(), passes, ..change })
            }
        }
    }
    by_id.into_values().collect()
}

impl Pair<'_> {
    fn with_commands(&self, change: Change) -> Change {
        let runs = self.calls[0].run.map(|index| index + 1).into_iter().collect();
        Change { runs, commands: self.calls.map(|call| call.command.clone()), ..change }
    }

    /// Without `functions`, all are traced.
    fn examine(&self, side: usize, functions: &[String]) -> Examined {
        self.runs[side].examine(self.indexes[side], functions)
    }

    /// One side fails, and the other does not, or not in that way.
    fn of_ending(&self) -> Change {
        let [old, new] = self.calls;
        let has_recovered = new.ending == Ending::Success || old.ending == Ending::Crash;
        let (side, concern, shape) = match has_recovered {
            true => (0, Concern::Better, Shape::Recovers),
            false => (1, Concern::Crash, Shape::Fails),
        };
        let failed = self.calls[side];
        let examined = (failed.ending == Ending::Crash && failed.is_traceable)
            .then(|| self.examine(side, failed.crashed_in.as_slice()));
        let functions = examined.iter().flat_map(|it| &it.trace.functions);
        let culprit = functions.into_iter().find_map(|function| {
            let step = function.steps.last()?;
            matches!(step.status, StepStatus::Failed { .. }).then_some((function, step))
        });
        let function = culprit.map(|(it, _)| it.name.clone()).or(failed.crashed_in.clone());
        // A crash names its pass by title. Where the other side got through, that gives the id.
        let pass = culprit.map(|(function, Step { pass, .. })| {
            let other = (pass.id == pass.title)
                .then(|| self.examine(1 - side, std::slice::from_ref(&function.name)));
            let mut steps =
                other.iter().flat_map(|it| &it.trace.functions).flat_map(|it| &it.steps);
            steps.find(|step| step.pass.title == pass.title).map_or(pass, |it| &it.pass).id.clone()
        });
        let name = ["The old", "The new"][side];
        let [old_said, new_said] = self.calls.map(Call::complaint);
        Change {
            readable_name: function.as_deref().map(|it| passlens_demangle::display(it).into()),
            function,
            pass,
            note: Some(format!("{name} `{}` {}", failed.program, failed.failure())),
            concern,
            edit: Edit { shape, ..Edit::default() },
            diff: diff_of_texts(old_said, new_said),
            ..Change::default()
        }
    }

    /// There is no change if two releases only spell it differently, and no telling if one build
    /// does not agree with itself.
    fn of_output(&self) -> Option<Vec<Change>> {
        let is_one_release = self.comparer.is_one_release();
        let [old, new] = self.calls;
        let mut parts = self.calls.map(|call| Parts::of(call.text.as_deref().unwrap_or_default()));
        let have_other_words =
            |old: &str, new: &str| old.split_whitespace().ne(new.split_whitespace());
        let is_code =
            old.ending == Ending::Success && (old.is_machine_code || parts[0].is_module());
        let has_other_rest = have_other_words(&old.messages, &new.messages)
            || match (&old.text, is_one_release) {
                (None, _) => is_one_release && old.digest != new.digest,
                (_, true) => parts[0].rest != parts[1].rest,
                _ if parts[0].functions.is_empty() && !is_code => {
                    have_other_words(&parts[0].rest, &parts[1].rest)
                }
                _ => parts[0].has_other_data_than(&parts[1]),
            };
        let other_diff = has_other_rest.then(|| {
            let [old, new] = [0, 1].map(|it| [&*parts[it].rest, &self.calls[it].messages].concat());
            diff_of_texts(&old, &new)
        });
        // An object file, or assembly without comments, shows its functions only in a trace.
        let is_cut = parts.iter().all(|it| !it.functions.is_empty());
        let mut suspects = if is_cut { self.differing(&parts) } else { vec![] };
        let wants_trace = !is_cut || !suspects.is_empty() || has_other_rest && is_one_release;
        let examined = (wants_trace && old.is_traceable && old.ending == Ending::Success)
            .then(|| [0, 1].map(|side| self.examine(side, &suspects)));
        let mut examined = examined.unwrap_or_default();
        if is_cut {
            examined.iter_mut().zip(&parts).for_each(|(it, parts)| it.end_with(parts));
        } else if examined.iter().all(|it| it.trouble.is_none()) {
            parts.iter_mut().zip(&examined).for_each(|(it, side)| it.functions = ends(&side.trace));
            suspects = self.differing(&parts);
        }

        let comparisons = passlens_view::compare(&examined[0].trace, &examined[1].trace);
        let by_name: BTreeMap<_, _> =
            comparisons.iter().map(|it| (plain_name(&it.name), it)).collect();
        let found = suspects.iter().filter_map(|name| {
            let function = Function {
                comparer: self.comparer,
                name,
                versions: parts.each_ref().map(|it| it.functions.get(name)),
                examined: &examined,
                comparison: by_name.get(name.as_str()).copied(),
            };
            Some((function.change()?, function.is_only_renumbered()))
        });
        let mut found: Vec<_> = found.collect();
        // The assembler's labels are counted through the file, so one change renumbers all after it.
        if found.iter().any(|(_, is_renumbered)| !is_renumbered) {
            found.retain(|(_, is_renumbered)| !is_renumbered);
        }
        let mut changes: Vec<_> = found.into_iter().map(|(change, _)| change).collect();
        let lone = lone_passes(&examined, &comparisons);
        self.blame_switch(&mut changes, lone, examined[0].trace.triple.clone());
        let is_unexplained = old.text.is_none() && parts[0].functions.is_empty();
        match changes.first_mut() {
            Some(first) => first.other_diff = other_diff.filter(|diff| !diff.is_empty()),
            None if has_other_rest || is_one_release || is_unexplained => {
                self.runs[1].repeats(self.indexes[1]).then_some(())?;
                changes.push(self.of_rest(&examined, &comparisons));
            }
            None => {}
        }
        Some(changes)
    }

    /// Where one compiler runs with and without a pass, all follows from that pass. Dumps do not show
    /// all that it leaves behind, such as the order of a register's uses.
    fn blame_switch(&self, changes: &mut [Change], mut lone: Vec<String>, triple: Option<String>) {
        let Some(flag) = self.comparer.only_switch().filter(|_| !changes.is_empty()) else {
            return;
        };
        let (mut triple, is_unexplained) = (triple, changes.iter().any(|it| it.pass.is_none()));
        // The functions that were traced, if any, need not have met that pass.
        if lone.is_empty() && self.calls[0].is_traceable && is_unexplained {
            let all = [0, 1].map(|side| self.examine(side, &[]));
            lone = lone_passes(&all, &passlens_view::compare(&all[0].trace, &all[1].trace));
            triple = all.into_iter().find_map(|it| it.trace.triple);
        }
        // A side that fails has no steps, and one that misses its `-stop-after` has many more.
        if let Some(triple) = triple.filter(|_| lone.len() > 1 || lone.is_empty() && is_unexplained)
        {
            let switched = switched_passes(self.comparer, &triple).into_iter();
            lone = switched.filter(|it| lone.is_empty() || lone.contains(it)).collect();
        }
        let [pass] = &lone[..] else { return };
        for change in changes.iter_mut().filter(|it| it.pass.as_ref() != Some(pass)) {
            let note = match change.pass.replace(pass.clone()) {
                Some(shown) => format!("The dumps differ from `{shown}` on."),
                None => change.note.take().unwrap_or_default(),
            };
            change.note = Some(format!("{note} `{flag}` decides whether `{pass}` runs."));
            change.pass_diff = None;
        }
    }

    fn differing(&self, [old, new]: &[Parts; 2]) -> Vec<String> {
        let finest = |version: &Version| match version.code.language {
            _ if self.comparer.is_one_release() => Level::Exact,
            Language::Ir => Level::Shown,
            _ => Level::Code,
        };
        let differs = |name: &&String| match (old.functions.get(*name), new.functions.get(*name)) {
            (Some(old), Some(new)) => {
                old.level_against(new).is_some_and(|level| level <= finest(old))
            }
            _ => true,
        };
        let names: BTreeSet<_> = old.functions.keys().chain(new.functions.keys()).collect();
        names.into_iter().filter(differs).cloned().collect()
    }

    /// No function's code differs. Data, messages or a list of passes do.
    fn of_rest(&self, examined: &[Examined; 2], comparisons: &[FunctionComparison]) -> Change {
        let lone = lone_passes(examined, comparisons);
        match (&lone[..], self.comparer.is_one_release()) {
            ([pass], true) => {
                let note = format!(
                    "No function's code differs. `{pass}` is the one pass that only one side runs."
                );
                Change { pass: Some(pass.clone()), ..self.of_whole(Shape::Elsewhere, &note) }
            }
            _ => {
                let program = &self.calls[0].program;
                let note = format!("`{program}` writes something else, in no function's code.");
                self.of_whole(Shape::Elsewhere, &note)
            }
        }
    }

    fn of_whole(&self, shape: Shape, note: &str) -> Change {
        let [old, new] = self.calls.map(|call| {
            let binary = || format!("binary output with the digest {:016x}\n", call.digest);
            call.text.clone().unwrap_or_else(binary) + &call.messages
        });
        Change {
            note: Some(note.into()),
            edit: Edit { shape, ..Edit::default() },
            diff: diff_of_texts(&old, &new),
            ..Change::default()
        }
    }
}

/// Each function as its last pass left it.
fn ends(trace: &Trace) -> BTreeMap<String, Version> {
    let end = |function: &FunctionTrace| {
        let last = function.steps.last().map_or(function.initial, |step| step.after);
        (plain_name(&function.name).to_owned(), Version::of(trace.snapshots[last].clone()))
    };
    trace.functions.iter().map(end).collect()
}

fn diff_of_texts(old: &str, new: &str) -> String {
    diff_text([old, new], || Diff::of_texts(old, new, DiffOptions::default()))
}
