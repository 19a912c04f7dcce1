//! Algebraic identities.

use passlens_base::trace::Reason;
use passlens_ir::BinaryOp::{self, *};
use passlens_ir::{Flags, Op, Type, Value, float, truncate};

use super::{Rewrite, Site, rules};

/// The operation, an operand and the number that is the other: on the right, or on either side
/// where the order does not matter.
fn with_number(site: &Site) -> Option<(BinaryOp, Value, u128)> {
    let Op::Binary { op, lhs, rhs } = *site.op else { return None };
    let swapped = || Some((op, rhs, site.module.as_number(lhs).filter(|_| op.is_commutative())?));
    site.module.as_number(rhs).map(|number| (op, lhs, number)).or_else(swapped)
}

fn all_ones(site: &Site) -> Option<u128> {
    site.module
        .types
        .scalar_bits(site.ty)
        .filter(|&bits| bits <= 128)
        .map(|bits| truncate(u128::MAX, bits))
}

fn bits_of_float(site: &Site, value: f64) -> Option<u128> {
    let Type::Float(kind) = site.module.types[site.module.types.scalar(site.ty)] else {
        return None;
    };
    float::exactly(kind, value)
}

fn has_flags(site: &Site, flags: Flags) -> bool {
    site.function[site.id].flags.contains(flags)
}

pub fn neutral_operand(site: &mut Site) -> Option<Rewrite> {
    let (op, other, number) = with_number(site)?;
    let is = |value| bits_of_float(site, value) == Some(number);
    let neutral = match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if number == 0 => "0",
        Mul | UDiv | SDiv if number == 1 => "1",
        And if Some(number) == all_ones(site) => "all ones",
        FAdd if is(-0.0) => "-0.0",
        FSub if is(0.0) => "0.0",
        FAdd | FSub if (is(0.0) || is(-0.0)) && has_flags(site, Flags::NSZ) => {
            "a zero, under `nsz`,"
        }
        FMul | FDiv if is(1.0) => "1.0",
        _ => return None,
    };
    Rewrite::value(&rules::IDENTITY, other, format!("`{op}` with {neutral} changes nothing"))
}

pub fn absorbing_operand(site: &mut Site) -> Option<Rewrite> {
    let (op, _, number) = with_number(site)?;
    let (result, why) = match op {
        Mul | And if number == 0 => (0, "with 0 gives 0"),
        URem | SRem if number == 1 => (0, "by 1 gives 0"),
        Or if Some(number) == all_ones(site) => (number, "with all ones gives all ones"),
        FMul if number == 0 && has_flags(site, Flags::NNAN | Flags::NSZ) => {
            (0, "with 0.0 gives 0.0, under `nnan nsz`")
        }
        _ => return None,
    };
    Rewrite::value(&rules::IDENTITY, site.module.number(site.ty, result), format!("`{op}` {why}"))
}

pub fn equal_operands(site: &mut Site) -> Option<Rewrite> {
    let why = format!("both operands of the `{}` are the same value", site.op.keyword());
    match *site.op {
        Op::Binary { op: And | Or, lhs, rhs } if lhs == rhs => {
            Rewrite::value(&rules::IDENTITY, lhs, why)
        }
        Op::Binary { op: Sub | Xor, lhs, rhs } if lhs == rhs => {
            Rewrite::value(&rules::IDENTITY, site.module.number(site.ty, 0), why)
        }
        Op::ICmp { predicate, lhs, rhs } if lhs == rhs => {
            let holds = predicate.accepts(std::cmp::Ordering::Equal);
            Rewrite::value(&rules::IDENTITY, site.module.number(site.ty, holds.into()), why)
        }
        _ => None,
    }
}

/// `(x + y) - y`, `(x - y) + y`, `(x ^ y) ^ y` and `-(-x)`.
pub fn undone(site: &mut Site) -> Option<Rewrite> {
    let original = |outer, inner: Value, again| {
        let Op::Binary { op, lhs, rhs } = *site.function.op_of(inner)? else { return None };
        let kept = if rhs == again {
            lhs
        } else {
            Some(rhs).filter(|_| lhs == again && op.is_commutative())?
        };
        matches!((outer, op), (Sub, Add) | (Add, Sub) | (Xor, Xor)).then_some((inner, kept))
    };
    let (inner, value) = match *site.op {
        Op::Binary { op, lhs, rhs } => original(op, lhs, rhs)
            .or_else(|| original(op, rhs, lhs).filter(|_| op.is_commutative()))?,
        Op::FNeg(inner) => match site.function.op_of(inner)? {
            Op::FNeg(value) => (inner, *value),
            _ => return None,
        },
        _ => return None,
    };
    Rewrite::value(
        &rules::IDENTITY,
        value,
        format!("the `{}` undoes {}", site.op.keyword(), site.name(inner)),
    )
}

/// A `select` or a `phi` that can give only one value.
pub fn no_choice(site: &mut Site) -> Option<Rewrite> {
    let (value, why) = match *site.op {
        Op::Select { if_true, if_false, .. } if if_true == if_false => {
            (if_true, "both choices are the same")
        }
        Op::Select { condition, if_true, if_false } => (
            if site.module.as_number(condition)? == 1 { if_true } else { if_false },
            "its condition is a constant",
        ),
        Op::Phi(ref incoming) => {
            let mut others =
                incoming.iter().map(|&(value, _)| value).filter(|&value| value != site.id.into());
            // The result of an `invoke` exists only on one edge.
            let first = others
                .next()
                .filter(|&first| !site.function.op_of(first).is_some_and(Op::is_terminator))?;
            (others.all(|value| value == first).then_some(first)?, "every edge brings that value")
        }
        _ => return None,
    };
    Rewrite::value(&rules::NO_CHOICE, Some(value).filter(|&value| site.can_be(value))?, why)
}

/// The identities of integers that floats do not have.
pub fn inexact_identity(site: &Site) -> Option<Reason> {
    let (why, flags) = match with_number(site)? {
        (FAdd, _, 0) => ("adding 0.0 turns -0.0 into 0.0", "nsz"),
        (FMul, _, 0) => ("multiplying by 0.0 can give -0.0 or a NaN", "nnan nsz"),
        _ => return None,
    };
    let message = format!("Kept {}: {why}.", site.name(site.id.into()));
    Some(
        Reason::declined(&rules::FLOAT_IDENTITY, message)
            .with_remedy(format!("Mark it `{flags}`."))
            .about([site.id]),
    )
}
