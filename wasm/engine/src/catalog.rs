//! The passes and targets that a user can choose from.

use passlens_isa::Target;
use passlens_pass::Pass;
use passlens_targets::toolkit;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Tool, passes};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Catalog {
    pub targets: Vec<TargetInfo>,
    /// In the order in which a pipeline runs them.
    pub passes: Vec<PassInfo>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TargetInfo {
    pub title: &'static str,
    /// As in [`Description::target`](crate::Description::target).
    pub architecture: &'static str,
    /// The arguments that select it.
    pub flags: &'static str,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PassInfo {
    pub id: &'static str,
    pub title: &'static str,
    /// `llc` takes it in `-run-pass=`, for MIR; `opt` in `-passes=`, for IR.
    pub tool: Tool,
    /// LLVM's `opt` takes it only as `-ID`, and then takes no `-passes=`.
    pub legacy: bool,
    /// `None` for a pass of every target.
    pub architecture: Option<&'static str>,
}

pub fn catalog() -> Catalog {
    let presets = |target: Target| {
        let architecture = target.name();
        let presets = toolkit(target).presets().iter();
        presets.map(move |it| TargetInfo { title: it.title, architecture, flags: it.flags })
    };
    Catalog {
        targets: Target::all().flat_map(presets).collect(),
        passes: passes::all().map(info).collect(),
    }
}

fn info(pass: &Pass) -> PassInfo {
    let architecture = pass.target.map(Target::name);
    let legacy = pass.target.is_some_and(|it| toolkit(it).legacy_passes().contains(&pass.id));
    PassInfo { id: pass.id, title: pass.title, tool: passes::tool_of(pass), legacy, architecture }
}
