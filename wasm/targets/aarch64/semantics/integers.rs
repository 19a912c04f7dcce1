//! Arithmetic, logic and bit fields in the core registers.

use passlens_exec::Bits;
use passlens_exec::bits::ones;
use passlens_exec::lanes::{Lane, bitwise, reverse_within};
use passlens_exec::machine::flags::{self, CARRY, OVERFLOW};
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::{Inst, InstFlags};

use super::{Name, yields};
use crate::aarch64::reg::NZCV;

pub fn decode(name: Name, inst: &Inst) -> Option<Semantics> {
    let Some((stem, width)) = name.sized() else { return long_product(name.stem) };
    (sum(stem, name.form, width, inst.flags))
        .or_else(|| logic(stem, name.form, width))
        .or_else(|| bit_field(stem, width))
        .or_else(|| other(stem, width))
}

/// `code` has the kind of shift above six bits of amount.
fn shifted(value: Bits, code: u32, width: u32) -> Bits {
    let amount = code % width;
    match code >> 6 & 3 {
        0 => value << amount,
        1 => value.low(width) >> amount,
        2 => value.sign_extended(width) >> amount,
        _ => value.rotated_right(amount, width),
    }
}

/// `code` has a bit for the sign, two for the size, and three for a shift.
fn extended(value: Bits, code: u32) -> Bits {
    value.extended(8 << (code >> 3 & 3), code & 32 != 0) << (code & 7)
}

/// A run of ones, rotated within an element that repeats.
fn logical_immediate(code: u32) -> Bits {
    let (rotation, length) = (code >> 6 & 63, code & 63);
    let size = 1 << (code >> 6 & 64 | !length & 63 | 1).ilog2();
    Bits::of(ones(length % size + 1)).rotated_right(rotation, size).splat(size)
}

fn sum(stem: &str, form: &str, width: u32, promises: InstFlags) -> Option<Semantics> {
    let (kind, suffix) = stem.split_at_checked(3)?;
    (matches!(kind, "ADD" | "SUB" | "ADC" | "SBC") && matches!(suffix, "" | "S")).then_some(())?;
    let (subtracts, carries, sets) = (kind.starts_with('S'), kind.ends_with('C'), suffix == "S");
    let second: fn(&Cpu, u32) -> Bits = match form {
        "r" | "rr" => |cpu, _| cpu.input(1),
        // A piece of an address is in its place already.
        "ri" => {
            |cpu, _| cpu.input(1) << if cpu.inst().imm_at(2).is_some() { cpu.number(2) } else { 0 }
        }
        "rs" => |cpu, width| shifted(cpu.input(1), cpu.number(2), width),
        "rx" | "rx64" => |cpu, _| extended(cpu.input(1), cpu.number(2)),
        _ => return None,
    };
    does(move |cpu| {
        let b = if subtracts { !second(cpu, width) } else { second(cpu, width) };
        let carry = if carries { cpu.reg(NZCV).bit(CARRY) } else { subtracts.into() };
        let (sum, flags) = flags::sum_of_width(width, cpu.input(0), b, carry);
        // The comparison of such a sum with zero may be folded into it.
        let wraps = promises.contains(InstFlags::NO_SIGNED_WRAP) && flags.bit(OVERFLOW).value != 0;
        cpu.output(0, if wraps { sum.forgotten() } else { sum });
        if sets {
            cpu.set_reg(NZCV, flags);
        }
    })
}

fn logic(stem: &str, form: &str, width: u32) -> Option<Semantics> {
    let (kind, sets) = (stem.trim_end_matches('S').to_lowercase(), stem.ends_with('S'));
    let combine = if kind == "eon" { |a: Bits, b: Bits| a ^ !b } else { bitwise(&kind)? };
    let second: fn(&Cpu, u32) -> Bits = match form {
        "rr" => |cpu, _| cpu.input(1),
        "ri" => |cpu, _| logical_immediate(cpu.number(1)),
        _ => |cpu, width| shifted(cpu.input(1), cpu.number(2), width),
    };
    does(move |cpu| {
        let result = combine(cpu.input(0), second(cpu, width));
        cpu.output(0, result);
        if sets {
            cpu.set_reg(NZCV, flags::of_width(width, result, Bits::ZERO, Bits::ZERO));
        }
    })
}

