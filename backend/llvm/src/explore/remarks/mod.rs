//! LLVM's optimisation remarks, as the reasons of the steps that made them.

mod read;
mod runs;

use std::collections::{BTreeMap, HashSet};

use passlens_base::trace::{FunctionTrace, InstId, Outcome, Reason, Snapshots, Step, Trace};
use passlens_syntax::listing::Listing;

use super::ids;
pub use read::{Kind, Place, Remark, read};

pub mod rules {
    passlens_base::rules! {
        REMARK = Either "llvm.remark.NAME" {
            checks: "An optimisation remark of any pass, in LLVM's words. `NAME` is LLVM's name \
                for it, such as `Inlined`, `Hoisted` or `CantVectorizeLibcall`.",
            why: "Most passes are not built in, so only LLVM can say what they decided.",
            fixture: None,
        }
    }
}

pub(super) const FILE: &str = "remarks.yaml";
/// Every pass but `asm-printer`, which counts the opcodes of each block, at great length.
pub(super) const PASSES: &str = "^($|[^a]|a[^s])";
/// Their remarks say what was done, whatever kind LLVM gives them.
const REPORTERS: [&str; 2] = ["regalloc", "prologepilog"];

pub(super) fn attach(trace: &mut Trace, yaml: &[u8]) {
    let yaml = String::from_utf8_lossy(yaml);
    let names = trace.functions.iter().map(|it| it.name.trim_start_matches('\x01').to_owned());
    let mut by_function: BTreeMap<String, Vec<Remark>> = names.map(|it| (it, vec![])).collect();
    for remark in read(&yaml) {
        if let Some(remarks) = by_function.get_mut(remark.function.trim_start_matches('\x01')) {
            remarks.push(remark);
        }
    }
    for function in &mut trace.functions {
        let remarks = &by_function[function.name.trim_start_matches('\x01')];
        explain_steps(function, remarks, trace.source_file.as_deref(), &mut trace.snapshots);
    }
}

fn explain_steps(
    function: &mut FunctionTrace,
    remarks: &[Remark],
    main_file: Option<&str>,
    snapshots: &mut Snapshots,
) {
    let Some(last) = function.steps.len().checked_sub(1) else { return };
    let (mut by_step, mut said) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new());
    for (remark, run) in remarks.iter().zip(runs::find(remarks, &function.steps, snapshots)) {
        let doubt = match run {
            Some(run) if run.is_certain => String::new(),
            Some(_) => " It does not say in which run of this pass.".into(),
            None => format!(" This is from `{}`, which has no step here.", remark.pass),
        };
        let (step, sentence) = (run.map_or(last, |run| run.step), sentence(remark, main_file));
        // Copies of a loop's body have the same remarks.
        if said.insert((step, sentence.clone(), remark.place.as_ref().map(|it| it.column))) {
            by_step.entry(step).or_default().push((remark, sentence + &doubt));
        }
    }
    let mut next_id = ids::first_free(function, snapshots);
    for (step, remarks) in by_step {
        explain(&mut function.steps[step], remarks, &mut next_id, snapshots);
    }
}

fn sentence(Remark { place, message, .. }: &Remark, main_file: Option<&str>) -> String {
    let place = match place {
        Some(Place { file, line, .. }) if main_file.is_some_and(|main| main != file) => {
            format!(" on line {line} of {}", file.rsplit('/').next().unwrap_or(file))
        }
        Some(Place { line, .. }) => format!(" on line {line}"),
        None => String::new(),
    };
    let words = message.trim_end_matches(['.', ';', ' ']).split(' ').map(|word| {
        let name = word.strip_prefix('\'').and_then(|rest| rest.rsplit_once('\''));
        name.map_or(word.to_owned(), |(name, rest)| format!("`{name}`{rest}"))
    });
    format!("LLVM remarks{place}: {}.", words.collect::<Vec<_>>().join(" "))
}

fn place_of(listing: &Listing, line: u32) -> Option<Place> {
    let location = listing.source_location(line)?;
    Some(Place { file: location.file?.into(), line: location.line, column: location.column })
}

/// A remark is about the instructions that come from its place in the source.
fn explain(
    step: &mut Step,
    remarks: Vec<(&Remark, String)>,
    next_id: &mut u32,
    snapshots: &mut Snapshots,
) {
    let listing = Listing::new(&snapshots[step.before]);
    let lines = ids::instruction_lines(&listing);
    let numbered: Vec<_> = lines.into_iter().zip((*next_id..).map(InstId::from_u32)).collect();
    *next_id += numbered.len() as u32;
    let mut by_place: BTreeMap<Place, Vec<InstId>> = BTreeMap::new();
    for &(line, id) in &numbered {
        place_of(&listing, line)
            .into_iter()
            .for_each(|it| by_place.entry(it).or_default().push(id));
    }
    let from = |place: &Place| {
        let [start, end] = [0, u32::MAX].map(|column| Place { column, ..place.clone() });
        let on_its_line = || by_place.range(start..=end).flat_map(|it| it.1).copied().collect();
        by_place.get(place).cloned().unwrap_or_else(on_its_line)
    };
    let mut points_at_code = false;
    for (remark, message) in remarks {
        let is_report = REPORTERS.contains(&remark.pass);
        let is_done = is_report || remark.kind == Kind::Passed;
        let outcome = if is_done { Outcome::Applied } else { Outcome::Declined };
        // The place of a report on a whole function is only where that starts.
        let is_on_code = !is_report || remark.name.starts_with("Loop");
        let about = remark.place.as_ref().filter(|_| is_on_code).map(from).unwrap_or_default();
        points_at_code |= !about.is_empty();
        let reason = Reason::of_family(&rules::REMARK, remark.name, outcome, message);
        step.reasons.push(reason.about(about));
    }
    if points_at_code {
        let before = snapshots.intern(ids::with_ids(&snapshots[step.before], numbered));
        if !step.changed() {
            step.after = before;
        }
        step.before = before;
    }
}
