//! Integers and pointers.

use std::cmp::Ordering;

use passlens_ir::{IntPredicate, sign_extend};
use passlens_mir::{Inst, InstFlags, Operand};

use super::{any_extended, each, on_lanes, promised};
use crate::Bits;
use crate::bits::ones;
use crate::lanes::Lane;
use crate::machine::{Cpu, Semantics};
use crate::world::End;

pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    (casts(name, inst.flags))
        .or_else(|| arithmetic(name, inst.flags))
        .or_else(|| bits(name, inst.flags))
        .or_else(|| comparison(name, inst))
        .or_else(|| with_sign(name))
}

fn order([a, b]: [Bits; 2], width: u32, is_signed: bool) -> Ordering {
    let signed = |bits: Bits| sign_extend(bits.value, width);
    if is_signed { signed(a).cmp(&signed(b)) } else { a.value.cmp(&b.value) }
}

fn shifted_right(bits: Bits, amount: u32, width: u32, is_signed: bool) -> Bits {
    let signed = |bits| (sign_extend(bits, width) >> amount.min(127)) as u128;
    if is_signed { bits.rearranged(signed) } else { bits.low(width) >> amount }.low(width)
}

/// The upper half of a product of `width` bits.
fn high_product(inputs: [Bits; 2], width: u32, is_signed: bool) -> Bits {
    let high = |[a, b]: [u128; 2]| {
        let ([a0, a1], [b0, b1]) = ([a & ones(64), a >> 64], [b & ones(64), b >> 64]);
        let middle = ((a0 * b0) >> 64) + ((a1 * b0) & ones(64)) + ((a0 * b1) & ones(64));
        let top = a1 * b1 + ((a1 * b0) >> 64) + ((a0 * b1) >> 64) + (middle >> 64);
        let unsigned = top.unbounded_shl(128 - width) | a.wrapping_mul(b).unbounded_shr(width);
        let excess = |a: u128, b| if is_signed && a >> (width - 1) != 0 { b } else { 0 };
        unsigned.wrapping_sub(excess(a, b)).wrapping_sub(excess(b, a))
    };
    Bits::derive(inputs, high).low(width)
}

/// The result of `ADD`, `SUB` or `MUL`, and whether it overflows.
fn checked(stem: &str, [a, b, carry]: [Bits; 3], width: u32, is_signed: bool) -> [Bits; 2] {
    let top = |bits: Bits| bits.bit(width - 1);
    if stem == "MUL" {
        let (low, high) = ((a * b).low(width), high_product([a, b], width, is_signed));
        let extension = if is_signed { top(low).sign_extended(1).low(width) } else { Bits::ZERO };
        return [low, !(high ^ extension).is_zero()];
    }
    let (b, carry) = if stem == "SUB" { (!b, !carry) } else { (b, carry) };
    let sum = (a + b + carry.bit(0)).low(width);
    let overflow = match (is_signed, top(a & b | (a | b) & !sum)) {
        (true, _) => top((a ^ sum) & (b ^ sum)),
        (false, carry) => {
            if stem == "SUB" {
                !carry
            } else {
                carry
            }
        }
    };
    [sum, overflow]
}

