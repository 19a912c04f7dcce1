//! The operations that instructions and constant expressions share.

use super::Printer;
use crate::{Expr, Flags, Op, Type, TypeId};

impl Printer<'_> {
    pub(super) fn flags(&mut self, mut flags: Flags) {
        for (word, flag) in Flags::KEYWORDS {
            if flags.contains(flag) {
                flags.remove(flag);
                put!(self, " {word}");
            }
        }
        self.module.unknown_flags_in(flags).for_each(|word| put!(self, " {word}"));
    }

    pub(super) fn expression(&mut self, expr: &Expr, ty: TypeId) {
        self.opcode(&expr.op, expr.flags);
        expr.in_range.into_iter().for_each(|(start, end)| put!(self, " inrange({start}, {end})"));
        self.put(" (");
        self.typed_operands(&expr.op, ty);
        self.put(")");
    }

    /// The keyword, its flags and its predicate.
    pub(super) fn opcode(&mut self, op: &Op, flags: Flags) {
        self.put(op.keyword());
        self.flags(flags);
        match op {
            Op::ICmp { predicate, .. } => put!(self, " {predicate}"),
            Op::FCmp { predicate, .. } => put!(self, " {predicate}"),
            Op::AtomicRmw { op, .. } => put!(self, " {op}"),
            _ => {}
        }
    }

    /// Each operand with its type, and what goes with them.
    pub(super) fn typed_operands(&mut self, op: &Op, ty: TypeId) {
        if let Op::Gep { source, .. } = op {
            self.list(("", ", "), [*source], Self::ty);
        }
        self.list(("", ""), op.operands(), Self::typed);
        match op {
            Op::Cast { .. } => self.list((" to ", ""), [ty], Self::ty),
            Op::VaArg(_) => self.list((", ", ""), [ty], Self::ty),
            Op::Shuffle { mask, .. } => self.mask(mask, ty),
            Op::ExtractValue { indices, .. } | Op::InsertValue { indices, .. } => {
                indices.iter().for_each(|index| put!(self, ", {index}"));
            }
            _ => {}
        }
    }

    fn mask(&mut self, mask: &[Option<u32>], result: TypeId) {
        let scalable = matches!(self.module.types[result], Type::Vector { scalable: true, .. });
        put!(self, ", <{}{} x i32> ", if scalable { "vscale x " } else { "" }, mask.len());
        let undefined = if self.is_old() { "undef" } else { "poison" };
        if mask.iter().all(|&lane| lane == Some(0)) {
            self.put("zeroinitializer");
        } else if mask.iter().all(Option::is_none) {
            self.put(undefined);
        } else {
            self.list(("<", ">"), mask, |printer, lane| match lane {
                Some(index) => put!(printer, "i32 {index}"),
                None => put!(printer, "i32 {undefined}"),
            });
        }
    }
}
