//! Expressions, interned, and the order of their operands.

use std::cmp::Ordering;

use bitflags::bitflags;
use cranelift_entity::entity_impl;
use passlens_ir::{IntPredicate, Op, Value, sign_extend};
use smallvec::SmallVec;

use super::{Evolution, MOST_LEVELS, MOST_PARTS};
use crate::LoopId;
use crate::known_bits::mask;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(u32);
entity_impl!(Expr, "expr");

/// Arithmetic wraps at the expression's width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Zero-extended.
    Constant(u64),
    Truncate,
    ZeroExtend,
    SignExtend,
    Sum,
    Product,
    /// Unsigned.
    Quotient,
    /// Of a start and a step. The step is invariant, or itself a recurrence of the loop.
    Recurrence(LoopId),
    Extreme(Extreme),
    /// The address of an opaque pointer, as an integer.
    Address,
    /// A value that is known only by its name.
    Opaque(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    UMax,
    SMax,
    UMin,
    SMin,
}

bitflags! {
    /// What a sum, a product or a recurrence is known never to do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Wrap: u8 {
        /// Go all the way round, and pass its own start.
        const NW = 1;
        /// Overflow as unsigned.
        const NUW = 2;
        /// Overflow as signed.
        const NSW = 4;
    }
}

impl Wrap {
    pub const ANY: Self = Self::empty();

    pub(super) fn of_sign(signed: bool) -> Self {
        if signed { Self::NSW } else { Self::NUW }
    }

    #[must_use]
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::ANY }
    }
}

impl Extreme {
    pub fn new(signed: bool, is_max: bool) -> Self {
        [[Self::UMin, Self::UMax], [Self::SMin, Self::SMax]][usize::from(signed)]
            [usize::from(is_max)]
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SMax | Self::SMin)
    }

    pub fn is_max(self) -> bool {
        matches!(self, Self::UMax | Self::SMax)
    }

    /// As the intrinsic has it.
    pub fn name(self) -> &'static str {
        ["umax", "smax", "umin", "smin"][self as usize]
    }

    /// Holds of the result and each operand.
    pub(super) fn predicate(self) -> IntPredicate {
        [IntPredicate::Uge, IntPredicate::Sge, IntPredicate::Ule, IntPredicate::Sle][self as usize]
    }
}

pub(super) type Operands = SmallVec<[Expr; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    kind: Kind,
    bits: u32,
    operands: Operands,
}

pub(super) struct Node {
    shape: Shape,
    wrap: Wrap,
    is_pointer: bool,
    parts: u32,
    levels: u32,
}

