//! Data processing: arithmetic, logic, shifts and moves, with their flags.

use crate::arm::reg::CPSR;
use passlens_mir::Inst;

use super::{Name, Set};
use passlens_exec::Bits;
use passlens_exec::machine::flags::{self, CARRY, OVERFLOW};
use passlens_exec::machine::{Cpu, Semantics, does};

/// LLVM's numbers for the kinds of shift.
const ASR: u32 = 1;
const LSL: u32 = 2;
const LSR: u32 = 3;
const ROR: u32 = 4;
const RRX: u32 = 5;

/// The shifted word, and the carry out.
pub fn shift(kind: u32, value: Bits, amount: Bits, carry: Bits) -> (Bits, Bits) {
    let count = amount.low(8).value as u32;
    let wide = value.extended(32, kind == ASR);
    let (result, carry) = match kind {
        RRX => (wide >> 1 | carry << 31, wide),
        _ if count == 0 => (wide, carry),
        LSL => (wide << count, (wide << count) >> 32),
        ASR | LSR => (wide >> count.min(40), wide >> (count.min(40) - 1)),
        ROR => (wide.rotated_right(count, 32), wide.rotated_right(count, 32) >> 31),
        _ => (wide, carry),
    };
    (result.tainted_by([amount.low(8)]).low(32), carry.tainted_by([amount.low(8)]).bit(0))
}

/// A shift right by nothing stands for one by 32.
pub fn shift_by_immediate(kind: u32, value: Bits, amount: u32, carry: Bits) -> (Bits, Bits) {
    let amount = if amount == 0 && matches!(kind, ASR | LSR) { 32 } else { amount };
    shift(kind, value, amount.into(), carry)
}

fn carry(cpu: &Cpu) -> Bits {
    cpu.reg(CPSR).bit(CARRY)
}

/// The flexible operand that starts at input `first`. The number of inputs tells its form.
fn flexible(cpu: &Cpu, first: usize, set: Set) -> (Bits, Bits) {
    let (value, code) = (cpu.input(first), cpu.last_input().value as u32);
    match cpu.input_count().saturating_sub(first) {
        2 => shift_by_immediate(code & 7, value, code >> 3, carry(cpu)),
        3 => shift(code & 7, value, cpu.input(first + 1), carry(cpu)),
        _ if !cpu.is_reg_input(first) && is_rotated(code, set) => (value, value.bit(31)),
        _ => (value, carry(cpu)),
    }
}

/// Only the immediates that are encoded with a rotation set the carry.
fn is_rotated(immediate: u32, set: Set) -> bool {
    let [a, b, c, d] = immediate.to_le_bytes();
    let is_repeated = (a, b) == (c, d) && (a == b || a == 0 || b == 0);
    immediate > 255 && !(set == Set::Thumb2 && is_repeated)
}

fn finish(cpu: &mut Cpu, (result, flags): (Bits, Bits)) {
    cpu.output(0, result);
    if sets_flags(cpu.inst()) {
        cpu.set_reg(CPSR, flags);
    }
}

fn finish_logic(cpu: &mut Cpu, (result, carry): (Bits, Bits)) {
    finish(cpu, (result, flags::of(result, carry, cpu.reg(CPSR).bit(OVERFLOW))));
}

pub fn decode(name: Name) -> Option<Semantics> {
    arithmetic(name).or_else(|| logic(name)).or_else(|| shifts(name)).or_else(|| moves(name))
}

fn arithmetic(Name { set, stem, form }: Name) -> Option<Semantics> {
    // Whether each operand is inverted, and the carry in, unless that is the flag.
    let (inverts_first, inverts_second, carry_in) = match stem {
        "ADD" | "ADDS" | "CMN" => (false, false, Some(false)),
        "SUB" | "SUBS" | "CMP" if !form.starts_with('_') => (false, true, Some(true)),
        "RSB" | "RSBS" => (true, false, Some(true)),
        "ADC" | "ADCS" => (false, false, None),
        "SBC" | "SBCS" => (false, true, None),
        "RSC" => (true, false, None),
        _ => return None,
    };
    let scale = if set == Set::Thumb1 && matches!(form, "spi" | "rSPi") { 2 } else { 0 };
    does(move |cpu| {
        let second =
            if cpu.input_count() == 1 { Bits::ZERO } else { flexible(cpu, 1, set).0 << scale };
        let invert = |bits: Bits, inverts| if inverts { !bits } else { bits };
        let (a, b) = (invert(cpu.input(0), inverts_first), invert(second, inverts_second));
        finish(cpu, flags::add_with_carry(a, b, carry_in.map_or_else(|| carry(cpu), Bits::from)));
    })
}

