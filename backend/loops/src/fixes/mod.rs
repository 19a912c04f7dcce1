//! Tries remedies, and keeps those that gave a better verdict at a lower cost.
//!
//! Each missed loop has a queue of plans. One compile tries the next plan of as many loops as
//! cannot affect each other. A plan that uncovers a second cause comes back with a remedy for that
//! too. Plans that only edit the text go first, and a loop that they mend needs no flag.

mod ahead;
mod candidate;
mod check;
mod cost;
mod judge;
mod patch;
mod patient;
mod pointers;
mod remedy;

use passlens_engine::Notice;
use passlens_llvm::{Compilation, Job};

use candidate::{Candidate, Writer};
use check::Checker;
use cost::Meter;
use patch::{Edit, Patched};
pub use patient::Patient;
use patient::Plan;
pub use remedy::Remedy;

use crate::compile::{self, Compiled, Failure};
use crate::copies::{self, Copy, SourceLoops};
use crate::read::locations::Place;
use crate::source::Sources;
use crate::units::Unit;
use crate::{Cost, Fix, Verdict};

/// The id of the notice that some plans were not tried.
pub const CUT_SHORT: &str = "fixes-cut-short";
const MOST_COMPILES: usize = 24;
const MOST_REMEDIES: usize = 3;

pub struct Trials<'a> {
    pub job: &'a Job<'a>,
    pub compilation: &'a Compilation,
    pub unit: &'a dyn Unit,
    pub triple: &'a str,
    pub original: &'a Compiled,
    pub source: &'a SourceLoops,
    pub sources: &'a Sources<'a>,
    pub copies: &'a [Copy],
    /// A file's name in a patch.
    pub name_of: &'a dyn Fn(&str) -> String,
    pub is_patient: bool,
}

/// A plan of the patient at this position.
type Attempt = (usize, Plan);

