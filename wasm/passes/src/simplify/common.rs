//! Common subexpressions.

use passlens_base::graph::Dominators;
use passlens_base::trace::Reason;
use passlens_ir::{Flags, Function, InstId, Module, Op, Tail, TypeId};
use rustc_hash::FxHashMap;

use super::Rewrite;
use super::rules;
use crate::dce::effects::is_pure;
use crate::names::Names;

/// The latest instruction of each kind. The walk is down the dominator tree, so one that does not
/// dominate the current instruction dominates no later one either.
pub struct Known<'a> {
    dominators: &'a Dominators,
    /// With the number of writes that had been seen by then.
    latest: FxHashMap<(Op, TypeId, Flags), (InstId, usize)>,
    writes: Vec<InstId>,
}

impl<'a> Known<'a> {
    pub fn new(dominators: &'a Dominators) -> Self {
        Self { dominators, latest: FxHashMap::default(), writes: vec![] }
    }

    pub fn note_effect(&mut self, function: &Function, id: InstId) {
        if !matches!(function[id].op, Op::Debug { .. }) {
            self.writes.push(id);
        }
    }

    /// An earlier instruction that gives the same; or why one that looks the same does not.
    pub fn find(
        &mut self,
        module: &mut Module,
        function: &Function,
        names: &Names,
        id: InstId,
    ) -> Result<Option<Rewrite>, Box<Reason>> {
        let inst = &function[id];
        if !is_repeatable(module, function, id) {
            if !matches!(inst.op, Op::Phi(_) | Op::Alloca { .. }) {
                self.note_effect(function, id);
            }
            return Ok(None);
        }
        // Metadata such as `!range` may make one result poison where the other is not.
        if inst.metadata.iter().any(|attachment| !matches!(&*attachment.kind, "dbg" | "tbaa")) {
            return Ok(None);
        }
        let key = |op: Op| (op, inst.ty, inst.flags);
        let mut spellings = [Some(inst.op.clone()), commuted(&inst.op)].into_iter().flatten();
        let earlier = spellings.find_map(|op| self.latest.get(&key(op)).copied());
        let earlier = earlier.filter(|&(first, _)| function[first].ty.is_spelled_as(inst.ty));
        let found = earlier.map(|(first, writes)| {
            self.check(function, names, [first, id], writes).map(|()| first)
        });
        if let Some(Ok(first)) = found {
            return Ok(Rewrite::value(&rules::COMMON, first, "that has computed the same already"));
        }
        self.latest.insert(key(inst.op.clone()), (id, self.writes.len()));
        found.transpose().map(|_| None)
    }

    fn check(
        &self,
        function: &Function,
        names: &Names,
        pair: [InstId; 2],
        writes: usize,
    ) -> Result<(), Box<Reason>> {
        let [Some(earlier), Some(later)] = pair.map(|id| function.block_of(id)) else {
            return Ok(());
        };
        let [first, second] = pair.map(|id| names.inst(function, id));
        let is_load = matches!(function[pair[0]].op, Op::Load { .. });
        let reason = if !self.dominators.dominates(earlier.node(), later.node()) {
            let message = format!(
                "Kept {second}: {first} is the same, but is not computed on every path to it."
            );
            Reason::declined(&rules::NOT_DOMINATED, message)
        } else if is_load && (earlier != later || writes < self.writes.len()) {
            let message = format!("Kept the load {second}: memory may have changed since {first}.");
            Reason::declined(&rules::MEMORY_MAY_CHANGE, message)
        } else {
            return Ok(());
        };
        let culprit = self.writes.get(writes).copied().filter(|_| earlier == later);
        Err(reason.about([pair[1], pair[0]]).about(culprit).into())
    }
}

/// Whether the result depends on nothing but the operands and, for a plain load, on memory.
fn is_repeatable(module: &mut Module, function: &Function, id: InstId) -> bool {
    use Op::*;
    match &function[id].op {
        Binary { .. }
        | FNeg(_)
        | Freeze(_)
        | Cast { .. }
        | ICmp { .. }
        | FCmp { .. }
        | Select { .. }
        | Gep { .. } => true,
        ExtractElement { .. }
        | InsertElement { .. }
        | Shuffle { .. }
        | ExtractValue { .. }
        | InsertValue { .. } => true,
        Load { atomic: None, .. } => !function[id].flags.contains(Flags::VOLATILE),
        Call(call) => {
            let must_stay = call.tail == Some(Tail::Must) || function[id].ty == TypeId::TOKEN;
            !must_stay && module.callee(call).is_some() && is_pure(module, call)
        }
        _ => false,
    }
}

fn commuted(op: &Op) -> Option<Op> {
    match *op {
        Op::Binary { op, lhs, rhs } if op.is_commutative() => {
            Some(Op::Binary { op, lhs: rhs, rhs: lhs })
        }
        Op::ICmp { predicate, lhs, rhs } => {
            Some(Op::ICmp { predicate: predicate.swapped(), lhs: rhs, rhs: lhs })
        }
        _ => None,
    }
}
