//! The pass table.

use std::collections::BTreeSet;

use passlens_base::trace::Rule;
use passlens_isa::Target;
use passlens_pass::{Pass, Run};
use passlens_targets::toolkit;

use crate::Tool;

pub(crate) fn all() -> impl Iterator<Item = &'static Pass> {
    let of_targets = Target::all().flat_map(|target| toolkit(target).passes());
    [passlens_passes::PASSES].into_iter().chain(of_targets.copied()).flatten()
}

/// The rules of every pass and review, and the driver's. One that two passes share comes twice.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    let lists = all().flat_map(|pass| pass.rules).copied();
    let of_reviews = Target::all().map(|target| toolkit(target).review_rules());
    lists.chain(of_reviews).chain([crate::drive::rules::ALL]).flatten().copied()
}

/// The rules of the built-in pass `id`, each once.
pub fn rules_of(id: &str) -> Vec<&'static Rule> {
    let lists = all().filter(|pass| pass.id == id).flat_map(|pass| pass.rules).copied();
    let mut seen = BTreeSet::new();
    lists.flatten().copied().filter(|rule| seen.insert(rule.id)).collect()
}

/// The program that takes the pass on its command line.
pub(crate) fn tool_of(pass: &Pass) -> Tool {
    match pass.run {
        Run::Ir(_) => Tool::Opt,
        Run::Machine(_) | Run::Select(_) | Run::Print(_) => Tool::Llc,
    }
}

pub(crate) fn ids(tool: Tool) -> Vec<&'static str> {
    let mut ids: Vec<_> = all().filter(|pass| tool_of(pass) == tool).map(|pass| pass.id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// The pass that `tool` knows as `id`, or why there is none.
pub(crate) fn find(id: &str, tool: Tool, target: Option<Target>) -> Result<&'static Pass, String> {
    let named = || all().filter(|pass| pass.id == id);
    let Some(first) = named().next() else {
        let hint = crate::nearest(id, ids(tool)).map(|known| format!("; did you mean `{known}`?"));
        return Err(format!("the pass `{id}` is not built in{}", hint.unwrap_or_default()));
    };
    if tool_of(first) != tool {
        return Err(match tool {
            Tool::Llc => format!("`{id}` is an IR pass: run it with `opt -passes={id}`"),
            Tool::Opt => format!("`{id}` is a machine pass: run it with `llc -run-pass={id}`"),
        });
    }
    named().find(|pass| pass.target.is_none() || pass.target == target).ok_or_else(|| {
        let targets: Vec<_> = named().filter_map(|pass| pass.target).map(Target::name).collect();
        format!("the pass `{id}` is built in for {} only", targets.join(" and "))
    })
}