impl Trials<'_> {
    /// The notice says why some plans were not tried. The flag is false if that may change.
    pub fn run(&self, patients: &mut [Patient]) -> Option<(Notice, bool)> {
        for patient in patients.iter_mut() {
            patient.first_plans().into_iter().for_each(|plan| self.enqueue(patient, plan));
        }
        let checker = Checker::new(&self.original.optimised);
        for _ in 0..MOST_COMPILES {
            let attempts = self.next_attempts(patients);
            if attempts.is_empty() {
                return None;
            }
            if self.is_patient {
                self.job.renew_budget();
            }
            if let Err(failure) = self.attempt(attempts, patients, &checker) {
                let message = format!("Not all fixes were tried: {}.", failure.cause);
                return Some((Notice::new(CUT_SHORT, message), false));
            }
        }
        let message =
            format!("Not all fixes were tried: a file gets at most {MOST_COMPILES} compiles.");
        patients
            .iter()
            .any(|it| !it.queue.is_empty())
            .then(|| (Notice::new(CUT_SHORT, message), true))
    }

    fn enqueue(&self, patient: &mut Patient, mut remedies: Vec<Remedy>) {
        remedies.sort();
        remedies.dedup();
        let start = &patient.copy.site.start;
        let is_c89 = self.compilation.flags.iter().any(|it| {
            it == "-ansi" || it.starts_with("-std=") && (it.ends_with("89") || it.ends_with("90"))
        });
        let writer = Writer {
            source: self.source.get(start),
            text: self.sources.text(&start.place.file).filter(|_| self.sources.is_users(start)),
            leeway: &patient.diagnosis.leeway,
            is_cxx: self.compilation.is_cxx(),
            keyword: if self.compilation.is_cxx() || is_c89 { "__restrict" } else { "restrict" },
        };
        let candidate = writer.write(&remedies).filter(|it| !patient.seen.contains(it));
        if let Some(candidate) = candidate.filter(|_| (1..=MOST_REMEDIES).contains(&remedies.len()))
        {
            patient.seen.push(candidate.clone());
            let position = match candidate.flags.is_empty() {
                true => patient.queue.iter().take_while(|it| it.candidate.flags.is_empty()).count(),
                false => patient.queue.len(),
            };
            patient.queue.insert(position, Plan { remedies, candidate, is_suspect: false });
        }
    }

    /// Plans with the same flags, whose edits are the same or lie in functions that are apart.
    fn next_attempts(&self, patients: &mut [Patient]) -> Vec<Attempt> {
        let fronts = patients.iter().filter_map(|it| it.queue.front());
        let Some(flags) = fronts.map(|it| it.candidate.flags.clone()).min_by_key(Vec::len) else {
            return vec![];
        };
        let mut attempts: Vec<Attempt> = vec![];
        for index in 0..patients.len() {
            let Some(plan) = patients[index].queue.front().filter(|it| it.candidate.flags == flags)
            else {
                continue;
            };
            let fits = |(other, taken): &Attempt| {
                let is_apart = !plan.is_suspect
                    && !taken.is_suspect
                    && !self.are_related(patients[index].copy, patients[*other].copy);
                plan.candidate.edits == taken.candidate.edits || is_apart
            };
            if attempts.iter().all(fits) {
                attempts.extend(patients[index].queue.pop_front().map(|plan| (index, plan)));
            }
        }
        attempts
    }

    /// Whether the two are written in one function, or one's was inlined into the other's.
    fn are_related(&self, a: &Copy, b: &Copy) -> bool {
        let reaches = |a: &Copy, b: &Copy| a.site.frames().any(|it| it.owner == b.site.start.owner);
        reaches(a, b) || reaches(b, a)
    }

    fn patch(&self, edits: &[Edit]) -> Vec<Patched> {
        let files = edits.chunk_by(|a, b| a.file == b.file);
        files
            .filter_map(|edits| Some(Patched::new(self.sources.text(&edits[0].file)?, edits)))
            .collect()
    }

    fn attempt(
        &self,
        attempts: Vec<Attempt>,
        patients: &mut [Patient],
        checker: &Checker,
    ) -> Result<(), Failure> {
        let mut edits: Vec<Edit> =
            attempts.iter().flat_map(|it| it.1.candidate.edits.clone()).collect();
        edits.sort();
        edits.dedup();
        let patched = self.patch(&edits);
        let replaced: Vec<(&str, &str)> = patched.iter().map(|it| (&*it.file, &*it.text)).collect();
        let restore = |place: Place| match patched.iter().find(|it| it.file == place.file) {
            Some(patched) => patched.restore(place),
            None => place,
        };
        let flags = &attempts[0].1.candidate.flags;
        let compiled =
            match compile::changed(self.job, self.compilation, flags, &replaced, &restore) {
                Ok(compiled) => compiled,
                Err(failure) if failure.is_certain => {
                    let is_alone = attempts.iter().all(|it| it.1.candidate.edits == edits);
                    for (index, plan) in attempts {
                        match is_alone {
                            true => patients[index]
                                .drop(&plan.candidate, "the file no longer compiles".into()),
                            false => {
                                patients[index].queue.push_front(Plan { is_suspect: true, ..plan })
                            }
                        }
                    }
                    return Ok(());
                }
                Err(failure) => return Err(failure),
            };
        let after = copies::find(&compiled, self.source, self.unit, &restore);
        let mut better = vec![];
        for (index, plan) in attempts {
            let (patient, candidate) = (&mut patients[index], &plan.candidate);
            let pieces = judge::successors(patient.copy, self.copies, &after, candidate.splits);
            // The flag would only give the same loop again.
            if candidate.forces {
                patient.queue.retain(|it| !it.remedies.contains(&Remedy::ASSOCIATIVE));
            }
            if let Some(next) =
                pieces.first().and_then(|new| self.uncovered(patient, &plan, new, &compiled))
            {
                self.enqueue(patient, [&plan.remedies[..], &[next]].concat());
            }
            let fault = judge::shortfall(patient.copy, pieces.first().copied())
                .or_else(|| patient.outdone(&plan, pieces[0]))
                .or_else(|| {
                    judge::harm(patient.copy, candidate, self.copies, &after, &compiled.remarks)
                });
            match fault {
                Some(why) => patient.drop(candidate, why),
                None => better.push((index, plan, pieces)),
            }
        }
        let loops: Vec<Vec<&Copy>> =
            better.iter().flat_map(|it| [vec![patients[it.0].copy], it.2.clone()]).collect();
        let meter = Meter { job: self.job, unit: self.unit, triple: self.triple };
        let costs = meter
            .costs(&loops)
            .map_err(|cause| Failure::new(format!("their cost is unknown, as {cause}")))?;
        for ((index, plan, pieces), costs) in better.iter().zip(costs.chunks(2)) {
            let patient = &mut patients[*index];
            match self.accept(patient.copy, &plan.candidate, pieces[0], costs, &compiled, checker) {
                Ok(fix) => {
                    // Only a plan that builds on this one can do better, or one that assumes less.
                    patient.queue.retain(|it| {
                        plan.remedies.iter().all(|remedy| it.remedies.contains(remedy))
                            || it.remedies == [Remedy::PLAIN_CONSTANTS]
                    });
                    patient.fixes.push(fix);
                    patient.fixes.sort_by_key(|it| std::cmp::Reverse(it.verdict.rank(false)));
                }
                Err(why) => patient.drop(&plan.candidate, why),
            }
        }
        Ok(())
    }

    /// The remedy for what is in the way now that a plan has been tried.
    fn uncovered(
        &self,
        patient: &Patient,
        plan: &Plan,
        new: &Copy,
        compiled: &Compiled,
    ) -> Option<Remedy> {
        if new.verdict == Verdict::Vectorised {
            let has_tail = new.is_widened && new.has_remainder && !new.is_masked;
            let may_mask =
                has_tail && !new.has_overlap_check && self.unit.predicates_tails(&new.processor);
            return may_mask.then_some(Remedy::Predicate);
        }
        let mut remarks = compiled.remarks.at(&new.function, &new.site.start.place);
        let next = remarks.find_map(|remark| match &*remark.name {
            "CantIdentifyArrayBounds" | "CantReorderMemOps" | "CantVersionLoopWithOptForSize" => {
                Some(Remedy::Separate)
            }
            "CantReorderFPOps" | "UnsafeFP" => Some(Remedy::Force),
            "VectorizationNotBeneficial" if !patient.diagnosis.leeway.reordered.is_empty() => None,
            "VectorizationNotBeneficial" => Some(Remedy::Force),
            _ => None,
        });
        // Without vectors the first compile says nothing of a loop, so the flag has to come first.
        next.filter(|_| {
            new.verdict == Verdict::Scalar
                && !plan
                    .remedies
                    .iter()
                    .any(|it| matches!(*it, Remedy::HARD_FLOAT | Remedy::OPTIMISE))
        })
    }

    fn accept(
        &self,
        old: &Copy,
        candidate: &Candidate,
        new: &Copy,
        costs: &[Cost],
        compiled: &Compiled,
        checker: &Checker,
    ) -> Result<Fix, String> {
        judge::slowness(old, candidate, &costs[0], &costs[1]).map_or(Ok(()), Err)?;
        let check = checker.check(&old.function, &compiled.optimised, candidate)?;
        // A promise has to hold in each function that the edited one was inlined into.
        let others = self
            .copies
            .iter()
            .filter(|it| it.site.start.owner == old.site.start.owner && candidate.promises);
        let mut functions: Vec<&str> =
            others.map(|it| &*it.function).filter(|&it| it != old.function).collect();
        functions.sort_unstable();
        functions.dedup();
        for function in functions {
            checker.check(function, &compiled.optimised, candidate)?;
        }
        let diffs: String = self
            .patch(&candidate.edits)
            .iter()
            .map(|it| it.diff(&(self.name_of)(&it.file)))
            .collect();
        Ok(Fix {
            title: candidate.title(),
            flags: candidate.flags.clone(),
            patch: Some(diffs).filter(|it| !it.is_empty()),
            assumes: candidate.assumes(),
            verdict: new.verdict,
            width: new.width,
            before: costs[0].clone(),
            after: costs[1].clone(),
            check,
        })
    }
}
