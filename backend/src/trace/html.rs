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

/// Machine code without a triple is tried with each target.
#[cfg(feature = "server")]
fn targets_of(trace: &passlens_base::trace::Trace) -> Vec<&'static str> {
    use passlens_base::trace::Language;
    use passlens_targets::FOLDERS;

    let mut results = trace.functions.iter().flat_map(|function| {
        function.steps.iter().map(|step| step.after).chain([function.initial])
    });
    match &trace.triple {
        Some(triple) => {
            Vec::from_iter(passlens_isa::Target::from_triple(triple).map(|it| FOLDERS[it.place()]))
        }
        None if results.all(|id| trace.snapshots[id].language == Language::Ir) => vec![],
        None => FOLDERS.to_vec(),
    }
}

#[cfg(not(feature = "server"))]
pub fn write(_: &Path, _: &Path, _: Option<&str>, _: &Exploration) -> Result<()> {
    anyhow::bail!("this passlens was built without the page")
}
