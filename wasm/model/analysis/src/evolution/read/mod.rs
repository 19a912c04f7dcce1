//! From instructions to expressions, operands first and without recursion along a chain.

mod arithmetic;
mod phis;
mod promises;
mod selects;

use std::collections::hash_map::Entry;

use passlens_ir::{BinaryOp, Call, CastOp, Constant, Flags, InstId, Op, TypeId, Value};
use smallvec::SmallVec;

pub(super) use phis::Drafts;

use super::{Evolution, Expr, Extreme, Kind, Wrap};
use crate::LoopId;
use crate::known_bits::width_of;

impl<'a> Evolution<'a> {
    /// `None` for a value that is no integer or pointer of at most 64 bits.
    pub fn of(&mut self, value: Value) -> Option<Expr> {
        let expr = self.of_unlisted(value)?;
        if let Some(id) = value.as_inst().filter(|&id| self.listed.insert(id, expr) != Some(expr)) {
            self.computed_by.entry(expr).or_default().push(id);
        }
        Some(expr)
    }

    /// Without adding the value to [`Self::computed_by`].
    fn of_unlisted(&mut self, value: Value) -> Option<Expr> {
        let bits = self.width(value)?;
        let known = self.values.get(&value).copied().or_else(|| {
            self.attempt(|this| {
                this.read_with_operands(value);
                this.values.get(&value).copied()
            })
        });
        Some(known.unwrap_or_else(|| self.leaf(value, bits)))
    }

    /// The instructions that have been found to compute it so far, in that order.
    pub fn computed_by(&self, expr: Expr) -> &[InstId] {
        self.computed_by.get(&expr).map_or(&[], Vec::as_slice)
    }

    fn width(&self, value: Value) -> Option<u32> {
        width_of(self.module, self.module.type_of(self.function, value))
    }

    fn leaf(&mut self, value: Value, bits: u32) -> Expr {
        match self.module.as_constant(value) {
            Some(&Constant::Int(number)) => self.constant(bits, number as i64),
            _ => self.intern(Kind::Opaque(value), bits, &[]),
        }
    }

    fn read_with_operands(&mut self, root: Value) {
        let mut stack = vec![(root, false)];
        while let Some((value, has_operands)) = stack.pop() {
            let Some(bits) = self.width(value) else { continue };
            if self.values.contains_key(&value) {
                continue;
            }
            if !has_operands {
                stack.push((value, true));
                stack.extend(self.needed_operands(value).into_iter().map(|it| (it, false)));
                continue;
            }
            let found = self.attempt(|this| this.read(value, bits));
            let found = found.filter(|&expr| !self.is_too_large(expr));
            let expr = found.unwrap_or_else(|| self.leaf(value, bits));
            self.record(value, expr);
        }
    }

    /// Reading a value may have come round to it again. Then the first result stands.
    fn record(&mut self, value: Value, expr: Expr) {
        if let Entry::Vacant(entry) = self.values.entry(value) {
            entry.insert(expr);
            self.drafts.note_value(value);
            let mut loops = vec![];
            self.any_part(expr, &mut |part| {
                loops.extend(self.as_recurrence(part).map(|(id, ..)| id));
                false
            });
            loops.into_iter().for_each(|id| self.moving_in.entry(id).or_default().push(value));
        }
    }

    /// Has the values that move in the loop read anew, as its count may simplify them.
    pub(super) fn forget_values_of(&mut self, id: LoopId) {
        for value in self.moving_in.remove(&id).unwrap_or_default() {
            if self.values.get(&value).is_some_and(|&expr| self.kind(expr) != Kind::Opaque(value)) {
                self.values.remove(&value);
                let listed = value.as_inst().and_then(|inst| self.listed.remove(&inst));
                for inst in
                    listed.and_then(|expr| self.computed_by.remove(&expr)).unwrap_or_default()
                {
                    self.listed.remove(&inst);
                }
            }
        }
    }

    /// True but for the phis of cycles, unreachable code and IR that is not valid.
    pub(super) fn has_earlier_operands(&self, id: InstId) -> bool {
        let is_earlier = |operand| self.positions[operand] < self.positions[id];
        let operands = self.function[id].op.operands();
        self.positions[id] > 0 && operands.into_iter().filter_map(Value::as_inst).all(is_earlier)
    }

    fn needed_operands(&self, value: Value) -> SmallVec<[Value; 4]> {
        let Some(id) = value.as_inst() else { return SmallVec::new() };
        if let Some(counter) = self.as_header_phi(id) {
            return SmallVec::from_slice(&[counter.start]);
        }
        match &self.function[id].op {
            _ if !self.has_earlier_operands(id) => SmallVec::new(),
            Op::Call(call) if self.module.intrinsic(call).is_some() => call.values().into(),
            op @ (Op::Binary { .. } | Op::Cast { .. } | Op::Gep { .. } | Op::Select { .. }) => {
                op.operands()
            }
            Op::Phi(incoming) if incoming.len() <= 2 => incoming.iter().map(|it| it.0).collect(),
            op @ Op::ExtractValue { .. } => {
                self.as_checked_operation(op, 0).into_iter().flat_map(|(_, both)| both).collect()
            }
            Op::ICmp { lhs, rhs, .. } => SmallVec::from_slice(&[*lhs, *rhs]),
            _ => SmallVec::new(),
        }
    }

