//! LLVM's optimisation remarks, as the reasons of the steps that made them.

use std::collections::BTreeMap;

use passlens_base::trace::{InstId, Outcome, Reason, Snapshots, Step, Trace};
use passlens_syntax::listing::Listing;

use super::ids;

pub mod rules {
    passlens_base::rules! {
        REMARK = Either "llvm.remark.NAME" {
            checks: "An optimisation remark of `loop-vectorize`, `slp-vectorizer` or \
                `hardware-loops`, in LLVM's words. `NAME` is LLVM's name for it, such as \
                `Vectorized` or `CantVectorizeLibcall`.",
            why: "These passes are not built in, so only LLVM can say what they decided.",
            fixture: None,
        }
    }
}

pub const FILE: &str = "remarks.yaml";
/// A remark does not say which run of its pass it is from. These run once.
pub const PASSES: [&str; 3] = ["loop-vectorize", "slp-vectorizer", "hardware-loops"];

#[derive(Debug, Default, PartialEq)]
struct Remark<'a> {
    is_success: bool,
    pass: &'a str,
    name: &'a str,
    function: String,
    /// A line and a column of the source.
    position: Option<(u32, u32)>,
    message: String,
}

pub fn attach(trace: &mut Trace, yaml: &str) {
    let remarks: Vec<Remark> = yaml.split("--- !").skip(1).map(remark).collect();
    let mut by_step: BTreeMap<(&str, &str), Vec<&Remark>> = BTreeMap::new();
    remarks.iter().for_each(|it| by_step.entry((&it.function, it.pass)).or_default().push(it));
    for function in &mut trace.functions {
        for pass in PASSES {
            let Some(remarks) = by_step.get(&(function.name.as_str(), pass)) else { continue };
            let first_id = ids::first_free(function, &trace.snapshots);
            let mut runs = function.steps.iter_mut().filter(|step| step.pass.is(pass));
            if let (Some(step), None) = (runs.next(), runs.next()) {
                explain(step, remarks, first_id, &mut trace.snapshots);
            }
        }
    }
}

/// A remark is about the instructions that come from its place in the source.
fn explain(step: &mut Step, remarks: &[&Remark], first_id: u32, snapshots: &mut Snapshots) {
    let listing = Listing::new(&snapshots[step.before]);
    let numbered: Vec<_> = ids::instruction_lines(&listing)
        .into_iter()
        .zip((first_id..).map(InstId::from_u32))
        .collect();
    let mut by_position: BTreeMap<(u32, u32), Vec<InstId>> = BTreeMap::new();
    for &(line, id) in &numbered {
        let position = listing.source_location(line).map(|it| (it.line, it.column));
        position.into_iter().for_each(|position| by_position.entry(position).or_default().push(id));
    }
    for remark in remarks {
        let on_its_line =
            |(line, _)| by_position.range((line, 0)..=(line, u32::MAX)).flat_map(|(_, ids)| ids);
        let about = match remark.position.and_then(|position| by_position.get(&position)) {
            Some(exact) => exact.clone(),
            None => remark.position.into_iter().flat_map(on_its_line).copied().collect(),
        };
        let outcome = if remark.is_success { Outcome::Applied } else { Outcome::Declined };
        let place = remark.position.map(|(line, _)| format!(" on line {line}")).unwrap_or_default();
        let message = format!("LLVM remarks{place}: {}.", remark.message.trim_end_matches('.'));
        let reason = Reason::of_family(&rules::REMARK, remark.name, outcome, message);
        step.reasons.push(reason.about(about));
    }
    let before = snapshots.intern(ids::with_ids(&snapshots[step.before], numbered));
    if !step.changed() {
        step.after = before;
    }
    step.before = before;
}

/// Reads one document of the flat form that LLVM writes.
fn remark(document: &str) -> Remark<'_> {
    let mut remark = Remark { is_success: document.starts_with("Passed"), ..Remark::default() };
    let mut lines = document.lines();
    while let Some(line) = lines.next() {
        match line.split_once(':').map(|(key, value)| (key, value.trim())) {
            Some(("Pass", pass)) => remark.pass = pass,
            Some(("Name", name)) => remark.name = name,
            Some(("Function", name)) => remark.function = unquoted(name),
            Some(("DebugLoc", start)) => {
                let mut mapping = start.to_owned();
                while let Some(more) = (!mapping.ends_with('}')).then(|| lines.next()).flatten() {
                    mapping += more;
                }
                let number =
                    |key| mapping.rsplit_once(key)?.1.split([',', '}']).next()?.trim().parse().ok();
                remark.position =
                    number("Line:").zip(number("Column:")).filter(|(line, _)| *line > 0);
            }
            Some((key, piece)) if key.starts_with("  - ") => remark.message += &unquoted(piece),
            _ => {}
        }
    }
    remark
}

fn unquoted(scalar: &str) -> String {
    let inside = |quote| scalar.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'')
        .map_or_else(|| inside('"').unwrap_or(scalar).to_owned(), |text| text.replace("''", "'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remarks_arguments_make_its_message() {
        let document = "Missed\nPass:  loop-vectorize\nName:  N\nDebugLoc:  { File: 'a: b.c', \n    \
                        Line: 7, Column: 3 }\nFunction:  f\nArgs:\n  - String:  'can''t: '\n  - Width:  '4'\n    \
                        DebugLoc:  { File: a.c, Line: 1, Column: 1 }\n...\n";
        let Remark { is_success, pass, position, message, .. } = remark(document);
        assert_eq!(
            (is_success, pass, position, &*message),
            (false, "loop-vectorize", Some((7, 3)), "can't: 4")
        );
    }
}
