//! Where an expression is defined, and how it moves in a loop.

use passlens_ir::{BlockId, InstId, Value};

use super::{Evolution, Expr, Kind};
use crate::LoopId;

impl Evolution<'_> {
    /// From now on, takes the instruction to be at the end of `block`. A pass can so decide on all
    /// loops, hoisting as it goes, before it changes the function.
    pub fn suppose_moved(&mut self, id: InstId, block: BlockId) {
        self.moved.insert(id, block);
    }

    /// The block of an instruction, or where it is supposed to have moved.
    pub fn block_of(&self, value: Value) -> Option<BlockId> {
        let id = value.as_inst()?;
        self.moved.get(&id).copied().or_else(|| self.function.block_of(id))
    }

    pub fn is_defined_in(&self, value: Value, id: LoopId) -> bool {
        self.block_of(value).is_some_and(|block| self.loops.contains(id, block))
    }

    /// Whether it is the same in every round of the loop.
    pub fn is_invariant(&self, expr: Expr, id: LoopId) -> bool {
        !self.any_part(expr, &mut |part| match self.kind(part) {
            Kind::Opaque(value) => self.is_defined_in(value, id),
            Kind::Recurrence(other) => {
                self.loops.dominates(self.loops.header(id), self.loops.header(other))
            }
            _ => false,
        })
    }

    /// Whether all that it names is known on entry to `block`.
    pub(super) fn is_known_at(&self, expr: Expr, block: BlockId) -> bool {
        !self.any_part(expr, &mut |part| match self.kind(part) {
            Kind::Opaque(value) => self
                .block_of(value)
                .is_some_and(|own| own == block || !self.loops.dominates(own, block)),
            Kind::Recurrence(id) => !self.loops.dominates(self.loops.header(id), block),
            _ => false,
        })
    }

    /// Whether it could be computed before the loop starts.
    pub(super) fn is_known_before(&self, expr: Expr, id: LoopId) -> bool {
        self.is_invariant(expr, id) && self.is_known_at(expr, self.loops.header(id))
    }

    /// What each round of the loop adds: bytes, for an address. Zero for what is invariant, and
    /// `None` if the rounds differ in it.
    pub fn stride(&mut self, expr: Expr, id: LoopId) -> Option<Expr> {
        if self.is_invariant(expr, id) {
            return Some(self.constant_like(expr, 0));
        }
        Some(self.as_affine(expr, id)?.1)
    }

    /// The pointer that an address is an offset from.
    pub fn base_object(&self, expr: Expr) -> Option<Value> {
        let Kind::Opaque(value) = self.kind(self.base_of(expr)?) else { return None };
        Some(value)
    }

    pub(super) fn base_of(&self, expr: Expr) -> Option<Expr> {
        match self.kind(expr) {
            Kind::Sum | Kind::Recurrence(_) => {
                self.operands(expr).iter().find_map(|&operand| self.base_of(operand))
            }
            _ => self.is_pointer(expr).then_some(expr),
        }
    }
}
