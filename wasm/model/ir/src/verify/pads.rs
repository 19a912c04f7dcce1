//! Exceptions: what may lead to a pad, and what a pad may be within.

use super::{Checked, Fault, require};
use crate::{BlockId, Clause, Function, InstId, Module, Op, Property, Type, Value};

struct Pads<'a> {
    module: &'a Module,
    function: &'a Function,
    /// For each block, its first instruction that is no `phi`.
    heads: Vec<Option<InstId>>,
}

pub fn faults(module: &Module, function: &Function) -> Vec<Fault> {
    let is_head = |&id: &InstId| !matches!(function[id].op, Op::Phi(_) | Op::Debug { .. });
    let heads = function.blocks.keys().map(|block| function.insts_of(block).find(is_head));
    let pads = Pads { module, function, heads: heads.collect() };
    let properties = &module.globals[function.global].properties;
    let has_personality =
        properties.iter().any(|it| matches!(it, Property::Constant("personality", _)));
    let mut exception = None;
    let mut check = |id: InstId| {
        let inst = &function[id];
        let handles = inst.op.is_pad() || matches!(inst.op, Op::Resume(_));
        require(has_personality || !handles, "the function needs a `personality`")?;
        let ty = match inst.op {
            Op::LandingPad { .. } => Some(inst.ty),
            Op::Resume(value) => Some(module.type_of(function, value)),
            _ => None,
        };
        let agrees = ty.is_none_or(|ty| *exception.get_or_insert(ty) == ty);
        require(agrees, "all exceptions of a function must have one type")?;
        let is_entry = function.block_of(id) == Some(BlockId::ENTRY);
        require(!is_entry || !inst.op.is_pad(), "a pad cannot be in the entry block")?;
        pads.operands(&inst.op).and_then(|()| pads.edges(id))
    };
    function.insts().filter_map(|id| Some((id, check(id).err()?))).collect()
}

impl Pads<'_> {
    fn pad_of(&self, block: BlockId) -> Option<&Op> {
        Some(&self.function[self.heads[block.node().index()]?].op).filter(|op| op.is_pad())
    }

    fn operands(&self, op: &Op) -> Checked {
        let made_by = |value: &Value| self.function.op_of(*value);
        match op {
            Op::LandingPad { cleanup, clauses } => {
                require(*cleanup || !clauses.is_empty(), "a `landingpad` needs a clause")?;
                let ty = |id| &self.module.types[self.module.constants.type_of(id)];
                let fits = clauses.iter().all(|clause| match *clause {
                    Clause::Catch(id) => matches!(ty(id), Type::Ptr { .. }),
                    Clause::Filter(id) => matches!(ty(id), Type::Array { .. }),
                });
                require(fits, "`catch` takes a pointer, and `filter` an array")
            }
            Op::CatchPad { parent, .. } => require(
                matches!(made_by(parent), Some(Op::CatchSwitch { .. })),
                "a `catchpad` must be within a `catchswitch`",
            ),
            Op::CleanupPad { parent, .. } | Op::CatchSwitch { parent, .. } => require(
                matches!(made_by(parent), Some(Op::CatchPad { .. } | Op::CleanupPad { .. }))
                    || parent.as_const().is_some(),
                "the parent must be `none`, a `catchpad` or a `cleanuppad`",
            ),
            Op::CatchRet { pad, .. } => require(
                matches!(made_by(pad), Some(Op::CatchPad { .. })),
                "`catchret` needs a `catchpad`",
            ),
            Op::CleanupRet { pad, .. } => require(
                matches!(made_by(pad), Some(Op::CleanupPad { .. })),
                "`cleanupret` needs a `cleanuppad`",
            ),
            _ => Ok(()),
        }
    }

    fn edges(&self, id: InstId) -> Checked {
        const UNWINDS: &str = "it cannot unwind to this block";
        let op = &self.function[id].op;
        let is_funclet = |unwind: &Option<BlockId>| {
            let starts = |to| {
                matches!(self.pad_of(to), Some(Op::CleanupPad { .. } | Op::CatchSwitch { .. }))
            };
            require(unwind.is_none_or(starts), UNWINDS)
        };
        let ordinary = match op {
            Op::Invoke { normal, unwind, .. } => {
                let pad = self.pad_of(*unwind);
                require(pad.is_some_and(|pad| !matches!(pad, Op::CatchPad { .. })), UNWINDS)?;
                vec![*normal]
            }
            Op::CleanupRet { unwind, .. } => return is_funclet(unwind),
            Op::CatchSwitch { handlers, unwind, .. } => {
                let is_own = |&to: &BlockId| matches!(self.pad_of(to), Some(Op::CatchPad { parent, .. }) if *parent == id.into());
                let fits = !handlers.is_empty() && handlers.iter().all(is_own);
                require(fits, "the handlers must be `catchpad`s within it")?;
                return is_funclet(unwind);
            }
            _ => op.successors().unwrap_or_default(),
        };
        let is_plain = ordinary.iter().all(|&to| self.pad_of(to).is_none());
        require(is_plain, "only an exception may lead to a pad")
    }
}
