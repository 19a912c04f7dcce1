//! `passlens trace --html`.

use std::path::Path;

use anyhow::Result;
use passlens_engine::Exploration;

/// `source` is the text of `file`. A dump log does without: its trace says it all.
#[cfg(feature = "server")]
pub fn write(out: &Path, file: &Path, source: Option<&str>, shown: &Exploration) -> Result<()> {
    let (name, json) = (crate::input::file_name(file), serde_json::to_string(shown)?);
    let needs = passlens_assets::Needs {
        tables: targets_of(&shown.trace),
        demangler: passlens_demangle::symbols_in(&json).next().is_some(),
    };
    crate::output::write(out, file, &passlens_assets::standalone_page(&name, source, &json, &needs))
}

/// The trace's own target, and any other that a listing asks whether an instruction is one of its.
/// Machine code without a triple is tried with each.
#[cfg(feature = "server")]
fn targets_of(trace: &passlens_base::trace::Trace) -> Vec<&'static str> {
    use passlens_base::trace::Language;
    use passlens_isa::Target;

    let steps = trace.functions.iter().flat_map(|function| &function.steps);
    let initial = trace.functions.iter().map(|function| function.initial);
    let ids = steps.flat_map(|step| [step.before, step.after]).chain(initial);
    let snapshots =
        std::collections::BTreeSet::from_iter(ids).into_iter().map(|id| &trace.snapshots[id]);
    let machine = snapshots.filter(|snapshot| snapshot.language != Language::Ir);
    let has_machine_code =
        machine.map(passlens_syntax::listing::Listing::new).fold(false, |_, _| true);
    let is_needed = |&target: &Target| match &trace.triple {
        Some(triple) => target.has_loaded_tables() || Target::from_triple(triple) == Some(target),
        None => has_machine_code,
    };
    Target::all()
        .filter(is_needed)
        .map(|target| passlens_targets::FOLDERS[target.place()])
        .collect()
}

#[cfg(not(feature = "server"))]
pub fn write(_: &Path, _: &Path, _: Option<&str>, _: &Exploration) -> Result<()> {
    anyhow::bail!("this passlens was built without the page")
}
