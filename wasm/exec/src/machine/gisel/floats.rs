//! Floating point of 16, 32 and 64 bits. A type does not say that it is a float; the opcode does.

use passlens_ir::FloatPredicate;
use passlens_mir::{Inst, Operand};

use super::{each, on_lanes, promised};
use crate::Bits;
use crate::bits::ones;
use crate::lanes::float::Conversion;
use crate::lanes::{Lane, Operation};
use crate::machine::leeway::Leeway;
use crate::machine::registers::Look;
use crate::machine::{Cpu, Semantics};

pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    let (name, leeway) = (name.trim_start_matches("STRICT_"), Leeway(inst.flags));
    let sign = |cpu: &Cpu| Bits::of(1 << (cpu.lane_bits(0) - 1));
    match name {
        "FNEG" => each(move |cpu, [a]| a ^ sign(cpu)),
        "FABS" => each(move |cpu, [a]| a & !sign(cpu)),
        "FCOPYSIGN" => each(move |cpu, [a, b]| {
            a.blend(sign(cpu), b.bit(cpu.lane_bits(2) - 1).sign_extended(1))
        }),
        "FCMP" => compare(inst, leeway),
        "IS_FPCLASS" => with_float(1, |cpu, lane| {
            let is_among = |[a, mask]: [u128; 2]| mask >> class(lane, a) & 1;
            cpu.map_lanes(0, |cpu, inputs| cpu.truth(Bits::derive(inputs, is_among)));
        }),
        _ => conversion(name, leeway).or_else(|| arithmetic(name, leeway)),
    }
}

/// Gives the type of the float at a position.
pub fn with_float(position: usize, of: impl Fn(&mut Cpu, Lane) + 'static) -> Option<Semantics> {
    on_lanes(move |cpu| match cpu.lane_bits(position) {
        bits @ (16 | 32 | 64) => of(cpu, Lane::float(bits)),
        _ => cpu.refuse_types(),
    })
}

/// One lane of the operation that an opcode names.
pub fn operation(name: &str, leeway: Leeway) -> Option<impl Fn(Lane, &[Bits]) -> Bits + use<>> {
    let stem = match name {
        "FADD" | "FSUB" | "FMUL" | "FDIV" | "FREM" | "FSQRT" => &name[1..].to_lowercase(),
        "FMA" => "fma",
        "FMAD" => "mla",
        "FMINIMUM" => "min",
        "FMAXIMUM" => "max",
        "FMINNUM" | "FMINNUM_IEEE" | "FMINIMUMNUM" => "minnm",
        "FMAXNUM" | "FMAXNUM_IEEE" | "FMAXIMUMNUM" => "maxnm",
        "FCEIL" => "rintp",
        "FFLOOR" => "rintm",
        "INTRINSIC_TRUNC" => "rintz",
        "INTRINSIC_ROUND" => "rinta",
        "FRINT" | "FNEARBYINT" | "INTRINSIC_ROUNDEVEN" => "rintn",
        "FCANONICALIZE" => "mov",
        _ => return None,
    };
    let operation: Operation = Lane::float(64).operation(stem)?;
    // Of two zeros, these may give either.
    let mixes_zeros = matches!(name, "FMINNUM" | "FMAXNUM");
    Some(move |lane: Lane, inputs: &[Bits]| {
        let sources: Vec<_> = inputs.iter().map(|&bits| (bits, lane)).collect();
        let result = leeway.apply(lane, operation, &sources);
        match inputs {
            [a, b] if mixes_zeros && (a.value | b.value) & ones(lane.bits - 1) == 0 => {
                Bits { undefined: result.undefined | (a.value ^ b.value), ..result }
            }
            _ => result,
        }
    })
}

fn arithmetic(name: &str, leeway: Leeway) -> Option<Semantics> {
    let operation = operation(name, leeway)?;
    with_float(0, move |cpu, lane| {
        cpu.look = Some(Look { lane, active: None });
        cpu.map_lanes(0, |cpu, inputs: [Bits; 3]| {
            operation(lane, &inputs[..cpu.input_count().min(3)])
        });
    })
}

fn compare(inst: &Inst, leeway: Leeway) -> Option<Semantics> {
    let Operand::FloatPredicate(word) = inst.operands.get(1)? else { return None };
    let predicate = FloatPredicate::parse(word)?;
    with_float(2, move |cpu, lane| {
        let holds = |[a, b]: [u128; 2]| predicate.accepts(lane.order(a as i128, b as i128)).into();
        cpu.map_lanes(0, |cpu, inputs: [Bits; 2]| {
            cpu.truth(Bits::derive(inputs.map(|it| leeway.input((it, lane))), holds))
        });
    })
}

/// The position of its bit in the mask of `G_IS_FPCLASS`.
fn class(lane: Lane, bits: u128) -> u32 {
    let [infinity, nan] = [f64::INFINITY, f64::NAN].map(|it| lane.round(it).unwrap_or_default());
    let from_zero = match bits & ones(lane.bits - 1) {
        size if size > infinity => return (size >= nan & ones(lane.bits - 1)).into(),
        0 => 0,
        size if size & infinity == 0 => 1,
        size => 2 + u32::from(size == infinity),
    };
    if bits >> (lane.bits - 1) != 0 { 5 - from_zero } else { 6 + from_zero }
}

fn conversion(name: &str, leeway: Leeway) -> Option<Semantics> {
    // Whether each side is a signed integer, unless it is a float.
    let (from, to, mode) = match name {
        "FPEXT" | "FPTRUNC" => (None, None, ""),
        "SITOFP" | "UITOFP" => (Some(name == "SITOFP"), None, ""),
        "FPTOSI" | "FPTOSI_SAT" => (None, Some(true), ""),
        "FPTOUI" | "FPTOUI_SAT" => (None, Some(false), ""),
        "LROUND" | "LLROUND" => (None, Some(true), "a"),
        "INTRINSIC_LRINT" | "INTRINSIC_LLRINT" => (None, Some(true), "n"),
        _ => return None,
    };
    let must_fit = to.is_some() && !name.ends_with("SAT");
    on_lanes(move |cpu| {
        let lane = |position, is_signed: Option<bool>| match (cpu.lane_bits(position), is_signed) {
            (bits @ ..=64, Some(is_signed)) => Some(Lane::integer(bits, is_signed)),
            (bits @ (16 | 32 | 64), None) => Some(Lane::float(bits)),
            _ => None,
        };
        let Some((from, to)) = lane(1, from).zip(lane(0, to)) else { return cpu.refuse_types() };
        let conversion = Conversion::new(from, to, mode);
        cpu.look = Some(Look { lane: to, active: None });
        cpu.map_lanes(0, |_, [a]| {
            let whole = (conversion.rounding)(from.operand(a.value as i128));
            let fits = !whole.is_nan() && to.saturate(whole as i128) == whole as i128;
            promised(fits || !must_fit, leeway.convert(conversion, a))
        });
    })
}
