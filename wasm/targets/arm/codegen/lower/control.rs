//! Blocks, branches and PHIs.

use passlens_ir::{self as ir, InstId, IntPredicate, Op as IrOp};

use super::compare::Condition;
use super::value::Value;
use super::{Block, Exit, Lowering, Phi, Result, unsupported};
use crate::arm::codegen::graph::{NodeId, Op, Ty};

impl Lowering<'_> {
    /// A block that is laid out after those that `origin` has so far.
    pub(super) fn add_block(&mut self, origin: ir::BlockId) -> usize {
        let index = self.lowered.blocks.len();
        self.lowered.blocks.push(Block { position: (origin.as_u32(), index), ..Block::default() });
        index
    }

    pub(super) fn enter(&mut self, block: usize) {
        self.graph.enter_block(block);
        self.lowered.order.push(block);
    }

    pub(super) fn input(&mut self, ty: Ty) -> NodeId {
        self.graph.leaf(Op::Input, ty, self.graph.nodes.len() as u128)
    }

    /// Made by whichever comes first: its block, or an edge to that.
    pub(super) fn phi(&mut self, id: InstId) -> Result<Value> {
        if let Some(known) = self.values.get(&id.into()) {
            return Ok(known.clone());
        }
        let block = self.function.block_of(id).map_or(0, |block| self.blocks[&block]);
        self.first_phis.insert(id, self.lowered.phis.len());
        let value = self.assemble(self.function[id].ty, &mut |this, ty| {
            let node = this.input(ty);
            this.lowered.phis.push(Phi { block, node, incoming: vec![], source: id });
            node
        })?;
        self.values.insert(id.into(), value.clone());
        Ok(value)
    }

    /// Gives the PHIs of `to` their values for an edge from the current block.
    fn edge(&mut self, from: ir::BlockId, to: ir::BlockId) -> Result<usize> {
        for id in self.function.insts_of(to) {
            let IrOp::Phi(incoming) = &self.function[id].op else { break };
            self.phi(id)?;
            let Some(&(value, _)) = incoming.iter().find(|(_, block)| *block == from) else {
                return unsupported("a PHI that lacks a predecessor");
            };
            for (node, index) in self.registers(value)?.into_iter().zip(self.first_phis[&id]..) {
                self.lowered.phis[index].incoming.push((node, self.graph.here.block));
            }
        }
        Ok(self.blocks[&to])
    }

    fn end_block(&mut self, exit: Exit) {
        let block = &mut self.lowered.blocks[self.graph.here.block];
        (block.exit, block.exit_source) = (exit, self.graph.here.source);
    }

    fn branch(&mut self, Condition { flags, code }: Condition, then: usize, otherwise: usize) {
        self.end_block(Exit::Branch { flags, condition: code, then, otherwise });
    }

    pub(super) fn terminator(&mut self, id: InstId) -> Result<()> {
        let from = self.function.block_of(id).unwrap_or(ir::BlockId::ENTRY);
        let exit = match self.function[id].op {
            IrOp::Ret(value) => Exit::Return(self.give_result(value)?),
            IrOp::Unreachable => Exit::Unreachable,
            IrOp::CondBr { condition, if_true, if_false } if if_true != if_false => {
                let bit = self.scalar(condition)?;
                let (then, otherwise) = (self.edge(from, if_true)?, self.edge(from, if_false)?);
                let condition = self.condition(bit);
                self.branch(condition, then, otherwise);
                return Ok(());
            }
            IrOp::Br(target) | IrOp::CondBr { if_true: target, .. } => {
                Exit::Jump(self.edge(from, target)?)
            }
            IrOp::Switch { value, default, ref cases } => {
                for &(case, target) in cases {
                    let (a, b) = (self.scalar(value)?, self.scalar(case.into())?);
                    let condition =
                        self.compare_scalars(IntPredicate::Eq, a, b, self.elem_of(value)?.bits);
                    let (then, next) = (self.edge(from, target)?, self.add_block(from));
                    self.branch(condition, then, next);
                    self.enter(next);
                    self.graph.here.source = Some(id);
                }
                Exit::Jump(self.edge(from, default)?)
            }
            _ => return unsupported("this way to leave a block"),
        };
        self.end_block(exit);
        Ok(())
    }
}