fn casts(name: &str, flags: InstFlags) -> Option<Semantics> {
    let has = move |flag| flags.contains(flag);
    let size = |cpu: &Cpu| (cpu.get(2).value as u32).clamp(1, 128);
    match name {
        "ANYEXT" => each(|cpu, [a]| any_extended(a, cpu.lane_bits(1))),
        "SEXT" => each(|cpu, [a]| a.sign_extended(cpu.lane_bits(1))),
        "ZEXT" | "TRUNC" | "INTTOPTR" | "PTRTOINT" | "ADDRSPACE_CAST" => each(move |cpu, [a]| {
            let (from, to) = (cpu.lane_bits(1), cpu.lane_bits(0));
            let is_lost = |is_signed| a.extended(to, is_signed).low(from).value != a.value;
            let is_broken = has(InstFlags::NON_NEGATIVE) && a.bit(from - 1).value != 0
                || has(InstFlags::NO_SIGNED_WRAP) && is_lost(true)
                || has(InstFlags::NO_UNSIGNED_WRAP) && is_lost(false);
            promised(!is_broken, a)
        }),
        "SEXT_INREG" => each(move |cpu, [a]| a.sign_extended(size(cpu))),
        // They become copies, so the value stays as it is.
        "ASSERT_SEXT" | "ASSERT_ZEXT" => {
            let is_signed = name == "ASSERT_SEXT";
            each(move |cpu, [a]| {
                let holds = a.extended(size(cpu), is_signed).low(cpu.lane_bits(0)).value == a.value;
                if holds { a } else { a.forgotten() }
            })
        }
        "ASSERT_ALIGN" => {
            each(
                |_, [a, alignment]| {
                    if a.value.is_multiple_of(alignment.value) { a } else { a.forgotten() }
                },
            )
        }
        "TRUNC_SSAT_S" | "TRUNC_SSAT_U" | "TRUNC_USAT_U" => {
            let (reads_signed, is_signed) = (name.contains("SSAT"), name.ends_with('S'));
            shared("qmov", reads_signed, is_signed)
        }
        _ => None,
    }
}

/// One of the operations on lanes that the vector units have too.
fn shared(stem: &str, reads_signed: bool, is_signed: bool) -> Option<Semantics> {
    let operation = Lane::signed(64).operation(stem)?;
    on_lanes(move |cpu| {
        let from = Lane::integer(cpu.lane_bits(1), reads_signed);
        let to = Lane::integer(cpu.lane_bits(0), is_signed);
        match (from.bits, cpu.input_count()) {
            (65.., _) => cpu.refuse_types(),
            (_, 1) => cpu.map_lanes(0, |_, [a]| to.apply(operation, &[(a, from)])),
            _ => cpu.map_lanes(0, |_, [a, b]| to.apply(operation, &[(a, from), (b, from)])),
        }
    })
}

fn arithmetic(name: &str, flags: InstFlags) -> Option<Semantics> {
    let wrapping = |stem: &'static str| {
        each(move |cpu, [a, b]| {
            let of = |is_signed| checked(stem, [a, b, Bits::ZERO], cpu.lane_bits(0), is_signed);
            let breaks = |flag, is_signed| flags.contains(flag) && of(is_signed)[1].value & 1 != 0;
            let is_broken = breaks(InstFlags::NO_SIGNED_WRAP, true)
                || breaks(InstFlags::NO_UNSIGNED_WRAP, false);
            promised(!is_broken, of(false)[0])
        })
    };
    match name {
        "ADD" => wrapping("ADD"),
        "SUB" => wrapping("SUB"),
        "MUL" => wrapping("MUL"),
        "PTR_ADD" => each(|cpu, [base, offset]| base + offset.sign_extended(cpu.lane_bits(2))),
        "ABS" => each(|cpu, [a]| a.bit(cpu.lane_bits(0) - 1).choose(Bits::ZERO - a, a)),
        "ABDS" | "ABDU" => shared("abd", name == "ABDS", false),
        "SELECT" => each(|_, [condition, a, b]| condition.choose(a, b)),
        _ => None,
    }
}

