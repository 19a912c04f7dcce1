//! A basic block, without its instructions: the function keeps their order.

use cranelift_entity::entity_impl;
use passlens_isa::PhysReg;

use super::Probability;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: BlockId,
    /// `None` takes an equal share of what the others leave.
    pub probability: Option<Probability>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveIn {
    pub reg: PhysReg,
    /// All ones for the whole register.
    pub lanes: u64,
}

impl From<PhysReg> for LiveIn {
    fn from(reg: PhysReg) -> Self {
        Self { reg, lanes: u64::MAX }
    }
}

/// What a label has in parentheses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlockAttributes {
    /// The number of the block's IR block, if that has no name.
    pub unnamed_ir_block: Option<u32>,
    pub machine_address_taken: bool,
    /// Those that LLVM 22 does not have, as they were written.
    pub unknown: Vec<String>,
    /// The IR block whose address is taken, as printed: `%ir-block.loop`.
    pub ir_address_taken: Option<String>,
    pub landing_pad: bool,
    pub inline_asm_target: bool,
    pub funclet_entry: bool,
    pub scope_entry: bool,
    /// In bytes.
    pub alignment: Option<u64>,
    pub section: Option<String>,
    pub id: Option<String>,
    pub call_frame_size: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The `3` of `bb.3`.
    pub number: u32,
    /// The name of its IR block.
    pub name: Option<String>,
    pub attributes: BlockAttributes,
    pub live_ins: Vec<LiveIn>,
    /// The line of the input that it starts on.
    pub line: Option<u32>,
    pub(crate) successors: Vec<Successor>,
    pub(crate) predecessors: Vec<BlockId>,
}

impl Block {
    /// The short label, by which reasons name it: `bb.3`.
    pub fn label(&self) -> String {
        format!("bb.{}", self.number)
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator {
        self.successors.iter().map(|successor| successor.block)
    }

    pub fn edges(&self) -> &[Successor] {
        &self.successors
    }

    /// One for each successor.
    pub fn probabilities(&self) -> Vec<Probability> {
        Probability::completed(self.successors.iter().map(|edge| edge.probability))
    }

    /// In the order in which the edges were made.
    pub fn predecessors(&self) -> &[BlockId] {
        &self.predecessors
    }

    pub fn has_successor(&self, block: BlockId) -> bool {
        self.successors().any(|successor| successor == block)
    }

    /// Whether exactly this register is listed.
    pub fn has_live_in(&self, reg: PhysReg) -> bool {
        self.live_ins.iter().any(|live_in| live_in.reg == reg)
    }

    pub fn is_address_taken(&self) -> bool {
        self.attributes.machine_address_taken || self.attributes.ir_address_taken.is_some()
    }

    /// Sorts the live-ins by register, and merges those that repeat.
    pub fn sort_live_ins(&mut self) {
        self.live_ins.sort();
        self.live_ins.dedup_by(|next, kept| {
            let same = next.reg == kept.reg;
            kept.lanes |= if same { next.lanes } else { 0 };
            same
        });
    }
}
