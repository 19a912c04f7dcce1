//! The intrinsics that LLVM has dropped without a conversion, as what they meant.
//!
//! LLVM 22 takes a call of one for a call of an ordinary function, which nothing defines.

use crate::BinaryOp::{self, Add, LShr, Mul, Shl, Sub};
use crate::CastOp::{self, SExt, Trunc, ZExt};
use crate::{Builder, Constant, Function, InstId, Module, Op, Type, TypeId, Value};

#[derive(Clone, Copy)]
enum Meaning {
    /// Shifts right by the negated second operand, then narrows.
    ShiftNarrow,
    /// The high half of each lane of a sum or difference.
    HighHalf(BinaryOp),
    Cast(CastOp),
    /// Widens the narrow operands of an operation.
    Long(CastOp, BinaryOp),
    /// Adds a widened product to the first operand, or subtracts it.
    Accumulate(CastOp, BinaryOp),
    /// Applies this saturating intrinsic to the first operand and `vqdmull` of the others.
    Saturate(&'static str),
    Renamed(&'static str),
}

fn meaning(name: &str) -> Option<Meaning> {
    let extension = if name.ends_with('s') { SExt } else { ZExt };
    Some(match name.strip_prefix("arm.")? {
        "vctp8" => Meaning::Renamed("arm.mve.vctp8"),
        "vctp16" => Meaning::Renamed("arm.mve.vctp16"),
        "vctp32" => Meaning::Renamed("arm.mve.vctp32"),
        "neon.vacged" | "neon.vacgeq" => Meaning::Renamed("arm.neon.vacge"),
        "neon.vacgtd" | "neon.vacgtq" => Meaning::Renamed("arm.neon.vacgt"),
        "neon.vshiftn" => Meaning::ShiftNarrow,
        "neon.vaddhn" => Meaning::HighHalf(Add),
        "neon.vsubhn" => Meaning::HighHalf(Sub),
        "neon.vmovn" => Meaning::Cast(Trunc),
        "neon.vmovls" | "neon.vmovlu" => Meaning::Cast(extension),
        "neon.vshiftls" | "neon.vshiftlu" => Meaning::Long(extension, Shl),
        "neon.vaddls" | "neon.vaddlu" | "neon.vaddws" | "neon.vaddwu" => {
            Meaning::Long(extension, Add)
        }
        "neon.vsubls" | "neon.vsublu" | "neon.vsubws" | "neon.vsubwu" => {
            Meaning::Long(extension, Sub)
        }
        "neon.vmlals" | "neon.vmlalu" => Meaning::Accumulate(extension, Add),
        "neon.vmlsls" | "neon.vmlslu" => Meaning::Accumulate(extension, Sub),
        "neon.vqdmlal" => Meaning::Saturate("sadd.sat"),
        "neon.vqdmlsl" => Meaning::Saturate("ssub.sat"),
        _ => return None,
    })
}

pub fn is_retired(name: &str) -> bool {
    meaning(name).is_some()
}

/// If `id` calls a retired intrinsic, makes it the last of the instructions that mean the same,
/// and gives the others.
pub fn expand_retired(
    module: &mut Module,
    function: &mut Function,
    id: InstId,
) -> Option<Vec<InstId>> {
    let Op::Call(call) = &function[id].op else { return None };
    let (meaning, args, ty) = (meaning(module.intrinsic(call)?)?, call.values(), function[id].ty);
    let mut builder = Builder::before(module, function, id);
    let op = expansion(&mut builder, meaning, &args, ty)?;
    builder.function[id].op = op;
    Some(builder.made)
}

/// Each operand's lanes as a multiple of half the result's: 1 is narrow, 2 the same, 4 wide.
fn widths(builder: &Builder, args: &[Value], result: TypeId) -> Option<Vec<u32>> {
    let types = &builder.module.types;
    let lanes = |ty| match types.as_vector(ty).map(|(len, element)| (len, &types[element]))? {
        (len, Type::Int(bits @ 8..=64)) if bits.is_power_of_two() => Some((len, *bits)),
        _ => None,
    };
    let (len, bits) = lanes(result)?;
    let width =
        |&arg| lanes(builder.type_of(arg)).filter(|own| own.0 == len).map(|own| 2 * own.1 / bits);
    args.iter().map(width).collect()
}

/// `None`, with nothing made, if the types are not those that the intrinsic had.
fn expansion(builder: &mut Builder, meaning: Meaning, args: &[Value], ty: TypeId) -> Option<Op> {
    if let Meaning::Renamed(name) = meaning {
        return Some(builder.intrinsic_op(name, ty, args));
    }
    let narrowed = |value| Op::Cast { op: Trunc, value };
    Some(match (meaning, &widths(builder, args, ty)?[..]) {
        (Meaning::ShiftNarrow, [4, 4]) => narrowed(shift_right(builder, args[0], args[1])),
        (Meaning::HighHalf(op), [4, 4]) => {
            let half = builder.module.types.scalar_bits(ty)?;
            let whole = builder.binary(op, args[0], args[1]);
            let half = builder.number(builder.type_of(whole), half.into());
            narrowed(builder.binary(LShr, whole, half))
        }
        (Meaning::Cast(op @ Trunc), [4]) | (Meaning::Cast(op @ (SExt | ZExt)), [1]) => {
            Op::Cast { op, value: args[0] }
        }
        (Meaning::Long(cast, op), [1 | 2, 1]) => Op::Binary {
            op,
            lhs: widen(builder, cast, args[0], ty),
            rhs: widen(builder, cast, args[1], ty),
        },
        (Meaning::Accumulate(cast, op), [2, 1, 1]) => {
            let [a, b] = [args[1], args[2]].map(|factor| widen(builder, cast, factor, ty));
            Op::Binary { op, lhs: args[0], rhs: builder.binary(Mul, a, b) }
        }
        (Meaning::Saturate(name), [2, 1, 1]) => {
            let product = builder.intrinsic("arm.neon.vqdmull", ty, &args[1..]);
            builder.intrinsic_op(name, ty, &[args[0], product])
        }
        _ => return None,
    })
}

fn widen(builder: &mut Builder, op: CastOp, value: Value, ty: TypeId) -> Value {
    if builder.type_of(value) == ty {
        value
    } else {
        builder.add_or_fold(Op::Cast { op, value }, ty)
    }
}

fn shift_right(builder: &mut Builder, value: Value, negated: Value) -> Value {
    let ty = builder.type_of(value);
    let zero = builder.module.constant(ty, Constant::Zero).into();
    let amount = builder.add_or_fold(Op::Binary { op: Sub, lhs: zero, rhs: negated }, ty);
    builder.binary(LShr, value, amount)
}
