//! Folds one lane.

use crate::{
    BinaryOp, CastOp, ConstId, Constant, FloatKind, Module, Op, Type, TypeId, float, sign_extend,
};

/// `operands` are scalars, and stand for those of `op`.
pub fn fold(module: &mut Module, op: &Op, operands: &[ConstId], ty: TypeId) -> Option<ConstId> {
    let number = |at: usize| module.as_number(operands[at].into());
    if let Op::Select { .. } = op {
        return Some(operands[if number(0)? == 1 { 1 } else { 2 }]);
    }
    if operands.iter().any(|&id| module.constants[id] == Constant::Poison) {
        return Some(module.constant(ty, Constant::Poison));
    }
    let from = module.constants.type_of(operands[0]);
    let width = |ty| module.bits_of(ty).filter(|&bits| bits <= 128).map(|bits| bits as u32);
    let (bits, _) = (width(from)?, width(ty)?);
    let real = |at: usize| float::widen(kind_of(module, from)?, number(at)?);
    let rounded =
        |value: f64| float::round(kind_of(module, ty)?, value).filter(|_| !value.is_nan());
    let result = match *op {
        Op::FNeg(_) => number(0).filter(|_| bits <= 64)? ^ 1 << (bits - 1),
        Op::Binary { op, .. } if op.is_float() => rounded(float_binary(op, real(0)?, real(1)?))?,
        Op::Binary { op, .. } => int_binary(op, number(0)?, number(1)?, bits)?,
        Op::FCmp { predicate, .. } => predicate.accepts(real(0)?.partial_cmp(&real(1)?)).into(),
        Op::ICmp { predicate, .. } => {
            let (a, b) = (number(0)?, number(1)?);
            let signed = sign_extend(a, bits).cmp(&sign_extend(b, bits));
            predicate.accepts(if predicate.is_signed() { signed } else { a.cmp(&b) }).into()
        }
        Op::Cast { op, .. } => match op {
            CastOp::Trunc | CastOp::ZExt => number(0)?,
            CastOp::SExt => sign_extend(number(0)?, bits) as u128,
            CastOp::FpTrunc | CastOp::FpExt => rounded(real(0)?)?,
            CastOp::FpToUi => real(0).filter(|value| value.is_finite())? as u128,
            CastOp::FpToSi => real(0).filter(|value| value.is_finite())? as i128 as u128,
            CastOp::UiToFp => rounded(exact_double(number(0)?.try_into().ok()?)?)?,
            CastOp::SiToFp => rounded(exact_double(sign_extend(number(0)?, bits))?)?,
            CastOp::PtrToInt | CastOp::IntToPtr if number(0)? == 0 => {
                return Some(module.constant(ty, Constant::Zero));
            }
            _ => return None,
        },
        _ => return None,
    };
    module.types.scalar_bits(ty)?;
    Some(module.number(ty, result))
}

fn kind_of(module: &Module, ty: TypeId) -> Option<FloatKind> {
    if let Type::Float(kind) = module.types[ty] { Some(kind) } else { None }
}

/// An integer that has to be rounded here would be rounded twice.
fn exact_double(value: i128) -> Option<f64> {
    Some(value as f64).filter(|&double| double as i128 == value && value != i128::MAX)
}

/// A double has over twice the digits of the narrower formats, so rounding again is harmless.
fn float_binary(op: BinaryOp, a: f64, b: f64) -> f64 {
    match op {
        BinaryOp::FAdd => a + b,
        BinaryOp::FSub => a - b,
        BinaryOp::FMul => a * b,
        BinaryOp::FDiv => a / b,
        _ => a % b,
    }
}

/// `None` for a division by zero or a shift by too much.
fn int_binary(op: BinaryOp, a: u128, b: u128, bits: u32) -> Option<u128> {
    let (signed_a, signed_b) = (sign_extend(a, bits), sign_extend(b, bits));
    let amount = u32::try_from(b).ok().filter(|&amount| amount < bits);
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u128,
        BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u128,
        BinaryOp::Shl => a << amount?,
        BinaryOp::LShr => a >> amount?,
        BinaryOp::AShr => (signed_a >> amount?) as u128,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        _ => return None,
    })
}
