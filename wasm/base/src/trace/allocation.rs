use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::InstId;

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
    #[serde(default)]
    pub subsets: Vec<Subset>,
}

/// Some of a bank's registers, to which a class confines its values. They can run out while the
/// bank has room: the 32 S registers are only 16 of the D registers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Subset {
    /// `S`, or `d0–d7`.
    pub name: String,
    pub registers: u32,
    /// How many those values need after each instruction, in the order of `pressure`.
    pub live: Vec<u32>,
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
    /// Its register, cut wherever another value's starts or ends. Empty if it has none.
    #[serde(default)]
    pub parts: Vec<Part>,
}

/// A physical register that holds a value, or some of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RegisterPart")]
pub struct Part {
    /// `$q9`.
    pub name: String,
    /// Where it starts among the 32-bit lanes of its bank, which puts the parts in order.
    pub lane: u32,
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
