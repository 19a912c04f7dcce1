//! NEON's arithmetic, lane by lane and in pairs.

use crate::arm::semantics::mve::complex_sum;
use crate::arm::semantics::neon::Doubles;
use passlens_exec::Bits;
use passlens_exec::lanes::float::Conversion;
use passlens_exec::lanes::{Lane, alternate};
use passlens_exec::machine::{Semantics, does};

/// An operation, with the types of its first input, its second, and its result.
fn types_of(stem: &str, lane: Lane) -> (&str, [Lane; 3]) {
    let (wide, narrow) = (lane.doubled(), lane.halved());
    let short = &stem[..stem.len().saturating_sub(1)];
    match stem {
        "addl" | "subl" | "abdl" | "abal" | "mull" | "mlal" | "mlsl" | "movl" | "shll"
        | "qdmull" | "qdmlal" | "qdmlsl" | "pmull" => (short, [lane, lane, wide]),
        "addw" | "subw" => (short, [wide, lane, wide]),
        "addhn" | "subhn" | "raddhn" | "rsubhn" | "movn" | "qmovn" | "shrn" | "rshrn" | "qshrn"
        | "qrshrn" => (short, [lane, lane, narrow]),
        "qmovun" | "qshrun" | "qrshrun" => {
            (&stem[..stem.len() - 2], [lane, lane, Lane::unsigned(narrow.bits)])
        }
        "qshlu" => (short, [lane, lane, Lane::unsigned(lane.bits)]),
        _ => (stem, [lane; 3]),
    }
}

pub fn decode(stem: &str, types: &[Lane], name: &str) -> Option<Semantics> {
    let lane = *types.first()?;
    if let (Some(mode), Some(&from)) = (stem.strip_prefix("cvt"), types.get(1)) {
        return convert(Conversion::new(from, lane, mode));
    }
    let is_polynomial = name.starts_with("VMULp") || name.starts_with("VMULLp");
    match stem {
        "padd" | "pmin" | "pmax" => pairwise(&stem[1..], lane),
        "sdot" | "udot" | "usdot" | "sudot" => dot_product(stem, name.ends_with('I')),
        "cadd" => complex_add(lane),
        "paddl" | "padal" => pairwise_long(lane),
        _ if is_polynomial => lanewise(&format!("p{stem}"), lane, false),
        _ => lanewise(stem, lane, name.contains("sl")),
    }
}

/// An accumulator comes first. The second operand may be an immediate, one lane, or an implied zero.
fn lanewise(stem: &str, lane: Lane, is_by_lane: bool) -> Option<Semantics> {
    let (stem, [first, second, result]) = types_of(stem, lane);
    let operation = lane.operation(stem)?;
    does(move |cpu| {
        let count = cpu.input_count() - usize::from(is_by_lane).min(cpu.input_count());
        let start = usize::from(count == 3);
        let b = match cpu.input(start + 1) {
            _ if count == 1 => Bits::ZERO,
            b if is_by_lane => b.lane(cpu.number(count), second.bits).splat(second.bits),
            b if !cpu.is_reg_input(start + 1) => b.splat(second.bits),
            b => b,
        };
        let sum = if count == 3 { cpu.input(0) } else { Bits::ZERO };
        let sources = [(cpu.input(start), first), (b, second), (sum, result)];
        cpu.show_as(result);
        cpu.output(0, result.map(cpu.width(0).min(128) / result.bits, operation, &sources));
    })
}

fn pairwise(stem: &str, lane: Lane) -> Option<Semantics> {
    let operation = lane.operation(stem)?;
    does(move |cpu| {
        let both = Bits::join(64, cpu.inputs::<2>());
        let sources = [false, true].map(|odd| (alternate(both, lane.bits, odd), lane));
        cpu.show_as(lane);
        cpu.output(0, lane.map(64 / lane.bits, operation, &sources));
    })
}

fn pairwise_long(lane: Lane) -> Option<Semantics> {
    let (operation, wide) = (lane.operation("ada")?, lane.doubled());
    does(move |cpu| {
        let sum = if cpu.input_count() == 2 { cpu.input(0) } else { Bits::ZERO };
        let [even, odd] =
            [false, true].map(|odd| (alternate(cpu.last_input(), lane.bits, odd), lane));
        cpu.show_as(wide);
        cpu.output(
            0,
            wide.map(cpu.width(0).min(128) / wide.bits, operation, &[even, odd, (sum, wide)]),
        );
    })
}

fn convert(conversion: Conversion) -> Option<Semantics> {
    does(move |cpu| {
        let fraction_bits = if cpu.input_count() > 1 { (cpu.number(1) & 127) as i32 } else { 0 };
        let count = cpu.width(0).min(128) / conversion.to.bits;
        cpu.show_as(conversion.to);
        cpu.output(0, Conversion { fraction_bits, ..conversion }.of_each(count, cpu.input(0)));
    })
}

/// The stem says whether each operand is signed, in one letter if both are alike.
fn dot_product(stem: &str, is_by_lane: bool) -> Option<Semantics> {
    let signs = [stem.starts_with('s'), stem.ends_with("sdot")];
    does(move |cpu| {
        let second =
            if is_by_lane { cpu.input(2).lane(cpu.number(3), 32).splat(32) } else { cpu.input(2) };
        let product = |at| {
            cpu.input(1).lane(at, 8).extended(8, signs[0])
                * second.lane(at, 8).extended(8, signs[1])
        };
        let word = |at: u32| {
            (at * 4..at * 4 + 4).fold(cpu.input(0).lane(at, 32), |sum, it| sum + product(it))
        };
        let sums = Bits::join(32, (0..cpu.width(0).min(128) / 32).map(word));
        cpu.show_as(Lane::signed(32));
        cpu.output(0, sums);
    })
}

fn complex_add(lane: Lane) -> Option<Semantics> {
    let operations = [lane.operation("add")?, lane.operation("sub")?];
    does(move |cpu| {
        let sum = complex_sum(operations, lane, cpu.inputs());
        cpu.show_as(lane);
        cpu.output(0, sum);
    })
}