impl Evolution<'_> {
    pub fn kind(&self, expr: Expr) -> Kind {
        self.nodes[expr].shape.kind
    }

    pub fn operands(&self, expr: Expr) -> &[Expr] {
        &self.nodes[expr].shape.operands
    }

    pub fn bits(&self, expr: Expr) -> u32 {
        self.nodes[expr].shape.bits
    }

    pub fn wrap(&self, expr: Expr) -> Wrap {
        self.nodes[expr].wrap
    }

    pub fn is_pointer(&self, expr: Expr) -> bool {
        self.nodes[expr].is_pointer
    }

    pub fn constant(&mut self, bits: u32, value: i64) -> Expr {
        self.intern(Kind::Constant(value as u64 & mask(bits)), bits, &[])
    }

    /// As signed.
    pub fn as_constant(&self, expr: Expr) -> Option<i64> {
        Some(sign_extend(self.as_unsigned(expr)?.into(), self.bits(expr)) as i64)
    }

    pub fn as_unsigned(&self, expr: Expr) -> Option<u64> {
        if let Kind::Constant(value) = self.kind(expr) { Some(value) } else { None }
    }

    /// The loop, the start and the step.
    pub fn as_recurrence(&self, expr: Expr) -> Option<(LoopId, Expr, Expr)> {
        let Kind::Recurrence(id) = self.kind(expr) else { return None };
        Some((id, self.operands(expr)[0], self.operands(expr)[1]))
    }

    /// The start and the step of a recurrence of this loop, if the step is invariant.
    pub fn as_affine(&self, expr: Expr, id: LoopId) -> Option<(Expr, Expr)> {
        let (own, start, step) = self.as_recurrence(expr)?;
        (own == id && self.kind(step) != Kind::Recurrence(id)).then_some((start, step))
    }

    /// Whether `wanted` holds of the expression, or of any part of it.
    pub fn any_part(&self, expr: Expr, wanted: &mut impl FnMut(Expr) -> bool) -> bool {
        wanted(expr) || self.operands(expr).iter().any(|&operand| self.any_part(operand, wanted))
    }

    /// The values that the expression names, each once.
    pub fn opaque_values(&self, expr: Expr) -> Vec<Value> {
        let mut values = vec![];
        self.any_part(expr, &mut |part| {
            match self.kind(part) {
                Kind::Opaque(value) if !values.contains(&value) => values.push(value),
                _ => {}
            }
            false
        });
        values
    }

    pub(super) fn constant_like(&mut self, model: Expr, value: i64) -> Expr {
        self.constant(self.bits(model), value)
    }

    /// The operands, if the expression is of this kind and has just so many.
    pub(super) fn as_kind<const N: usize>(&self, expr: Expr, kind: Kind) -> Option<[Expr; N]> {
        self.operands(expr).try_into().ok().filter(|_| self.kind(expr) == kind)
    }

    /// The operands of an expression of this kind; of any other, itself.
    pub(super) fn spread(&self, expr: Expr, kind: Kind) -> Operands {
        if self.kind(expr) == kind { self.operands(expr).into() } else { [expr][..].into() }
    }

    pub(super) fn map_operands(
        &mut self,
        expr: Expr,
        mut map: impl FnMut(&mut Self, Expr) -> Expr,
    ) -> Operands {
        Operands::from(self.operands(expr)).into_iter().map(|operand| map(self, operand)).collect()
    }

    pub(super) fn is_too_large(&mut self, expr: Expr) -> bool {
        let is_so = self.nodes[expr].parts > MOST_PARTS || self.nodes[expr].levels > MOST_LEVELS;
        self.has_met_limit |= is_so;
        is_so
    }

    /// The expression as it stands if that exists already, or if `simplify` finds nothing better.
    pub(super) fn make(
        &mut self,
        (kind, bits, operands): (Kind, u32, &[Expr]),
        wrap: Wrap,
        simplify: impl FnOnce(&mut Self) -> Option<Expr>,
    ) -> Expr {
        let is_new = !self.interned.contains_key(&Shape { kind, bits, operands: operands.into() });
        if is_new
            && !operands.iter().any(|&operand| self.is_too_large(operand))
            && let Some(simpler) = self.attempt(simplify)
        {
            return simpler;
        }
        let expr = self.intern(kind, bits, operands);
        self.promise(expr, wrap);
        expr
    }

    pub(super) fn intern(&mut self, kind: Kind, bits: u32, operands: &[Expr]) -> Expr {
        let shape = Shape { kind, bits, operands: operands.into() };
        if let Some(&known) = self.interned.get(&shape) {
            return known;
        }
        let nodes = || operands.iter().map(|&operand| &self.nodes[operand]);
        let is_pointer = match kind {
            Kind::Opaque(value) => {
                self.module.types.address_space(self.module.type_of(self.function, value)).is_some()
            }
            Kind::Address => false,
            _ => nodes().any(|node| node.is_pointer),
        };
        let parts = nodes().fold(1u32, |parts, node| parts.saturating_add(node.parts));
        let levels = 1 + nodes().map(|node| node.levels).max().unwrap_or(0);
        let node = Node { shape: shape.clone(), wrap: Wrap::ANY, is_pointer, parts, levels };
        let expr = self.nodes.push(node);
        self.interned.insert(shape, expr);
        expr
    }

    /// Records what holds wherever the expression is defined.
    pub(super) fn promise(&mut self, expr: Expr, wrap: Wrap) {
        let wrap = match self.kind(expr) {
            Kind::Recurrence(_) => wrap | Wrap::NW.when(!wrap.is_empty()),
            Kind::Sum | Kind::Product => wrap - Wrap::NW,
            _ => Wrap::ANY,
        };
        if !self.wrap(expr).contains(wrap) {
            self.nodes[expr].wrap |= wrap;
            self.ranges[expr] = None;
        }
    }

    /// Constants come first and names last. The recurrence of a later loop precedes an earlier's.
    pub(super) fn order(&self, a: Expr, b: Expr) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        let (left, right) = (self.operands(a), self.operands(b));
        let by_operands = || {
            let differing = left.iter().zip(right).find(|(a, b)| a != b);
            differing.map_or(self.bits(a).cmp(&self.bits(b)), |(&a, &b)| self.order(a, b))
        };
        (self.rank(a), left.len()).cmp(&(self.rank(b), right.len())).then_with(by_operands)
    }

    fn rank(&self, expr: Expr) -> (u8, [u64; 3]) {
        let plain = |rank| (rank, [0; 3]);
        match self.kind(expr) {
            Kind::Constant(value) => (0, [value, 0, 0]),
            Kind::Truncate => plain(1),
            Kind::ZeroExtend => plain(2),
            Kind::SignExtend => plain(3),
            Kind::Sum => plain(4),
            Kind::Product => plain(5),
            Kind::Quotient => plain(6),
            Kind::Recurrence(id) => (7, [(!id.as_u32()).into(), 0, 0]),
            Kind::Extreme(extreme) => plain(8 + extreme as u8),
            Kind::Address => plain(12),
            Kind::Opaque(value) => {
                (13 + u8::from(self.is_pointer(expr)), self.rank_of(value, expr))
            }
        }
    }

    fn rank_of(&self, value: Value, expr: Expr) -> [u64; 3] {
        match value {
            Value::Param(index) => [1, 0, index.into()],
            Value::Inst(id) => {
                let opcode = match self.function[id].op {
                    Op::Binary { op, .. } => 2 + op as u64,
                    Op::Load { .. } => 30,
                    Op::Cast { .. } => 31,
                    Op::Phi(_) => 32,
                    _ => 33,
                };
                let depth = self.function.block_of(id).map_or(0, |block| self.loops.depth(block));
                [opcode, depth.into(), self.positions[id].into()]
            }
            _ => [0, 0, expr.as_u32().into()],
        }
    }
}
