//! The passes and targets that a user can choose from.

use passlens_pass::Pass;
use passlens_target::Target;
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
    /// `None` for a pass of every target.
    pub architecture: Option<&'static str>,
}

pub fn catalog() -> Catalog {
    let target = |title, architecture, flags| TargetInfo { title, architecture, flags };
    Catalog {
        targets: vec![
            target("Lanai", "Lanai", "-mtriple=lanai"),
            target("Cortex-M with MVE", "ARM", "-mtriple=thumbv8.1m.main -mattr=+mve.fp"),
            target("ARM with NEON", "ARM", "-mtriple=armv7-none-eabi -mattr=+neon"),
            target("Thumb2 with NEON", "ARM", "-mtriple=thumbv7-none-eabi -mattr=+neon"),
            target("Hexagon", "Hexagon", "-mtriple=hexagon"),
        ],
        passes: passes::all().map(info).collect(),
    }
}

fn info(pass: &Pass) -> PassInfo {
    let architecture = pass.target.map(Target::name);
    PassInfo { id: pass.id, title: pass.title, tool: passes::tool_of(pass), architecture }
}