fn bits(name: &str, flags: InstFlags) -> Option<Semantics> {
    let has = move |flag| flags.contains(flag);
    let count = |of: fn(u128, u32) -> u32| {
        let rules_out_zero = name.ends_with("UNDEF");
        each(move |cpu, [a]| {
            let count = Bits::from(of(a.value, cpu.lane_bits(1))).tainted_by([a]);
            promised(a.value != 0 || !rules_out_zero, count)
        })
    };
    match name {
        "AND" | "PTRMASK" => each(|_, [a, b]| a & b),
        "OR" => each(move |_, [a, b]| {
            let shared = a & b;
            promised(!has(InstFlags::DISJOINT) || shared.value & !shared.undefined == 0, a | b)
        }),
        "XOR" => each(|_, [a, b]| a ^ b),
        "SHL" | "LSHR" | "ASHR" => {
            let (goes_left, is_signed) = (name == "SHL", name == "ASHR");
            each(move |cpu, [a, by]| {
                let width = cpu.lane_bits(0);
                let (amount, right) = (by.value.min(width.into()) as u32, shifted_right);
                let result =
                    if goes_left { a << amount } else { right(a, amount, width, is_signed) };
                let loses = |is_signed| !a.allows(right(result, amount, width, is_signed));
                let is_broken = amount == width
                    || has(InstFlags::EXACT) && !a.low(amount).allows(Bits::ZERO)
                    || has(InstFlags::NO_SIGNED_WRAP) && goes_left && loses(true)
                    || has(InstFlags::NO_UNSIGNED_WRAP) && goes_left && loses(false);
                promised(!is_broken, result).tainted_by([by])
            })
        }
        "ROTL" | "ROTR" => {
            let goes_left = name == "ROTL";
            each(move |cpu, [a, by]| funnel([a, a, by], cpu.lane_bits(0), goes_left))
        }
        "FSHL" | "FSHR" => {
            let goes_left = name == "FSHL";
            each(move |cpu, inputs| funnel(inputs, cpu.lane_bits(0), goes_left))
        }
        "CTPOP" => count(|a, _| a.count_ones()),
        "CTLZ" | "CTLZ_ZERO_UNDEF" => count(|a, width| a.leading_zeros() - (128 - width)),
        "CTTZ" | "CTTZ_ZERO_UNDEF" => count(|a, width| a.trailing_zeros().min(width)),
        "BSWAP" => each(|cpu, [a]| a.reversed(8, cpu.lane_bits(0))),
        "BITREVERSE" => each(|cpu, [a]| a.reversed(1, cpu.lane_bits(0))),
        _ => None,
    }
}

fn funnel([high, low, by]: [Bits; 3], width: u32, goes_left: bool) -> Bits {
    let amount = (by.value % u128::from(width)) as u32;
    let left = if goes_left { amount } else { width - amount };
    (high << left | low >> (width - left)).tainted_by([by])
}

fn comparison(name: &str, inst: &Inst) -> Option<Semantics> {
    let ("ICMP", Some(Operand::IntPredicate(word))) = (name, inst.operands.get(1)) else {
        return None;
    };
    let (predicate, has_one_sign) =
        (IntPredicate::parse(word)?, inst.flags.contains(InstFlags::SAME_SIGN));
    each(move |cpu, inputs @ [a, b]| {
        let width = cpu.lane_bits(2);
        let holds = match predicate {
            IntPredicate::Eq => (a ^ b).is_zero(),
            IntPredicate::Ne => !(a ^ b).is_zero(),
            _ => Bits::from(predicate.accepts(order(inputs, width, predicate.is_signed())))
                .tainted_by(inputs),
        };
        cpu.truth(promised(!has_one_sign || (a ^ b).bit(width - 1).value == 0, holds))
    })
}

/// The smaller of two lanes, or the larger.
pub fn extreme(inputs @ [a, b]: [Bits; 2], width: u32, is_signed: bool, is_larger: bool) -> Bits {
    if order(inputs, width, is_signed).is_gt() == is_larger { a } else { b }.tainted_by(inputs)
}

