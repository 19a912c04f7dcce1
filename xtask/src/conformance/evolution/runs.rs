//! Holds each claim against what the interpreter computes, at the end of every block that it runs.

use std::collections::HashMap;

use passlens_analysis::LoopId;
use passlens_exec::{IrBench, Stage, Surroundings};
use passlens_ir::{BlockId, Function, Module, Printer, sign_extend};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::claims::{Claim, Claims, Subject};
use super::formula::Valuation;

/// The first of the interpreter's inputs have small counts, and the later ones edge values.
const SEEDS: [u32; 16] = [2, 7, 9, 16, 21, 33, 47, 63, 73, 74, 76, 77, 79, 80, 82, 83];
const FUEL: u32 = 3_000;

#[derive(Clone, Default)]
pub struct Findings {
    /// `None` if no defined run reaches the claim.
    pub in_runs: Option<Result<(), String>>,
    /// In those runs or, if there is none, for seeded values of all names.
    pub equals_llvms: bool,
}

impl Findings {
    fn add(&mut self, other: Self) {
        if other.in_runs.is_some() {
            self.equals_llvms = other.equals_llvms && (self.equals_llvms || self.in_runs.is_none());
            self.in_runs = self.in_runs.take().filter(Result::is_err).or(other.in_runs);
        }
    }
}

/// A run, at one moment.
struct Moment<'a> {
    value: &'a dyn Fn(&str) -> Option<u128>,
    headers: &'a HashMap<String, LoopId>,
    rounds: &'a HashMap<LoopId, u128>,
}

impl Valuation for Moment<'_> {
    fn value(&self, name: &str) -> Option<u128> {
        (self.value)(name)
    }

    fn round(&self, header: &str) -> Option<u128> {
        self.rounds.get(self.headers.get(header)?).copied()
    }
}

/// Small numbers, at which no promise of a flag is broken.
struct Seeded(u64);

impl Valuation for Seeded {
    fn value(&self, name: &str) -> Option<u128> {
        Some((xxh3_64_with_seed(name.as_bytes(), self.0) % 100).into())
    }

    fn round(&self, header: &str) -> Option<u128> {
        Some(self.value(header)? % 8)
    }
}

/// One for each claim.
pub fn check(
    surroundings: &Surroundings,
    module: &Module,
    function: &Function,
    claims: &Claims,
) -> Vec<Findings> {
    let mut all = vec![Findings::default(); claims.list.len()];
    let snapshot = passlens_ir::snapshot(module, function);
    let stage = Stage { name: &function.name, snapshot: &snapshot, storage: None, module: None };
    let has_loops = claims.loops.iter().next().is_some();
    if let Some(bench) = IrBench::new(surroundings, &stage).ok().filter(|_| has_loops) {
        let mut printer = Printer::new(module, function);
        let header = |id| (printer.block_text(claims.loops.header(id)), id);
        let headers = claims.loops.iter().map(header).collect();
        for seed in SEEDS {
            let found = one_run(surroundings, &bench, claims, &headers, seed).into_iter().flatten();
            all.iter_mut().zip(found).for_each(|(all, found)| all.add(found));
        }
    }
    for (findings, claim) in all.iter_mut().zip(&claims.list).filter(|it| it.0.in_runs.is_none()) {
        findings.equals_llvms = (0..16).all(|seed| equals_llvms(claim, &Seeded(seed)));
    }
    all
}

/// `None` if the run is undefined, or does not end: then nothing is promised of it.
fn one_run(
    surroundings: &Surroundings,
    bench: &IrBench,
    Claims { list, loops, due }: &Claims,
    headers: &HashMap<String, LoopId>,
    seed: u32,
) -> Option<Vec<Findings>> {
    bench.follow(surroundings, (seed, FUEL), |_, _| {}).then_some(())?;
    let mut all = vec![Findings::default(); list.len()];
    let (mut rounds, mut previous) = (HashMap::new(), BlockId::ENTRY);
    bench.follow(surroundings, (seed, FUEL), |block, value| {
        if let Some(id) = loops.headed_by(block) {
            let round = if loops.contains(id, previous) { rounds[&id] + 1 } else { 0 };
            rounds.insert(id, round);
        }
        let moment = Moment { value, headers, rounds: &rounds };
        for &index in &due[block.node().index()] {
            let (claim, findings) = (&list[index], &mut all[index]);
            let actual = match claim.subject {
                Subject::Value { .. } => value(&claim.name),
                Subject::Loop { id, .. }
                    if loops.contains(id, previous) && !loops.contains(id, block) =>
                {
                    Some(rounds[&id])
                }
                _ => None,
            };
            if let Some(in_runs) = actual.and_then(|actual| holds(claim, actual, &moment)) {
                let in_runs = Some(in_runs.map_err(|why| format!("{why}, on input {seed}")));
                findings.add(Findings { in_runs, equals_llvms: equals_llvms(claim, &moment) });
            }
        }
        previous = block;
    });
    Some(all)
}

fn equals_llvms(claim: &Claim, at: &dyn Valuation) -> bool {
    let (Some(ours), Some(llvms)) = (&claim.ours, &claim.llvms) else { return false };
    claim.is_as_llvm_writes || ours.evaluate(claim.bits[0], at) == llvms.evaluate(claim.bits[1], at)
}

/// `None` if the claim says nothing, or names a value that is poison.
fn holds(claim: &Claim, actual: u128, at: &Moment) -> Option<Result<(), String>> {
    let (bits, mut faults) = (claim.bits[0], vec![]);
    if let Some(ours) = &claim.ours {
        let claimed = ours.evaluate(bits, at)?;
        faults.extend((claimed != actual).then(|| format!("{ours} is {claimed}")));
        let breaks = ours.breaks_a_flag(bits, at)?;
        faults.extend(breaks.then(|| format!("{ours} wraps")));
    }
    let (divided, multiple) = match claim.subject {
        Subject::Value { range, multiple, .. } => {
            let is_inside = range.unsigned.contains(actual as i128)
                && range.signed.contains(sign_extend(actual, bits));
            faults.extend((!is_inside).then(|| format!("its range is {range:?}")));
            (actual, multiple)
        }
        Subject::Loop { most_backedges, multiple, .. } => {
            let most = most_backedges?;
            faults.extend((actual > most.into()).then(|| format!("its maximum is {most}")));
            (actual + 1, multiple)
        }
    };
    faults.extend(
        (!divided.is_multiple_of(multiple.into())).then(|| format!("its multiple is {multiple}")),
    );
    Some(faults.first().map_or(Ok(()), |fault| Err(format!("it is {actual}, but {fault}"))))
}
