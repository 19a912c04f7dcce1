//! Finds a hardware loop by following its counter in SSA form.

use crate::arm::op;
use passlens_analysis::{Flow, LoopId};
use passlens_isa::op::{COPY, PHI};
use passlens_mir::{BlockId, Function, InstId, Reg};

use crate::arm::instructions::pseudo;

/// The counter goes from the start through the PHI to the decrement, perhaps by way of copies.
#[derive(Clone, Copy)]
pub struct Counter {
    pub start: InstId,
    pub phi: LoopPhi,
    pub decrement: InstId,
    pub end: InstId,
}

/// A PHI with one value from before the loop and one from its latch.
#[derive(Clone, Copy)]
pub struct LoopPhi {
    pub inst: InstId,
    /// The positions of the two values.
    pub first: usize,
    pub next: usize,
}

impl Counter {
    pub fn find(function: &Function, flow: &Flow, id: LoopId) -> Option<Self> {
        let (header, latch) = (flow.header(id), flow.latch(id)?);
        let closes = |&inst: &InstId| {
            pseudo::is_end(&function[inst]) && pseudo::target(&function[inst]) == Some(header)
        };
        let end = function.insts(latch).find(closes)?;
        let decrement = match function[end].opcode {
            op::t2LoopEndDec => end,
            _ => source(function, function[end].reg_at(0))
                .filter(|&inst| function[inst].opcode == op::t2LoopDec)?,
        };
        let phi = LoopPhi::behind(function, function[decrement].reg_at(1), latch)?;
        let start = source(function, function[phi.inst].reg_at(phi.first))?;
        let starts = [op::t2DoLoopStart, op::t2WhileLoopSetup, op::t2WhileLoopStartLR];
        starts.contains(&function[start].opcode).then_some(Self { start, phi, decrement, end })
    }
}

impl LoopPhi {
    pub fn behind(function: &Function, reg: Reg, latch: BlockId) -> Option<Self> {
        let inst = source(function, reg).filter(|&inst| function[inst].opcode == PHI)?;
        match &function[inst].operands[..] {
            [_, _, from, _, _] if from.block() == Some(latch) => {
                Some(Self { inst, first: 3, next: 1 })
            }
            [_, _, _, _, from] if from.block() == Some(latch) => {
                Some(Self { inst, first: 1, next: 3 })
            }
            _ => None,
        }
    }
}

/// The instruction that makes the value of `reg`, looking through copies.
fn source(function: &Function, reg: Reg) -> Option<InstId> {
    let copied =
        |&inst: &InstId| function[inst].reg_at(1).virt().filter(|_| function[inst].opcode == COPY);
    let chain =
        std::iter::successors(function.def_of(reg.virt()?), |it| function.def_of(copied(it)?));
    // The bound ends a cycle of copies, which only malformed input has.
    chain.take(function.inst_id_limit()).find(|inst| copied(inst).is_none())
}
