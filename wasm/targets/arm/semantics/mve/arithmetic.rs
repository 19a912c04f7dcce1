//! MVE's arithmetic: lane by lane, widening, narrowing, and on complex numbers.

use super::Name;
use crate::arm::semantics::mve::Predicated;
use passlens_exec::Bits;
use passlens_exec::lanes::float::Conversion;
use passlens_exec::lanes::{Lane, Operation, alternate};
use passlens_exec::machine::{Semantics, does};

pub fn decode(name: &Name) -> Option<Semantics> {
    let (stem, lane) = (&*name.stem, name.lane()?);
    let short = &stem[..stem.len().saturating_sub(1)];
    let unsigned = Lane::unsigned(lane.bits);
    match stem {
        "cvt" => convert(name),
        "rint" => lanewise(&format!("rint{}", name.form.to_lowercase()), [lane; 2], [0, 1, 2]),
        "movl" | "shll" | "qdmull" => widen(short, lane, name),
        "mullb" | "mullt" => widen(if name.is_polynomial { "pmul" } else { "mul" }, lane, name),
        "movn" | "qmovn" | "shrn" | "rshrn" | "qshrn" | "qrshrn" => {
            narrow(short, [lane, lane.halved()], name)
        }
        "qmovun" | "qshrun" | "qrshrun" => {
            narrow(&stem[..stem.len() - 2], [lane, unsigned.halved()], name)
        }
        "qshlu" => lanewise("qshl", [lane, unsigned], [0, 1, 2]),
        "mina" | "maxa" => {
            let operation = lane.operation(stem)?;
            does(move |cpu| {
                let sources = [(cpu.input(0), unsigned), (cpu.input(1), lane)];
                cpu.merge(unsigned, unsigned.map(128 / lane.bits, operation, &sources));
            })
        }
        // These multiply the destination, and add the scalar.
        "mlas" => lanewise("mla", [lane; 2], [1, 0, 2]),
        "fma" if name.form.ends_with('S') => lanewise("fma", [lane; 2], [1, 0, 2]),
        "qdmlash" | "qrdmlash" => lanewise(&stem.replace("sh", "h"), [lane; 2], [1, 0, 2]),
        "mla" | "fma" | "fms" | "qdmlah" | "qrdmlah" | "sli" | "sri" => {
            lanewise(stem, [lane; 2], [1, 2, 0])
        }
        "cadd" => complex_add([lane.operation("add")?, lane.operation("sub")?], lane),
        "hcadd" => complex_add([lane.operation("hadd")?, lane.operation("hsub")?], lane),
        "cmul" => complex_multiply(lane.operation("mul")?, lane, 0),
        "cmla" => complex_multiply(lane.operation("fma")?, lane, 1),
        _ if stem.contains("dmladh") || stem.contains("dmlsdh") => dual_product(stem, lane),
        _ => lanewise(stem, [lane; 2], [0, 1, 2]),
    }
}

/// `order` says which inputs are the two operands and the accumulator. Those that it lacks are zero.
fn lanewise(stem: &str, [from, to]: [Lane; 2], order: [usize; 3]) -> Option<Semantics> {
    let operation = from.operation(stem)?;
    does(move |cpu| {
        let source =
            |index| if index < cpu.input_count() { cpu.vector(index, from) } else { Bits::ZERO };
        cpu.merge(to, to.map(128 / to.bits, operation, &order.map(|index| (source(index), from))));
    })
}

/// Without a second input, a shift goes by the width of a lane.
fn widen(stem: &str, lane: Lane, name: &Name) -> Option<Semantics> {
    let (operation, wide, is_top) = (lane.operation(stem)?, lane.doubled(), name.is_top());
    does(move |cpu| {
        let second = if cpu.input_count() > 1 {
            cpu.vector(1, lane)
        } else {
            Bits::from(lane.bits).splat(lane.bits)
        };
        let sources = [cpu.input(0), second].map(|it| (alternate(it, lane.bits, is_top), lane));
        cpu.merge(wide, wide.map(128 / wide.bits, operation, &sources));
    })
}

/// Puts packed lanes into the even lanes of `old`, or into the odd ones.
fn interleave(old: Bits, packed: Bits, width: u32, is_top: bool) -> Bits {
    let place = |old: Bits, index| {
        old.with_field((index * 2 + u32::from(is_top)) * width, width, packed.lane(index, width))
    };
    (0..64 / width).fold(old, place)
}

