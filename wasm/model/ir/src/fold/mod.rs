//! Constant folding.
//!
//! A result may be more defined than the operation's: where `nsw` would give poison, it wraps.

mod lanes;

use crate::{CastOp, ConstId, Constant, Module, Op, Type, TypeId, Value};

/// The constant that an operation with a result of type `ty` gives, if that can be told.
pub fn fold(module: &mut Module, op: &Op, ty: TypeId) -> Option<ConstId> {
    let operands = op.operands().into_iter().map(Value::as_const).collect::<Option<Vec<_>>>()?;
    let index = |module: &Module, value| u64::try_from(module.as_number(value)?).ok();
    match *op {
        Op::Cast { op: CastOp::Bitcast, .. } => bitcast(module, operands[0], ty),
        Op::Select { condition, .. } if module.as_number(condition).is_some() => {
            Some(operands[if module.as_number(condition)? == 1 { 1 } else { 2 }])
        }
        Op::Binary { .. }
        | Op::FNeg(_)
        | Op::Cast { .. }
        | Op::ICmp { .. }
        | Op::FCmp { .. }
        | Op::Select { .. } => lane_by_lane(module, op, &operands, ty),
        Op::ExtractElement { index: at, .. } => module.member(operands[0], index(module, at)?),
        Op::ExtractValue { ref indices, .. } => {
            indices.iter().try_fold(operands[0], |whole, &at| module.member(whole, at.into()))
        }
        Op::InsertElement { index: at, .. } => {
            with_member(module, operands[0], &[index(module, at)?], operands[1])
        }
        Op::InsertValue { ref indices, .. } => {
            let indices: Vec<u64> = indices.iter().map(|&at| at.into()).collect();
            with_member(module, operands[0], &indices, operands[1])
        }
        Op::Shuffle { ref mask, .. } => shuffle(module, [operands[0], operands[1]], mask, ty),
        _ => None,
    }
}

/// Aggregates with more members than this are left alone.
const MAX_MEMBERS: u64 = 1024;

fn members(module: &mut Module, whole: ConstId) -> Option<Vec<ConstId>> {
    let count = module.types.member_count(module.constants.type_of(whole));
    (0..count.filter(|&count| count <= MAX_MEMBERS)?).map(|at| module.member(whole, at)).collect()
}

fn lane_by_lane(module: &mut Module, op: &Op, operands: &[ConstId], ty: TypeId) -> Option<ConstId> {
    let Type::Vector { element, .. } = module.types[ty] else {
        return lanes::fold(module, op, operands, ty);
    };
    let columns = operands.iter().map(|&id| members(module, id)).collect::<Option<Vec<_>>>()?;
    let lanes = (0..columns[0].len()).map(|lane| {
        let operands =
            columns.iter().map(|all| all.get(lane).copied()).collect::<Option<Vec<_>>>()?;
        lanes::fold(module, op, &operands, element)
    });
    let lanes = lanes.collect::<Option<_>>()?;
    Some(module.constant(ty, Constant::Aggregate(lanes)))
}

fn with_member(module: &mut Module, whole: ConstId, path: &[u64], new: ConstId) -> Option<ConstId> {
    let Some((&at, rest)) = path.split_first() else { return Some(new) };
    let mut members = members(module, whole)?;
    let member = members.get_mut(usize::try_from(at).ok()?)?;
    *member = with_member(module, *member, rest, new)?;
    Some(module.constant(module.constants.type_of(whole), Constant::Aggregate(members)))
}

fn shuffle(
    module: &mut Module,
    from: [ConstId; 2],
    mask: &[Option<u32>],
    ty: TypeId,
) -> Option<ConstId> {
    let all = [members(module, from[0])?, members(module, from[1])?].concat();
    let poison = module.constant(module.types.scalar(ty), Constant::Poison);
    let lanes =
        mask.iter().map(|lane| lane.map_or(Some(poison), |at| all.get(at as usize).copied()));
    Some(module.constant(ty, Constant::Aggregate(lanes.collect::<Option<_>>()?)))
}

fn bitcast(module: &mut Module, value: ConstId, ty: TypeId) -> Option<ConstId> {
    if let uniform @ (Constant::Undef | Constant::Poison | Constant::Zero) =
        &module.constants[value]
    {
        return Some(module.constant(ty, uniform.clone()));
    }
    let width = |ty| module.types.scalar_bits(ty).filter(|&bits| bits <= 64);
    let (from, to) = (width(module.constants.type_of(value))?, width(ty)?);
    let lanes: Vec<u128> = module.as_lanes(value.into())?.into_iter().collect::<Option<_>>()?;
    // The bits in the order that memory has them, which on a big-endian target is highest first.
    let big_endian = module.layout().big_endian;
    let place = |bit: u32, width: u32| if big_endian { width - 1 - bit } else { bit };
    let bits = lanes.iter().flat_map(|lane| (0..from).map(move |bit| lane >> place(bit, from) & 1));
    let bits: Vec<u128> = bits.collect();
    let lane = |bits: &[u128]| (0..).zip(bits).map(|(bit, one)| one << place(bit, to)).sum();
    let element = module.types.scalar(ty);
    let lanes: Vec<_> =
        bits.chunks(to as usize).map(|bits| module.number(element, lane(bits))).collect();
    match module.types.as_vector(ty) {
        Some((len, _)) if len as usize == lanes.len() => {
            Some(module.constant(ty, Constant::Aggregate(lanes)))
        }
        None if element == ty && lanes.len() == 1 => Some(lanes[0]),
        _ => None,
    }
}
