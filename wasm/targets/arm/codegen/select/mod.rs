//! `lens-isel`: turns IR into machine instructions on virtual registers.
//!
//! One instruction often does the work of several operations. So the function becomes a graph, and
//! the largest patterns that fit are laid over it.
//!
//! ```text
//! before                         after
//! %m = mul <4 x i32> %b, %c
//! %s = add <4 x i32> %a, %m      %3:qpr = VMLAv4i32 %0, %1, %2
//! ```
//!
//! 1. `lower` builds the graph, with types that fit registers and operations that NEON has.
//! 2. `cover` picks a row of `patterns` for each node that is needed.
//! 3. `emit` writes the arguments, the blocks and then the PHIs.
//! 4. `absorbed` credits each IR instruction that got no instruction of its own to the one that
//!    does its work.

mod absorbed;
mod constant;
mod cover;
mod emit;
pub mod rules;
mod structured;

use crate::arm::ArmSubtarget;
use crate::arm::op;
use cover::Cover;
use emit::Emitter;
use passlens_ir as ir;
use passlens_isa::{PhysReg, op as generic};
use passlens_mir::{At, BlockId, Function, Inst, LiveIn, RegFlags};
use passlens_pass::{Context, Refusal};

use crate::arm::codegen::graph::NodeId;
use crate::arm::codegen::lower::{self, Exit, Lowered};
use crate::arm::codegen::modes::{always, by_mode, completed};

pub fn run(
    module: &ir::Module,
    source: &ir::Function,
    context: &mut Context,
) -> Result<Function, Refusal> {
    let lowered = lower::lower(module, source, context)?;
    let cover = Cover::new(&lowered, context.subtarget)?;

    let mut function = Function::new(&source.name, Some(crate::arm::TARGET));
    function.start_ids_at(source.insts().map(|id| id.as_u32() as usize + 1).max().unwrap_or(0));
    function.alignment = if context.subtarget.is_thumb() { 2 } else { 4 };
    function.frame = lowered.frame.clone();
    let blocks = add_blocks(&mut function, &lowered);
    let mut printer = ir::Printer::new(module, source);
    for (&block, lowered) in blocks.iter().zip(&lowered.blocks) {
        // As in `llc`, a label names its IR block. By that the views pair the two.
        let origin = ir::BlockId::from_u32(lowered.position.0);
        let label = printer.block_text(origin);
        function[block].attributes.unnamed_ir_block = label[1..].parse().ok();
        function[block].name = source.blocks[origin].name.clone().filter(|it| !it.contains('\\'));
    }

    let mut emitter = Emitter::new(function, &lowered, &cover, context, blocks[0]);
    emitter.arguments();
    let mut nodes = vec![Vec::new(); blocks.len()];
    for (id, place) in lowered.graph.places.iter().filter(|&(id, _)| cover.needs(id)) {
        nodes[place.block].push(id);
    }
    for &index in &lowered.order {
        emitter.enter(blocks[index]);
        nodes[index].iter().try_for_each(|&id| emitter.node(id))?;
        emitter.exit(index, &blocks);
    }
    emitter.phis(&blocks);
    if emitter.context.wants_reasons() {
        emitter.credit_absorbed(source);
    }
    Ok(emitter.function)
}

/// The machine block of each lowered one.
fn add_blocks(function: &mut Function, lowered: &Lowered) -> Vec<BlockId> {
    let mut layout: Vec<_> = (0..lowered.blocks.len()).collect();
    layout.sort_by_key(|&index| lowered.blocks[index].position);
    let mut blocks: Vec<_> =
        layout.into_iter().map(|index| (index, function.add_block())).collect();
    blocks.sort();
    blocks.into_iter().map(|(_, block)| block).collect()
}

impl Emitter<'_, '_> {
    fn arguments(&mut self) {
        for &(reg, node) in &self.lowered.arguments {
            if self.cover.needs(node) {
                let value = self.value(node);
                self.push(Inst::new(generic::COPY).def(value).reg(reg));
                self.function.live_ins.push((reg, Some(value)));
                self.function[self.block].live_ins.push(LiveIn::from(reg));
            }
        }
    }

    fn exit(&mut self, index: usize, blocks: &[BlockId]) {
        let block = &self.lowered.blocks[index];
        self.sources = block.exit_source.into_iter().collect();
        match block.exit {
            Exit::Jump(target) => self.jump(blocks[target]),
            Exit::Branch { flags, condition, then, otherwise } => {
                self.set_flags(flags);
                let opcode = by_mode(self.context.subtarget, op::Bcc, op::t2Bcc);
                self.push(completed(Inst::new(opcode).block(blocks[then]), condition.into()));
                self.function.add_successor(self.block, blocks[then], None);
                self.jump(blocks[otherwise]);
            }
            Exit::Return(ref results) => self.leave(results),
            Exit::Unreachable => {}
        }
    }

    fn jump(&mut self, target: BlockId) {
        self.push(always(Inst::new(by_mode(self.context.subtarget, op::B, op::t2B)).block(target)));
        self.function.add_successor(self.block, target, None);
    }

    fn leave(&mut self, results: &[(PhysReg, NodeId)]) {
        let subtarget = self.context.subtarget;
        let in_arm = if subtarget.has("v4t") { op::BX_RET } else { op::MOVPCLR };
        let mut leave = always(Inst::new(by_mode(subtarget, in_arm, op::tBX_RET)));
        for &(reg, node) in results {
            let value = self.value(node);
            self.push(Inst::new(generic::COPY).def(reg).reg(value));
            leave = leave.reg_with(reg, RegFlags::IMPLICIT);
        }
        self.push(leave);
    }

    /// Last, when the values that come around a loop have their registers.
    fn phis(&mut self, blocks: &[BlockId]) {
        for phi in self.lowered.phis.iter().rev().filter(|phi| self.cover.needs(phi.node)) {
            let mut inst =
                Inst::new(generic::PHI).def(self.value(phi.node)).made_from([phi.source]);
            for &(node, from) in &phi.incoming {
                inst = inst.reg(self.value(node)).block(blocks[from]);
            }
            self.function.insert(At::Start(blocks[phi.block]), inst);
        }
    }
}
