//! Integer multiplication and division, with the DSP forms.

use crate::arm::reg::CPSR;

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Semantics, does, flags};

/// The low half or the high half, with its sign.
fn half(word: Bits, is_top: bool) -> Bits {
    word.lane(is_top.into(), 16).sign_extended(16)
}

pub fn decode(stem: &str) -> Option<Semantics> {
    let signed = |word: Bits| word.sign_extended(32);
    match stem {
        "MLA" => accumulate(|a, b| a * b, false),
        "MLS" => accumulate(|a, b| Bits::ZERO - a * b, false),
        "UMULL" | "UMLAL" => accumulate(|a, b| a * b, true),
        "SMULL" | "SMLAL" => accumulate(move |a, b| signed(a) * signed(b), true),
        "UMAAL" => does(|cpu| {
            let [a, b, low, high] = cpu.inputs();
            cpu.output_pair(a * b + low + high);
        }),
        "SDIV" | "UDIV" => {
            let lane = Lane::integer(32, stem == "SDIV");
            does(move |cpu| {
                let sources = cpu.inputs::<2>().map(|it| (it, lane));
                cpu.output(0, lane.apply(|_, [a, b, _]| a.checked_div(b).unwrap_or(0), &sources));
            })
        }
        _ if stem.starts_with("SMM") => most_significant(stem),
        _ => of_halves(stem).and_then(|(product, is_long)| accumulate(product, is_long)),
    }
}

/// Adds the product to the inputs that follow its factors, if any do.
fn accumulate(product: impl Fn(Bits, Bits) -> Bits + 'static, is_long: bool) -> Option<Semantics> {
    does(move |cpu| {
        let sum = Bits::join(32, (2..cpu.input_count()).map(|index| cpu.input(index)));
        let result = sum + product(cpu.input(0), cpu.input(1));
        if is_long {
            cpu.output_pair(result)
        } else {
            cpu.output(0, result)
        }
        if super::alu::sets_flags(cpu.inst()) {
            let result = result.low(if is_long { 64 } else { 32 });
            let sign_and_zero = [result.is_zero(), result.bit(if is_long { 63 } else { 31 })];
            cpu.set_reg(
                CPSR,
                cpu.reg(CPSR).with_field(flags::ZERO, 2, Bits::join(1, sign_and_zero)),
            );
        }
    })
}

fn most_significant(stem: &str) -> Option<Semantics> {
    let (subtracts, rounding) = (stem.starts_with("SMMLS"), Bits::from(stem.ends_with('R')) << 31);
    does(move |cpu| {
        let product = cpu.input(0).sign_extended(32) * cpu.input(1).sign_extended(32);
        let sum = if cpu.input_count() > 2 { cpu.input(2) << 32 } else { Bits::ZERO };
        cpu.output(0, (if subtracts { sum - product } else { sum + product } + rounding) >> 32);
    })
}

/// What is added to the accumulator, and whether that has two words.
type Product = (Box<dyn Fn(Bits, Bits) -> Bits>, bool);

pub fn of_halves(stem: &str) -> Option<Product> {
    single(stem).or_else(|| dual(stem))
}

/// `SMULBT`, `SMLAWB`, `SMLALTT` and their like.
fn single(stem: &str) -> Option<Product> {
    let is_long = stem.len() == 7 && stem.starts_with("SMLAL");
    let (family, parts) = stem.split_at_checked(if is_long { 5 } else { 4 })?;
    let &[first @ (b'B' | b'T' | b'W'), second @ (b'B' | b'T')] = parts.as_bytes() else {
        return None;
    };
    ["SMUL", "SMLA", "SMLAL"].contains(&family).then_some(())?;
    let product = move |a: Bits, b| match first {
        b'W' => (a.sign_extended(32) * half(b, second == b'T')) >> 16,
        _ => half(a, first == b'T') * half(b, second == b'T'),
    };
    Some((Box::new(product), is_long))
}

/// The sum or the difference of two products of halves.
fn dual(stem: &str) -> Option<Product> {
    let (exchanges, family) = (stem.ends_with('X'), stem.trim_end_matches('X'));
    let subtracts = matches!(family, "SMUSD" | "SMLSD" | "SMLSLD");
    (subtracts || matches!(family, "SMUAD" | "SMLAD" | "SMLALD")).then_some(())?;
    let product = move |a, b| {
        let [low, high] = [false, true].map(|top| half(a, top) * half(b, top != exchanges));
        if subtracts { low - high } else { low + high }
    };
    Some((Box::new(product), family.ends_with("LD")))
}
