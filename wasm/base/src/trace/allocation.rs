use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::InstId;

/// What a register allocator saw and decided.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Allocation {
    pub ranges: Vec<LiveRange>,
    /// One for each instruction, in order.
    pub pressure: Vec<Pressure>,
    /// How many core registers, and how many vector registers, the allocator may use.
    pub core_registers: u32,
    pub vector_registers: u32,
    #[serde(default)]
    pub subsets: Vec<Subset>,
    /// What the vector registers are called, if they are not ARM's D registers.
    #[serde(default)]
    pub vector_name: Option<String>,
    /// Whether the instructions are those of the snapshot after, and not of the one before.
    #[serde(default)]
    pub is_of_result: bool,
    #[serde(default)]
    pub incidents: Vec<Incident>,
}

/// A spill, a split or a move, with the values that stood in the way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Incident {
    /// `%12 spilled`.
    pub title: String,
    pub message: String,
    /// Where the registers were scarcest, or the move.
    pub at: InstId,
    /// The one that it is about comes first.
    pub values: Vec<String>,
}

/// Other registers, or some of a bank's to which a class confines its values. They can run out
/// while the bank has room: the 32 S registers are only 16 of the D registers.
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
    /// The value that it is a piece of, where the allocator split one.
    #[serde(default)]
    pub origin: Option<String>,
}

/// A physical register that holds a value, or some of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RegisterPart")]
pub struct Part {
    /// `$q9`.
    pub name: String,
    /// Where it starts in its bank, which puts the parts in order.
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
    /// In a register, but the code does not show which.
    Unknown,
}

/// How many core registers, and how many vector registers' worth of vectors, are live.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Pressure {
    pub after: InstId,
    pub core: u32,
    pub vector: u32,
}
