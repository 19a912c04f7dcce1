//! Compares and selects. A scalar compare sets the flags; a vector compare gives a mask.

use passlens_ir::{self as ir, FloatPredicate, IntPredicate};

use super::value::Value;
use super::{Lowering, Result};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Ty};
use crate::arm::codegen::modes::condition::*;

#[derive(Clone, Copy)]
pub struct Condition {
    pub flags: NodeId,
    pub code: u32,
}

fn integer_code(predicate: IntPredicate) -> u32 {
    use IntPredicate::*;
    match predicate {
        Eq => EQ,
        Ne => NE,
        Ugt => HI,
        Uge => HS,
        Ult => LO,
        Ule => LS,
        Sgt => GT,
        Sge => GE,
        Slt => LT,
        Sle => LE,
    }
}

/// The conditions of which one has to hold after `vcmp`.
fn float_codes(predicate: FloatPredicate) -> &'static [u32] {
    use FloatPredicate::*;
    match predicate {
        False => &[],
        Oeq => &[EQ],
        Ogt => &[GT],
        Oge => &[GE],
        Olt => &[MI],
        Ole => &[LS],
        One => &[MI, GT],
        Ord => &[VC],
        Uno => &[VS],
        Ueq => &[EQ, VS],
        Ugt => &[HI],
        Uge => &[PL],
        Ult => &[LT],
        Ule => &[LE],
        Une => &[NE],
        True => &[VC, VS],
    }
}