/// The immediates are a rotation, and the highest bit of the source that is taken.
fn bit_field(stem: &str, width: u32) -> Option<Semantics> {
    let (inserts, is_signed) = (stem == "BFM", stem == "SBFM");
    matches!(stem, "BFM" | "SBFM" | "UBFM").then_some(())?;
    yields(move |cpu| {
        let first = usize::from(inserts);
        let [rotation, top] = [1, 2].map(|index| cpu.number(first + index) % width);
        let (field, size, place) = match top.checked_sub(rotation) {
            Some(last) => (cpu.input(first) >> rotation, last + 1, 0),
            None => (cpu.input(first), top + 1, width - rotation),
        };
        match inserts {
            true => cpu.input(0).with_field(place, size, field),
            false => field.extended(size, is_signed) << place,
        }
    })
}

/// Dividing by zero gives zero.
pub fn quotient(inputs: [Bits; 2], lane: Lane) -> Bits {
    let divide =
        |it: [u128; 2]| lane.number(it[0]).checked_div(lane.number(it[1])).unwrap_or(0) as u128;
    Bits::derive(inputs.map(|it| it.low(lane.bits)), divide)
}

fn other(stem: &str, width: u32) -> Option<Semantics> {
    let lane = Lane::integer(width, !stem.starts_with('U'));
    let shared = |stem: &str| {
        let operation = lane.operation(&stem.to_lowercase())?;
        yields(move |cpu| {
            let sources = cpu.inputs::<2>().map(|it| (it, lane));
            lane.apply(operation, &sources[..cpu.input_count().min(2)])
        })
    };
    match stem {
        "LSLV" | "LSRV" | "ASRV" | "RORV" => {
            let kind = ["LSLV", "LSRV", "ASRV", "RORV"].iter().position(|&it| it == stem)? as u32;
            yields(move |cpu| {
                let amount = cpu.input(1).low(width.ilog2());
                shifted(cpu.input(0), kind << 6 | amount.value as u32, width).tainted_by([amount])
            })
        }
        "EXTR" => yields(move |cpu| (cpu.input(0) << width | cpu.input(1)) >> cpu.number(2)),
        "MADD" => yields(|cpu| cpu.input(2) + cpu.input(0) * cpu.input(1)),
        "MSUB" => yields(|cpu| cpu.input(2) - cpu.input(0) * cpu.input(1)),
        "SDIV" | "UDIV" => yields(move |cpu| quotient(cpu.inputs(), lane)),
        "CLZ" | "CLS" | "CNT" | "ABS" => shared(stem),
        "SMIN" | "SMAX" | "UMIN" | "UMAX" => shared(&stem[1..]),
        "CTZ" => yields(move |cpu| {
            Bits::derive([cpu.input(0)], |[a]| a.trailing_zeros().min(width).into())
        }),
        "RBIT" => yields(move |cpu| cpu.input(0).reversed(1, width)),
        "REV" | "REV16" | "REV32" => {
            let group = stem[3..].parse().unwrap_or(width);
            yields(move |cpu| reverse_within(cpu.input(0), 8, group))
        }
        "MOVZ" => yields(|cpu| cpu.input(0).low(16) << cpu.number(1)),
        "MOVN" => yields(|cpu| !(cpu.input(0).low(16) << cpu.number(1))),
        "MOVK" => yields(|cpu| cpu.input(0).with_field(cpu.number(2), 16, cpu.input(1))),
        _ => None,
    }
}

fn long_product(stem: &str) -> Option<Semantics> {
    let is_signed = stem.starts_with('S');
    let product = move |cpu: &Cpu, width| {
        cpu.input(0).extended(width, is_signed) * cpu.input(1).extended(width, is_signed)
    };
    match stem.strip_prefix(['S', 'U'])? {
        "MADDL" => yields(move |cpu| cpu.input(2) + product(cpu, 32)),
        "MSUBL" => yields(move |cpu| cpu.input(2) - product(cpu, 32)),
        "MULH" => yields(move |cpu| product(cpu, 64) >> 64),
        _ => None,
    }
}