fn narrow(stem: &str, [from, to]: [Lane; 2], name: &Name) -> Option<Semantics> {
    let (operation, is_top) = (from.operation(stem)?, name.is_top());
    does(move |cpu| {
        let amount = if cpu.input_count() > 2 { cpu.vector(2, from) } else { Bits::ZERO };
        let packed = to.map(128 / from.bits, operation, &[(cpu.input(1), from), (amount, from)]);
        cpu.merge(to, interleave(cpu.input(0), packed, to.bits, is_top));
    })
}

fn convert(name: &Name) -> Option<Semantics> {
    let &[to, from] = &name.types[..] else { return None };
    let (conversion, is_top) = (Conversion::new(from, to, &name.form), name.is_top());
    does(move |cpu| {
        let result = if from.bits > to.bits {
            interleave(cpu.input(0), conversion.of_each(4, cpu.input(1)), 16, is_top)
        } else if from.bits < to.bits {
            conversion.of_each(4, alternate(cpu.last_input(), 16, is_top))
        } else {
            let fraction_bits = if cpu.input_count() > 1 { (cpu.number(1) & 63) as i32 } else { 0 };
            Conversion { fraction_bits, ..conversion }.of_each(128 / to.bits, cpu.input(0))
        };
        cpu.merge(to, result);
    })
}

fn complex_add(operations: [Operation; 2], lane: Lane) -> Option<Semantics> {
    does(move |cpu| cpu.merge(lane, complex_sum(operations, lane, cpu.inputs())))
}

/// The second operand is turned by 90 degrees or, if the third is 1, by 270.
pub fn complex_sum([add, sub]: [Operation; 2], lane: Lane, [a, b, turn]: [Bits; 3]) -> Bits {
    let result = |index: u32| {
        let sources = [a.lane(index, lane.bits), b.lane(index ^ 1, lane.bits)].map(|it| (it, lane));
        lane.apply(if (index ^ turn.value as u32) & 1 == 0 { sub } else { add }, &sources)
    };
    Bits::join(lane.bits, (0..128 / lane.bits).map(result))
}

/// Half of a complex product: one part of the first operand, times the second turned by right angles.
fn complex_multiply(operation: Operation, lane: Lane, first: usize) -> Option<Semantics> {
    does(move |cpu| {
        let (turns, bits) = (cpu.number(first + 2) & 3, lane.bits);
        let result = |index: u32| {
            let is_negated = if index & 1 == 0 { matches!(turns, 1 | 2) } else { turns >= 2 };
            let a = cpu.input(first).lane(index & !1 | turns & 1, bits);
            let b = cpu.input(first + 1).lane(index ^ turns & 1, bits)
                ^ Bits::from(is_negated) << (bits - 1);
            let sum = if first == 1 { cpu.input(0).lane(index, bits) } else { Bits::ZERO };
            lane.apply(operation, &[a, b, sum].map(|it| (it, lane)))
        };
        cpu.merge(lane, Bits::join(bits, (0..128 / bits).map(result)));
    })
}

/// `vqdmladh` and its like write the even lanes, or with `x` the odd ones.
fn dual_product(stem: &str, lane: Lane) -> Option<Semantics> {
    let (bits, exchanges, subtracts) =
        (lane.bits, u32::from(stem.ends_with('x')), stem.contains("mls"));
    let half = i128::from(stem.starts_with("qr")) << (bits - 1);
    does(move |cpu| {
        let factors =
            |at: u32| [cpu.input(1).lane(at, bits), cpu.input(2).lane(at ^ exchanges, bits)];
        let result = |index: u32| {
            let ([a, b], [c, d]) = (factors(index), factors(index ^ 1));
            Bits::derive([a, b, c, d], |factors| {
                let [a, b, c, d] = factors.map(|it| lane.number(it));
                let sum = if subtracts { a * b - c * d } else { a * b + c * d };
                lane.saturate((2 * sum + half) >> bits) as u128
            })
        };
        let pick = |at| if at % 2 == exchanges { result(at) } else { cpu.input(0).lane(at, bits) };
        cpu.merge(lane, Bits::join(bits, (0..128 / bits).map(pick)));
    })
}
