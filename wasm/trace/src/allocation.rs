use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::InstId;

/// What a register allocator saw and decided. The instructions are those of the snapshot before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Allocation {
    pub ranges: Vec<LiveRange>,
    /// One for each instruction, in order.
    pub pressure: Vec<Pressure>,
    /// How many core registers, and how many D registers, the allocator may use.
    pub core_registers: u32,
    pub vector_registers: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LiveRange {
    /// `%12`.
    pub register: String,
    pub class: String,
    pub bank: Bank,
    pub home: Home,
    /// The first and the last instruction of each stretch in which it is live.
    pub spans: Vec<[InstId; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Bank {
    Core,
    Vector,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Home {
    /// `$q8`.
    Register {
        name: String,
    },
    Spilled,
    /// A constant that is made anew before each use.
    Recomputed,
}

/// How many core registers, and how many D registers' worth of vectors, are live.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pressure {
    pub after: InstId,
    pub core: u32,
    pub vector: u32,
}