impl Lowering<'_> {
    fn compare(&mut self, a: NodeId, b: NodeId, code: u32) -> Condition {
        Condition { flags: self.graph.node(Op::Compare, Ty::Flags, &[a, b]), code }
    }

    pub(super) fn choose(
        &mut self,
        condition: Condition,
        if_true: NodeId,
        if_false: NodeId,
    ) -> NodeId {
        let ty = self.graph[if_true].ty;
        if ty.is_q() {
            let [low, high] = [0, 1].map(|index| {
                let [a, b] = [if_true, if_false].map(|whole| self.graph.half(whole, index));
                self.choose(condition, a, b)
            });
            return self.graph.concat(low, high);
        }
        let code = self.graph.word(condition.code);
        self.graph.node(Op::Select, ty, &[condition.flags, code, if_true, if_false])
    }

    fn truth(&mut self, condition: Condition) -> NodeId {
        let (one, zero) = (self.graph.word(1), self.graph.word(0));
        self.choose(condition, one, zero)
    }

    /// Finds the compare behind an `i1`, so that no register has to hold its result.
    pub(super) fn condition(&mut self, bit: NodeId) -> Condition {
        let constant = |node| self.graph.constant_of(node);
        match (self.graph[bit].op, &self.graph[bit].args[..]) {
            (Op::Select, &[flags, code, yes, no])
                if (constant(yes), constant(no)) == (Some(1), Some(0)) =>
            {
                Condition { flags, code: self.graph[code].constant as u32 }
            }
            _ => {
                let (bit, zero) = (self.extend_word(bit, 1, false), self.graph.word(0));
                self.compare(bit, zero, NE)
            }
        }
    }

    pub(super) fn compare_scalars(
        &mut self,
        predicate: IntPredicate,
        a: NodeId,
        b: NodeId,
        bits: u32,
    ) -> Condition {
        if bits == 64 {
            let mask = self.integer_mask(predicate, a, b);
            let words = self.graph.cast(mask, Elem::int(32).d());
            let (word, zero) = (self.graph.lane(words, 0), self.graph.word(0));
            return self.compare(word, zero, NE);
        }
        let [a, b] = [a, b].map(|value| self.extend_word(value, bits, predicate.is_signed()));
        self.compare(a, b, integer_code(predicate))
    }

    pub(super) fn compare_integers(
        &mut self,
        predicate: IntPredicate,
        lhs: ir::Value,
        rhs: ir::Value,
    ) -> Result<Value> {
        if let Some(vectors) = self.vectors(&[lhs, rhs])? {
            let mask = |this: &mut Self, parts: &[NodeId]| {
                Ok(this.integer_mask(predicate, parts[0], parts[1]))
            };
            return self.by_register(&vectors, mask).map(Value::Vector);
        }
        let (a, b) = (self.scalar(lhs)?, self.scalar(rhs)?);
        let condition = self.compare_scalars(predicate, a, b, self.elem_of(lhs)?.bits);
        Ok(Value::Scalar(self.truth(condition)))
    }

    pub(super) fn integer_mask(&mut self, predicate: IntPredicate, a: NodeId, b: NodeId) -> NodeId {
        use IntPredicate::*;
        let ty = self.graph[a].ty;
        let is_long = ty.elem().bits == 64;
        let opposite = match predicate {
            Ult | Ule | Slt | Sle => return self.integer_mask(predicate.swapped(), b, a),
            Ne => self.integer_mask(Eq, a, b),
            Uge if is_long => self.integer_mask(Ugt, b, a),
            Sge if is_long => self.integer_mask(Sgt, b, a),
            // NEON compares 32-bit lanes at most, but its saturating subtractions take 64.
            Ugt if is_long => {
                let (excess, zero) =
                    (self.graph.like(Op::Neon("vqsubu"), &[a, b]), self.graph.splat(ty, 0));
                self.integer_mask(Eq, excess, zero)
            }
            Sgt if is_long => {
                let difference = self.graph.like(Op::Neon("vqsubs"), &[b, a]);
                return self.graph.with_splat(Op::SShr, difference, 63);
            }
            Eq if is_long => {
                let words = [a, b].map(|value| self.graph.cast(value, ty.with(Elem::int(32))));
                let equal = self.graph.like(Op::Eq, &words);
                let swapped = self.graph.like(Op::Neon("vrev64"), &[equal]);
                let both = self.graph.like(Op::And, &[equal, swapped]);
                return self.graph.cast(both, ty);
            }
            Eq => return self.graph.like(Op::Eq, &[a, b]),
            Ugt => return self.graph.like(Op::UGt, &[a, b]),
            Uge => return self.graph.like(Op::UGe, &[a, b]),
            Sgt => return self.graph.like(Op::SGt, &[a, b]),
            Sge => return self.graph.like(Op::SGe, &[a, b]),
        };
        self.graph.not(opposite)
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        lhs: ir::Value,
        rhs: ir::Value,
    ) -> Result<Value> {
        let Some(vectors) = self.vectors(&[lhs, rhs])? else {
            let (a, b) = (self.scalar(lhs)?, self.scalar(rhs)?);
            return Ok(Value::Scalar(self.float_truth(predicate, a, b, 1)));
        };
        if vectors[0].elem.bits == 16 {
            self.require("fullfp16", "comparing `half` lanes")?;
        }
        let mask = if vectors[0].elem.bits == 64 {
            self.by_lane(&vectors, Elem::int(32), |this, lanes| {
                Ok(this.float_truth(predicate, lanes[0], lanes[1], u32::MAX))
            })
        } else {
            self.by_register(&vectors, |this, parts| {
                Ok(this.float_mask(predicate as u8, parts[0], parts[1]))
            })
        };
        mask.map(Value::Vector)
    }

    fn float_truth(&mut self, predicate: FloatPredicate, a: NodeId, b: NodeId, yes: u32) -> NodeId {
        let (yes, no) = (self.graph.word(yes), self.graph.word(0));
        float_codes(predicate).iter().fold(no, |otherwise, &code| {
            let condition = self.compare(a, b, code);
            self.choose(condition, yes, otherwise)
        })
    }

    /// `accepted` has a bit each for equal, greater, less and unordered.
    fn float_mask(&mut self, accepted: u8, a: NodeId, b: NodeId) -> NodeId {
        let ty = self.graph[a].ty.as_int();
        match accepted {
            0 => self.graph.splat(ty, 0),
            1 => self.graph.node(Op::FEq, ty, &[a, b]),
            2 => self.graph.node(Op::FGt, ty, &[a, b]),
            3 => self.graph.node(Op::FGe, ty, &[a, b]),
            4 | 5 => self.float_mask(accepted - 2, b, a),
            6 | 7 => {
                let either = [self.float_mask(accepted - 4, a, b), self.float_mask(4, a, b)];
                self.graph.like(Op::Or, &either)
            }
            _ => {
                let opposite = self.float_mask(15 - accepted, a, b);
                self.graph.not(opposite)
            }
        }
    }

    pub(super) fn select(
        &mut self,
        condition: ir::Value,
        if_true: ir::Value,
        if_false: ir::Value,
    ) -> Result<Value> {
        if let Some(extreme) = self.minimum_or_maximum(condition, if_true, if_false) {
            return extreme;
        }
        if let Value::Vector(mask) = self.value(condition)? {
            let mut vectors = self.vectors(&[if_true, if_false])?.unwrap_or_default();
            let mask = self.resize(mask, vectors[0].elem.bits, true);
            vectors.insert(0, mask);
            let blend = |this: &mut Self, parts: &[NodeId]| {
                Ok(this.graph.node(Op::Neon("vbsl"), this.graph[parts[1]].ty, parts))
            };
            return self.by_register(&vectors, blend).map(Value::Vector);
        }
        let bit = self.scalar(condition)?;
        let condition = self.condition(bit);
        let mut pairs = self.registers(if_true)?.into_iter().zip(self.registers(if_false)?);
        self.assemble(self.type_of(if_true), &mut |this, ty| match pairs.next() {
            Some((a, b)) => this.choose(condition, a, b),
            None => this.graph.undef(ty),
        })
    }

    /// `a < b ? a : b` and its like, where one instruction does that.
    fn minimum_or_maximum(
        &mut self,
        condition: ir::Value,
        a: ir::Value,
        b: ir::Value,
    ) -> Option<Result<Value>> {
        let compare = &self.function[condition.as_inst()?];
        let is_swapped = match compare.op.operands()[..] {
            [lhs, rhs] if [lhs, rhs] == [a, b] || [lhs, rhs] == [b, a] => lhs != a,
            _ => return None,
        };
        match compare.op {
            ir::Op::ICmp { predicate, .. }
                if !matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) =>
            {
                let predicate = if is_swapped { predicate.swapped() } else { predicate };
                Some(self.extreme(predicate, a, b))
            }
            ir::Op::FCmp { predicate, .. }
                if compare.flags.contains(ir::Flags::NNAN | ir::Flags::NSZ) =>
            {
                let is_less = match predicate as u8 & 6 {
                    2 => is_swapped,
                    4 => !is_swapped,
                    _ => return None,
                };
                let op = Op::Neon(if is_less { "vminnm" } else { "vmaxnm" });
                self.subtarget.has("fp-armv8").then(|| self.float_operation(op, &[a, b]))
            }
            _ => None,
        }
    }

    /// `a` where it relates to `b` as the predicate says, and otherwise `b`.
    pub(super) fn extreme(
        &mut self,
        predicate: IntPredicate,
        a: ir::Value,
        b: ir::Value,
    ) -> Result<Value> {
        let bits = self.elem_of(a)?.bits;
        let pick = |this: &mut Self, nodes: &[NodeId]| {
            Ok(this.extreme_of(predicate, nodes[0], nodes[1], bits))
        };
        self.on_integers(&[a, b], pick)
    }

    pub(super) fn extreme_of(
        &mut self,
        predicate: IntPredicate,
        a: NodeId,
        b: NodeId,
        bits: u32,
    ) -> NodeId {
        if self.graph[a].ty == Ty::Word {
            let condition = self.compare_scalars(predicate, a, b, bits);
            return self.choose(condition, a, b);
        }
        if self.graph[a].ty.elem().bits == 64 {
            let mask = self.integer_mask(predicate, a, b);
            return self.graph.like(Op::Neon("vbsl"), &[mask, a, b]);
        }
        let name = match (predicate.accepts(std::cmp::Ordering::Less), predicate.is_signed()) {
            (true, true) => "vmins",
            (true, false) => "vminu",
            (false, true) => "vmaxs",
            (false, false) => "vmaxu",
        };
        self.graph.like(Op::Neon(name), &[a, b])
    }
}