fn logic(Name { set, stem, .. }: Name) -> Option<Semantics> {
    let combine: fn(Bits, Bits) -> Bits = match stem {
        "AND" | "TST" => |a, b| a & b,
        "ORR" => |a, b| a | b,
        "EOR" | "TEQ" => |a, b| a ^ b,
        "BIC" => |a, b| a & !b,
        "ORN" => |a, b| a | !b,
        "MUL" => return does(|cpu| finish_logic(cpu, (cpu.input(0) * cpu.input(1), carry(cpu)))),
        _ => return None,
    };
    does(move |cpu| {
        let (second, carry) = flexible(cpu, 1, set);
        finish_logic(cpu, (combine(cpu.input(0), second), carry));
    })
}

fn shifts(Name { stem, form, .. }: Name) -> Option<Semantics> {
    let (first, text) =
        if stem == "MOVCC" { (1, form.to_uppercase()) } else { (0, stem.to_owned()) };
    let kinds =
        [("ASR", ASR), ("LSL", LSL), ("LSLS", LSL), ("LSR", LSR), ("ROR", ROR), ("RRX", RRX)];
    let kind = kinds.into_iter().find(|(name, _)| *name == text)?.1;
    does(move |cpu| {
        let (value, carry) = (cpu.input(first), carry(cpu));
        let shifted = match cpu.input_count() - first.min(cpu.input_count()) {
            1 => shift(kind, value, 1u32.into(), carry),
            _ if cpu.is_reg_input(first + 1) => shift(kind, value, cpu.input(first + 1), carry),
            _ => shift_by_immediate(kind, value, cpu.number(first + 1), carry),
        };
        finish_logic(cpu, shifted);
    })
}

fn moves(Name { set, stem, form }: Name) -> Option<Semantics> {
    let select = |change: fn(Bits) -> Bits| {
        does(move |cpu| {
            let holds = flags::holds(cpu.number(2), cpu.reg(CPSR));
            cpu.output(0, holds.choose(cpu.input(0), change(cpu.input(1))));
        })
    };
    match stem {
        _ if form.ends_with("_ldr") => does(|cpu| {
            let loaded = cpu.load(cpu.input(0), 4);
            cpu.output(0, loaded);
        }),
        "MOVT" => does(|cpu| cpu.output(0, cpu.input(0).with_field(16, 16, cpu.input(1)))),
        // Position-independent code adds `pc` to a distance from it; here the distance is the address.
        "LEA" | "LDRLIT" | "PICADD" | "ADR" => does(|cpu| cpu.output(0, cpu.input(0))),
        "MOV" if form.contains("_ga_") => does(|cpu| cpu.output(0, cpu.input(0))),
        "MOV" | "MOVS" | "MVN" | "MOVCC" | "MVNCC" => {
            let (first, inverts) = (usize::from(stem.ends_with("CC")), stem.starts_with("MVN"));
            does(move |cpu| {
                let (value, carry) = flexible(cpu, first, set);
                finish_logic(cpu, (if inverts { !value } else { value }, carry));
            })
        }
        "CSEL" => select(|value| value),
        "CSINC" => select(|value| value + 1u32.into()),
        "CSINV" => select(|value| !value),
        "CSNEG" => select(|value| Bits::ZERO - value),
        _ => None,
    }
}

/// Where there is an `s` bit, it alone decides: the tables give `ADC` an implicit definition too.
pub fn sets_flags(inst: &Inst) -> bool {
    let mut explicit = inst.explicit_operands().iter().filter_map(|it| it.as_reg());
    explicit.any(|it| it.is_def() && it.reg == CPSR)
        || !inst.opcode.has_optional_def() && inst.opcode.implicit_defs().contains(&CPSR)
}
