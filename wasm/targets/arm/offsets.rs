//! The sizes of instructions, and upper bounds for the offsets of blocks.

use crate::arm::ArmSubtarget;
use passlens_isa::{Subtarget, op};
use passlens_mir::{BlockId, Function, Inst, InstId, Symbol};

use crate::arm;

/// In bytes. For inline assembly it is LLVM's estimate.
pub fn inst_size(inst: &Inst, subtarget: &Subtarget) -> u64 {
    let operand = |index| inst.imm_at(index).map_or(0, |size| u64::from(size as u32));
    match inst.opcode {
        op::INLINEASM | op::INLINEASM_BR => assembly_size(inst, subtarget),
        arm::op::SPACE => operand(1),
        arm::op::CONSTPOOL_ENTRY
        | arm::op::JUMPTABLE_ADDRS
        | arm::op::JUMPTABLE_INSTS
        | arm::op::JUMPTABLE_TBB
        | arm::op::JUMPTABLE_TBH => operand(2),
        opcode => opcode.size().into(),
    }
}

fn assembly_size(inst: &Inst, subtarget: &Subtarget) -> u64 {
    let symbol = inst.operands.first().and_then(|it| it.address()).map(|it| &it.symbol);
    let Some(Symbol::External(text)) = symbol else { return 0 };
    // A statement may be a 32-bit instruction with an implied IT before it.
    let statement = 6;
    let line_size = |line: &str| {
        let line = line.trim_start();
        let code = line.split('@').next().unwrap_or("");
        let space = code.strip_prefix(".space").and_then(|size| size.trim().parse::<u32>().ok());
        let first = if code.is_empty() || code.starts_with(';') { 0 } else { statement };
        space.map_or(first, u64::from) + statement * line.matches(';').count() as u64
    };
    let size: u64 = text.lines().map(line_size).sum();
    if subtarget.is_thumb() { size } else { size.next_multiple_of(4) }
}

/// Offsets from the function's start, with the worst padding before each aligned block.
///
/// Those of blocks are fixed when it is made; those within a block follow later edits.
pub struct Offsets<'a> {
    subtarget: &'a Subtarget,
    /// By block position.
    starts: Vec<u64>,
}

impl<'a> Offsets<'a> {
    pub fn new(function: &Function, subtarget: &'a Subtarget) -> Self {
        let mut starts = vec![];
        // The end of the previous block, how many of its low bits are exact, and its own padding.
        let (mut end, mut exact_bits, mut trailing_alignment) = (0u64, 0, 1);
        for &block in function.blocks() {
            if !starts.is_empty() {
                let alignment = function[block].attributes.alignment.unwrap_or(1);
                let alignment = alignment.max(trailing_alignment);
                end = end.saturating_add(alignment.saturating_sub(1 << exact_bits));
                exact_bits = exact_bits.max(alignment.ilog2());
            }
            starts.push(end);
            let insts = || function.insts(block).map(|inst| &function[inst]);
            let size: u64 = insts().map(|inst| inst_size(inst, subtarget)).sum();
            if insts().any(|inst| may_shrink(inst, subtarget)) {
                exact_bits = if subtarget.is_thumb() { 1 } else { 2 };
            }
            exact_bits = exact_bits.min(size.trailing_zeros());
            end = end.saturating_add(size);
            let has_table = insts().last().is_some_and(|inst| inst.opcode == arm::op::tBR_JTr);
            trailing_alignment = if has_table { 4 } else { 1 };
        }
        Self { subtarget, starts }
    }

    pub fn of_block(&self, function: &Function, block: BlockId) -> u64 {
        self.starts[function.block_position(block)]
    }

    pub fn of_inst(&self, function: &Function, inst: InstId) -> u64 {
        let sizes = function.insts_before(inst).map(|it| inst_size(&function[it], self.subtarget));
        self.of_block(function, function.block_of(inst)).saturating_add(sizes.sum())
    }

    /// How far `branch` has to reach, in either direction, counted from what it reads as the PC.
    pub fn distance(&self, function: &Function, branch: InstId, target: BlockId) -> u64 {
        let pc_lead = if self.subtarget.is_thumb() { 4 } else { 8 };
        let pc = self.of_inst(function, branch).saturating_add(pc_lead);
        pc.abs_diff(self.of_block(function, target))
    }
}

/// Whether the instruction may end up smaller than it is taken to be.
fn may_shrink(inst: &Inst, subtarget: &Subtarget) -> bool {
    use arm::op::{t2B, t2BR_JT, t2Bcc, t2LDRpci, t2LEApcrel, tBR_JTr, tBcc};
    let has_short_form = [t2B, t2BR_JT, t2Bcc, t2LDRpci, t2LEApcrel, tBR_JTr, tBcc];
    inst.is_inline_asm() || (has_short_form.contains(&inst.opcode) && subtarget.is_thumb())
}

#[test]
fn offsets_allow_for_assembly_and_the_worst_padding() {
    crate::install();
    let (function, _) = passlens_mir::read_body(
        "bb.0:\n  INLINEASM &\"nop; nop\\0A @ a remark\\0A.space 100\", 1\n\
         bb.1 (align 8):\n  $r0 = tMOVr $r1, 14, $noreg\n  tB %bb.0, 14, $noreg\n",
        Some(arm::TARGET),
    );
    let subtarget = Subtarget::new("thumbv8.1m.main", "", "+mve").unwrap();
    let offsets = Offsets::new(&function, &subtarget);
    assert_eq!(offsets.of_block(&function, function.blocks()[1]), 112 + 6);
    assert_eq!(
        offsets.distance(&function, function.all_insts().nth(2).unwrap(), function.blocks()[0]),
        118 + 2 + 4
    );
}
