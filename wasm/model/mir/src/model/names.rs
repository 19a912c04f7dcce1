//! The names of a foreign target's opcodes and registers.

use passlens_isa::{Opcode, PhysReg, RegClass, RegMask, SubRegIndex};
use rustc_hash::FxHashMap;

use super::FrameIndex;

/// Spells any id: from LLVM's tables, or from the function's own lists if the id is foreign.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub(crate) opcodes: Vec<String>,
    pub(crate) regs: Vec<String>,
    pub(crate) classes: Vec<String>,
    pub(crate) sub_reg_indexes: Vec<String>,
    pub(crate) masks: Vec<String>,
    /// The ids of stack objects, where those of the input are kept.
    pub(crate) frame_ids: FxHashMap<FrameIndex, u32>,
}

macro_rules! spell {
    ($($method:ident $id:ident $list:ident,)*) => {
        $(pub fn $method(&self, id: $id) -> &str {
            id.foreign_index().and_then(|index| self.$list.get(index)).map_or(id.name(), |name| name)
        })*
    };
}

impl Names {
    spell! {
        opcode Opcode opcodes,
        reg PhysReg regs,
        class RegClass classes,
        sub_reg_index SubRegIndex sub_reg_indexes,
        mask RegMask masks,
    }
}
