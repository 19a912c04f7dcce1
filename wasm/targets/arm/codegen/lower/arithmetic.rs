//! Integer and floating-point arithmetic.

use crate::arm::ArmSubtarget;
use passlens_ir::{self as ir, BinaryOp};

use super::value::Value;
use super::{Lowering, Result, unsupported};
use crate::arm::codegen::graph::{Elem, NodeId, Op, Ty};

impl Lowering<'_> {
    pub(super) fn binary(&mut self, op: BinaryOp, lhs: ir::Value, rhs: ir::Value) -> Result<Value> {
        let float = match op {
            BinaryOp::FAdd => Op::FAdd,
            BinaryOp::FSub if self.is_negative_zero(lhs) => {
                return self.float_operation(Op::FNeg, &[rhs]);
            }
            BinaryOp::FSub => Op::FSub,
            BinaryOp::FMul => Op::FMul,
            BinaryOp::FDiv => Op::FDiv,
            BinaryOp::FRem => return unsupported("a call of `fmod`"),
            _ => return self.integer_operation(op, lhs, rhs),
        };
        self.float_operation(float, &[lhs, rhs])
    }

    pub(super) fn is_negative_zero(&self, value: ir::Value) -> bool {
        self.elem_of(value)
            .is_ok_and(|elem| self.module.as_number(value) == Some(1 << (elem.bits - 1)))
    }

    /// NEON has no doubles, and neither divides nor takes roots.
    pub(super) fn float_operation(&mut self, op: Op, operands: &[ir::Value]) -> Result<Value> {
        let apply = |this: &mut Self, nodes: &[NodeId]| Ok(this.graph.like(op, nodes));
        let Some(vectors) = self.vectors(operands)? else {
            let nodes =
                operands.iter().map(|&operand| self.scalar(operand)).collect::<Result<Vec<_>>>()?;
            return apply(self, &nodes).map(Value::Scalar);
        };
        let elem = vectors[0].elem;
        let is_scalar_only =
            elem.bits == 64 || matches!(op, Op::FDiv | Op::FSqrt | Op::Neon("vrintr"));
        match (elem.bits, is_scalar_only) {
            (16, true) => return unsupported("a scalar `half`"),
            (16, false) => self.require("fullfp16", "arithmetic on `half`")?,
            (_, true) => return self.by_lane(&vectors, elem, apply).map(Value::Vector),
            _ => {}
        }
        self.by_register(&vectors, apply).map(Value::Vector)
    }

    fn integer_operation(&mut self, op: BinaryOp, lhs: ir::Value, rhs: ir::Value) -> Result<Value> {
        let bits = self.elem_of(lhs)?.bits;
        let Some(vectors) = self.vectors(&[lhs, rhs])? else {
            let (a, b) = (self.scalar(lhs)?, self.scalar(rhs)?);
            return self.integers(op, a, b, bits).map(Value::Scalar);
        };
        let op = match op {
            BinaryOp::Add | BinaryOp::Sub if bits == 1 => BinaryOp::Xor,
            BinaryOp::Mul if bits == 1 => BinaryOp::And,
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => op,
            _ if bits == 1 => return Ok(Value::Vector(vectors[0].clone())),
            _ => op,
        };
        let apply = |this: &mut Self, nodes: &[NodeId]| this.integers(op, nodes[0], nodes[1], bits);
        let divides =
            matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem);
        if divides && !self.module.as_number(rhs).is_some_and(u128::is_power_of_two) {
            return self.by_lane(&vectors, vectors[0].elem, apply).map(Value::Vector);
        }
        self.by_register(&vectors, apply).map(Value::Vector)
    }

    /// On words of which `bits` count, or on registers with lanes of that many bits.
    pub(super) fn integers(
        &mut self,
        op: BinaryOp,
        a: NodeId,
        b: NodeId,
        bits: u32,
    ) -> Result<NodeId> {
        let plain = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Sub => Op::Sub,
            BinaryOp::And => Op::And,
            BinaryOp::Or => Op::Or,
            BinaryOp::Xor => Op::Xor,
            BinaryOp::Mul => return Ok(self.multiply(a, b)),
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => {
                return Ok(self.shift(op, a, b, bits));
            }
            _ => return self.divide(op, a, b, bits),
        };
        Ok(self.graph.like(plain, &[a, b]))
    }

    fn shift(&mut self, op: BinaryOp, value: NodeId, amount: NodeId, bits: u32) -> NodeId {
        let is_signed = op == BinaryOp::AShr;
        let amount = if bits < 8 { self.extend_word(amount, bits, false) } else { amount };
        let known = self.graph.splat_of(amount);
        if known == Some(0) {
            return value;
        }
        if op == BinaryOp::Shl {
            return self.graph.like(Op::Shl, &[value, amount]);
        }
        let value = self.extend_word(value, bits, is_signed);
        if self.graph[value].ty == Ty::Word || known.is_some_and(|amount| amount < bits.into()) {
            return self.graph.like(if is_signed { Op::SShr } else { Op::UShr }, &[value, amount]);
        }
        let leftwards = self.graph.negate(amount);
        self.graph
            .like(Op::Neon(if is_signed { "vshifts" } else { "vshiftu" }), &[value, leftwards])
    }

    pub(super) fn scaled(&mut self, value: NodeId, factor: u32) -> NodeId {
        let factor = self.graph.word(factor);
        self.multiply(value, factor)
    }

    fn multiply(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let ty = self.graph[a].ty;
        for (extension, name) in [(Op::SExt, "vmulls"), (Op::UExt, "vmullu")] {
            if [a, b].iter().any(|&factor| self.graph[factor].op == extension)
                && let (Some(a), Some(b)) =
                    (self.unextended(a, extension), self.unextended(b, extension))
            {
                return self.graph.node(Op::Neon(name), ty, &[a, b]);
            }
        }
        match self.graph.splat_of(b).filter(|factor| factor.is_power_of_two()) {
            Some(1) => a,
            Some(factor) => self.graph.with_splat(Op::Shl, a, factor.trailing_zeros().into()),
            None if ty.elem().bits == 64 => self.multiply_long(a, b),
            None => self.graph.like(Op::Mul, &[a, b]),
        }
    }

    /// The D register that `value` is the extension of.
    fn unextended(&mut self, value: NodeId, extension: Op) -> Option<NodeId> {
        if self.graph[value].op == extension {
            return Some(self.graph[value].args[0]);
        }
        let (bits, ty) = (self.graph.constant_of(value)?, self.graph[value].ty);
        let (wide, narrow) = (ty.elem(), Elem::int(ty.elem().bits / 2));
        let narrowed = (0..ty.lanes()).map(|lane| {
            let value = (bits >> (lane * wide.bits)) as u64 & wide.mask();
            let kept = value & narrow.mask();
            let restored =
                if extension == Op::SExt { narrow.signed(kept) as u64 & wide.mask() } else { kept };
            (restored == value).then_some(u128::from(kept) << (lane * narrow.bits))
        });
        let bits = narrowed.sum::<Option<u128>>()?;
        Some(self.graph.constant(narrow.d(), bits))
    }

    /// NEON multiplies 32-bit lanes at most, so this is long multiplication with two digits.
    fn multiply_long(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let (ty, wide) = (self.graph[a].ty, Elem::int(64).q());
        let [(a_low, a_high), (b_low, b_high)] = [a, b].map(|factor| {
            let whole = self.as_q(factor);
            let high = self.graph.with_splat(Op::UShr, whole, 32);
            (self.narrowed(whole), self.narrowed(high))
        });
        let crossed =
            [[a_low, b_high], [a_high, b_low]].map(|factors| self.graph.like(Op::Mul, &factors));
        let crossed = self.graph.like(Op::Add, &crossed);
        let crossed = self.graph.node(Op::UExt, wide, &[crossed]);
        let high = self.graph.with_splat(Op::Shl, crossed, 32);
        let low = self.graph.node(Op::Neon("vmullu"), wide, &[a_low, b_low]);
        let product = self.graph.like(Op::Add, &[high, low]);
        self.graph.part(product, ty, 0)
    }

    fn divide(&mut self, op: BinaryOp, a: NodeId, b: NodeId, bits: u32) -> Result<NodeId> {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let [a, b] = [a, b].map(|value| self.extend_word(value, bits, is_signed));
        let width = self.graph[a].ty.elem().bits;
        let power = self.graph.splat_of(b).filter(|b| b.is_power_of_two()).map(u64::trailing_zeros);
        let quotient = match power.filter(|&power| !is_signed || power < width - 1) {
            Some(0) => a,
            Some(power) if is_signed => {
                // Shifting rounds down, and division towards zero.
                let sign = self.graph.with_splat(Op::SShr, a, (width - 1).into());
                let bias = self.graph.with_splat(Op::UShr, sign, (width - power).into());
                let biased = self.graph.like(Op::Add, &[a, bias]);
                self.graph.with_splat(Op::SShr, biased, power.into())
            }
            Some(power) if op == BinaryOp::URem => {
                return Ok(self.graph.with_splat(Op::And, a, !(-1 << power)));
            }
            Some(power) => self.graph.with_splat(Op::UShr, a, power.into()),
            None if self.graph[a].ty != Ty::Word => {
                return unsupported("a call of the division routine");
            }
            None => {
                self.require(
                    if self.subtarget.is_thumb() { "hwdiv" } else { "hwdiv-arm" },
                    "division",
                )?;
                self.graph.like(if is_signed { Op::SDiv } else { Op::UDiv }, &[a, b])
            }
        };
        if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) {
            return Ok(quotient);
        }
        let product = self.multiply(quotient, b);
        Ok(self.graph.like(Op::Sub, &[a, product]))
    }
}
