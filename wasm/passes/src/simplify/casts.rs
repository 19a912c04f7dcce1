//! Casts that do nothing, and casts of casts.

use std::cmp::Ordering;

use passlens_ir::CastOp::{Bitcast, FpExt, SExt, Trunc, ZExt};
use passlens_ir::Op;

use super::{Rewrite, Site, rules};

pub fn no_op(site: &mut Site) -> Option<Rewrite> {
    let is_zero = |&index| site.module.as_number(index) == Some(0);
    let (value, why) = match site.op {
        Op::Cast { op: Bitcast, value } => (*value, "the `bitcast` is to the type that it has"),
        Op::Gep { base, indices, .. } if indices.iter().all(is_zero) => {
            (*base, "all the indices are 0")
        }
        _ => return None,
    };
    Rewrite::value(&rules::NO_OP, Some(value).filter(|&value| site.can_be(value))?, why)
}

pub fn chain(site: &mut Site) -> Option<Rewrite> {
    let Op::Cast { op: outer, value: middle } = *site.op else { return None };
    let Op::Cast { op: inner, value } = *site.function.op_of(middle)? else { return None };
    let [from, to] = [site.type_of(value), site.ty].map(|ty| site.module.types.scalar_bits(ty));
    let op = match (inner, outer, from.cmp(&to)) {
        (Bitcast, Bitcast, _) | (ZExt | SExt, Trunc, Ordering::Equal) if site.can_be(value) => {
            return Rewrite::value(
                &rules::CAST_CHAIN,
                value,
                format!("the `{outer}` undoes {}", site.name(middle)),
            );
        }
        (Bitcast, Bitcast, _) | (Trunc, Trunc, _) | (SExt, SExt, _) | (FpExt, FpExt, _) => inner,
        (ZExt, ZExt | SExt, _) | (ZExt | SExt, Trunc, Ordering::Less) => inner,
        (ZExt | SExt, Trunc, Ordering::Greater) => Trunc,
        _ => return None,
    };
    let why = format!("{} converts directly, without {}", site.name(value), site.name(middle));
    Rewrite::op(&rules::CAST_CHAIN, Op::Cast { op, value }, why)
}
