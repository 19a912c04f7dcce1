//! Which types each cast converts between.

use crate::{CastOp, Type, TypeId, Types};

pub fn is_valid(types: &Types, op: CastOp, from: TypeId, to: TypeId) -> bool {
    use Type::{Float, Int, Ptr};
    if op == CastOp::Bitcast {
        return is_valid_bitcast(types, from, to);
    }
    let lanes_fit = match (op, &types[types.scalar(from)], &types[types.scalar(to)]) {
        (CastOp::Trunc, Int(from), Int(to)) => from > to,
        (CastOp::ZExt | CastOp::SExt, Int(from), Int(to)) => from < to,
        (CastOp::FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
        (CastOp::FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
        (CastOp::FpToUi | CastOp::FpToSi, Float(_), Int(_))
        | (CastOp::UiToFp | CastOp::SiToFp, Int(_), Float(_))
        | (CastOp::PtrToInt | CastOp::PtrToAddr, Ptr { .. }, Int(_))
        | (CastOp::IntToPtr, Int(_), Ptr { .. }) => true,
        (CastOp::AddrSpaceCast, Ptr { space: from }, Ptr { space: to }) => from != to,
        _ => false,
    };
    lanes_fit && types.shape(from) == types.shape(to)
}

fn is_valid_bitcast(types: &Types, from: TypeId, to: TypeId) -> bool {
    let lanes = |ty| types.shape(ty).unwrap_or((1, false));
    let bits = |ty| match types[ty] {
        Type::X86Amx => Some((8192, false)),
        _ => Some((u64::from(types.scalar_bits(ty)?) * u64::from(lanes(ty).0), lanes(ty).1)),
    };
    match (types.address_space(from), types.address_space(to)) {
        (None, None) => bits(from) == bits(to) && (bits(from).is_some() || from == to),
        (from_space, to_space) => from_space == to_space && lanes(from) == lanes(to),
    }
}