/// The name starts with `S` or `U`.
fn with_sign(name: &str) -> Option<Semantics> {
    let (is_signed, rest) = (name.starts_with('S'), name.strip_prefix(['S', 'U'])?);
    let stem = ["ADD", "SUB", "MUL"].into_iter().find(|stem| rest.starts_with(stem));
    let limit = move |is_negative: Bits, width: u32| match is_signed {
        true => Bits::of(ones(width - 1)) ^ is_negative.sign_extended(1),
        false => !is_negative.sign_extended(1),
    };
    match rest {
        "MIN" | "MAX" => {
            let is_larger = rest == "MAX";
            each(move |cpu, inputs| extreme(inputs, cpu.lane_bits(0), is_signed, is_larger))
        }
        "CMP" => each(move |cpu, inputs| {
            Bits::from(order(inputs, cpu.lane_bits(1), is_signed) as i64).tainted_by(inputs)
        }),
        "MULH" => each(move |cpu, inputs| high_product(inputs, cpu.lane_bits(0), is_signed)),
        "AVGFLOOR" => shared("hadd", is_signed, is_signed),
        "AVGCEIL" => shared("rhadd", is_signed, is_signed),
        "BFX" => each(move |_, [a, start, size]| {
            let field =
                (a >> start.value as u32).extended((size.value as u32).clamp(1, 128), is_signed);
            if size.value == 0 { Bits::ZERO } else { field }.tainted_by([start, size])
        }),
        "ADDO" | "SUBO" | "MULO" | "ADDE" | "SUBE" => {
            let (stem, has_carry) = (stem?, rest.ends_with('E'));
            on_lanes(move |cpu| {
                let of = |cpu: &Cpu, [a, b, carry]: [Bits; 3]| {
                    let carry = if has_carry { carry } else { Bits::ZERO };
                    checked(stem, [a, b, carry], cpu.lane_bits(0), is_signed)
                };
                cpu.map_lanes(0, |cpu, inputs| of(cpu, inputs)[0]);
                cpu.map_lanes(1, |cpu, inputs| cpu.truth(of(cpu, inputs)[1]));
            })
        }
        "ADDSAT" | "SUBSAT" => {
            let stem = stem?;
            each(move |cpu, [a, b]| {
                let width = cpu.lane_bits(0);
                let [result, overflow] = checked(stem, [a, b, Bits::ZERO], width, is_signed);
                let is_negative = if is_signed { a.bit(width - 1) } else { (stem == "SUB").into() };
                overflow.choose(limit(is_negative, width), result)
            })
        }
        "SHLSAT" => each(move |cpu, inputs @ [a, by]| {
            let width = cpu.lane_bits(0);
            let amount = by.value.min(width.into()) as u32;
            let fits = shifted_right(a << amount, amount, width, is_signed) == a;
            let bound = limit(a.bit(width - 1) & is_signed.into(), width);
            promised(amount < width, if fits { a << amount } else { bound }).tainted_by(inputs)
        }),
        "DIV" | "REM" | "DIVREM" => {
            divide(is_signed, rest.starts_with("DIV"), rest.ends_with("REM"))
        }
        _ => None,
    }
}

fn divide(is_signed: bool, has_quotient: bool, has_rest: bool) -> Option<Semantics> {
    on_lanes(move |cpu| {
        let (width, [a, b]) = (cpu.lane_bits(0), [0, 1].map(|it| cpu.lanes(cpu.input_at(it))));
        for (a, b) in a.into_iter().zip(b) {
            let wraps = is_signed && a.value == 1 << (width - 1) && b.value == ones(width);
            if cpu.world.decide(b.is_zero()) || wraps {
                let act = if wraps { "overflows a division" } else { "divides by zero" };
                return cpu.stop(End::Undefined(act.into()));
            }
        }
        let quotient = |inputs| {
            Bits::derive(inputs, |[a, b]| match is_signed {
                true => {
                    sign_extend(a, width).checked_div(sign_extend(b, width)).unwrap_or(0) as u128
                }
                false => a.checked_div(b).unwrap_or(0),
            })
        };
        let rest = |[a, b]: [Bits; 2]| (a - quotient([a, b]) * b).low(width);
        let is_exact = cpu.inst().flags.contains(InstFlags::EXACT);
        if has_quotient {
            cpu.map_lanes(0, |_, it| promised(!is_exact || rest(it).value == 0, quotient(it)));
        }
        if has_rest {
            cpu.map_lanes(has_quotient.into(), |_, it| rest(it));
        }
    })
}