    fn read(&mut self, value: Value, bits: u32) -> Option<Expr> {
        let (module, function) = (self.module, self.function);
        let Some(id) = value.as_inst() else {
            let Constant::Expr(expr) = module.as_constant(value)? else { return None };
            return self.read_operation(&expr.op, None, bits);
        };
        if let Some(counter) = self.as_header_phi(id) {
            return self.read_header_phi(counter, bits);
        }
        self.has_earlier_operands(id).then_some(())?;
        self.read_operation(&function[id].op, Some(id), bits)
    }

    /// `id` is `None` for a constant expression.
    fn read_operation(&mut self, op: &Op, id: Option<InstId>, bits: u32) -> Option<Expr> {
        match *op {
            Op::Binary { op, lhs, rhs } => self.read_binary(op, lhs, rhs, id),
            Op::Cast { op, value } => self.read_cast(op, value, bits),
            Op::Gep { source, base, ref indices } => self.read_address(source, base, indices, id),
            Op::Select { condition, if_true, if_false } => {
                self.read_choice(condition, if_true, if_false)
            }
            Op::Phi(ref incoming) => self.read_merge(id?, incoming),
            Op::Call(ref call) => self.read_intrinsic(call),
            Op::ExtractValue { .. } => {
                let (name, [a, b]) = self.as_checked_operation(op, 0)?;
                let op = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul]
                    .into_iter()
                    .find(|it| name[1..] == *it.keyword())?;
                self.read_binary(op, a, b, None)
            }
            _ => None,
        }
    }

    /// `uadd` and its operands, for this field of the result of `llvm.uadd.with.overflow`.
    pub(super) fn as_checked_operation(
        &self,
        op: &Op,
        field: u32,
    ) -> Option<(&'a str, [Value; 2])> {
        let Op::ExtractValue { aggregate, indices } = op else { return None };
        let id = aggregate
            .as_inst()
            .filter(|&id| indices[..] == [field] && self.has_earlier_operands(id))?;
        let call = self.function[id].op.as_call()?;
        let name = self.module.intrinsic(call)?.strip_suffix(".with.overflow")?;
        Some((name, call.values().try_into().ok()?)).filter(|_| name.starts_with(['s', 'u']))
    }

    fn read_cast(&mut self, op: CastOp, value: Value, bits: u32) -> Option<Expr> {
        match op {
            CastOp::Bitcast => self.of(value),
            CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt => {
                let source = self.of(value)?;
                let source = self.address(source);
                Some(self.resize(source, bits, false))
            }
            CastOp::SExt => {
                // `nsw` would be lost in the narrow difference.
                if let Some(&Op::Binary { op: BinaryOp::Sub, lhs, rhs }) =
                    self.function.op_of(value)
                    && self.function[value.as_inst()?].flags.contains(Flags::NSW)
                {
                    let [a, b] =
                        [self.of(lhs)?, self.of(rhs)?].map(|it| self.resize(it, bits, true));
                    return Some(self.difference(a, b, Wrap::NSW));
                }
                let source = self.of(value)?;
                Some(self.resize(source, bits, true))
            }
            _ => None,
        }
    }

    fn read_address(
        &mut self,
        source: TypeId,
        base: Value,
        indices: &[Value],
        id: Option<InstId>,
    ) -> Option<Expr> {
        let (constant, scaled) = self.module.gep_offset(source, indices)?;
        let base = self.of(base)?;
        let wrap = id.map_or(Wrap::ANY, |id| self.trusted_wrap(id));
        let mut offsets = vec![self.constant_like(base, constant)];
        for (index, size) in scaled {
            let index = self.of(index)?;
            let factors =
                [self.resize(index, self.bits(base), true), self.constant_like(base, size as i64)];
            offsets.push(self.product(&factors, wrap));
        }
        let offset = self.sum(&offsets, wrap);
        let rises =
            wrap.contains(Wrap::NUW) || wrap.contains(Wrap::NSW) && self.is_non_negative(offset);
        Some(self.sum(&[base, offset], Wrap::NUW.when(rises)))
    }

    fn read_intrinsic(&mut self, call: &Call) -> Option<Expr> {
        let name = self.module.intrinsic(call)?;
        let mut argument = |index: usize| self.of(call.args.get(index)?.value);
        if name == "start.loop.iterations" {
            return argument(0);
        }
        let (a, b) = (argument(0)?, argument(1)?);
        Some(match name {
            "loop.decrement.reg" => self.difference(a, b, Wrap::ANY),
            "abs" => {
                let negated = self.negated(a);
                self.extreme(Extreme::SMax, &[a, negated])
            }
            "usub.sat" => {
                let taken = self.extreme(Extreme::UMin, &[a, b]);
                self.difference(a, taken, Wrap::ANY)
            }
            "uadd.sat" => {
                let room = self.complement(b);
                let kept = self.extreme(Extreme::UMin, &[a, room]);
                self.sum(&[kept, b], Wrap::NUW)
            }
            _ => {
                let all = [Extreme::UMax, Extreme::SMax, Extreme::UMin, Extreme::SMin];
                self.extreme(all.into_iter().find(|it| it.name() == name)?, &[a, b])
            }
        })
    }
}
