use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the body of a machine function names but does not hold. Running it takes both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    pub stack: Vec<StackSlot>,
    /// IR constants with their types, in the order of their ids.
    pub constants: Vec<String>,
    /// The numbers of each table's blocks.
    pub jump_tables: Vec<Vec<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct StackSlot {
    pub id: u32,
    pub size: u64,
    /// Of a `%fixed-stack` object, from the stack pointer on entry.
    pub offset: Option<i64>,
    /// How far below the top of the block of locals it starts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u64>,
}
