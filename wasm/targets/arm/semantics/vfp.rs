//! Scalar floating point, and the moves, loads and stores of its registers.

use crate::arm::reg::{CPSR, FPSCR_NZCV};
use passlens_mir::Inst;

use super::memory::{Base, list, transfer};
use passlens_exec::Bits;
use passlens_exec::lanes::float::Conversion;
use passlens_exec::lanes::immediates;
use passlens_exec::lanes::{Kind, Lane};
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Semantics, does, flags};

pub fn decode(name: &str, inst: &Inst, is_scalar: bool) -> Option<Semantics> {
    let arithmetic = || arithmetic(inst.opcode.mnemonic().filter(|_| is_scalar)?);
    moves(name).or_else(|| accesses(name)).or_else(arithmetic)
}

fn moves(name: &str) -> Option<Semantics> {
    let constant = |bits| does(move |cpu| cpu.output(0, immediates::float(cpu.number(0), bits)));
    match name {
        "VMOVS" | "VMOVD" | "VMOVRS" | "VMOVSR" | "VMOVScc" | "VMOVDcc" | "VMOVHcc" => {
            does(|cpu| cpu.copy(cpu.output_at(0), cpu.input_at(cpu.input_count().wrapping_sub(1))))
        }
        "VMOVRH" | "VMOVHR" | "VMRS_P0" | "VMSR_P0" => {
            does(|cpu| cpu.output(0, cpu.input(0).low(16)))
        }
        "VMOVH" => does(|cpu| cpu.output(0, cpu.input(0) >> 16)),
        "VINSH" => does(|cpu| cpu.output(0, cpu.input(0).with_field(16, 16, cpu.input(1)))),
        "VMOVDRR" => does(|cpu| cpu.output(0, Bits::join(32, cpu.inputs::<2>()))),
        "VMOVRRD" => does(|cpu| cpu.output_pair(cpu.input(0))),
        "VMOVSRR" | "VMOVRRS" => does(|cpu| cpu.output_pair(Bits::join(32, cpu.inputs::<2>()))),
        "VMOVD0" | "VMOVQ0" => does(|cpu| cpu.output(0, Bits::ZERO)),
        "FCONSTH" => constant(16),
        "FCONSTS" => constant(32),
        "FCONSTD" => constant(64),
        "VMSR_FPSCR_NZCVQC" => does(|cpu| cpu.output(0, cpu.input(0) >> 28 << 28)),
        // The flag for saturation is not kept.
        "VMRS_FPSCR_NZCVQC" => {
            does(|cpu| cpu.output(0, (cpu.input(0) >> 28 << 28).with_field(27, 1, Bits::UNDEFINED)))
        }
        "FMSTAT" => does(|cpu| cpu.set_reg(CPSR, cpu.reg(FPSCR_NZCV))),
        _ => None,
    }
}

fn accesses(name: &str) -> Option<Semantics> {
    let (family, rest) = name.split_at_checked(4)?;
    let is_load = family.starts_with("VLD");
    match (family, rest) {
        ("VLDM" | "VSTM", "QIA") => does(move |cpu| transfer(cpu, is_load, &[0], cpu.get(1))),
        ("VLDM" | "VSTM", _) => list(is_load, rest.get(1..3)?, Base::Operand),
        ("VLDR" | "VSTR", "H" | "S" | "D" | "_P0_off") => {
            let (size, unit) = match rest {
                "H" => (2, 2),
                "D" => (8, 4),
                _ => (4, 4),
            };
            let is_predicate = rest == "_P0_off";
            does(move |cpu| {
                let (base, code) = (cpu.get(1), cpu.get(2));
                let offset = code.low(8) * Bits::from(unit as u32);
                let at = if is_predicate {
                    base + code
                } else {
                    code.bit(8).choose(base - offset, base + offset)
                };
                if is_load {
                    let loaded = cpu.load(at, size);
                    cpu.set(0, if is_predicate { loaded.low(16) } else { loaded });
                } else {
                    cpu.store(at, size, cpu.get(0));
                }
            })
        }
        _ => None,
    }
}

/// From a mnemonic such as `vcvt.s32.f64`.
fn arithmetic(mnemonic: &str) -> Option<Semantics> {
    let mut parts = mnemonic.strip_prefix('v')?.split('.');
    let stem = parts.next()?;
    let exact =
        |lane: Lane| if lane.is_float() { Lane { kind: Kind::Float, ..lane } } else { lane };
    let types: Vec<Lane> = parts.map(|text| Lane::parse(text).map(exact)).collect::<Option<_>>()?;
    let lane = *types.first()?;
    if let (Some(mode), Some(&from)) = (stem.strip_prefix("cvt"), types.get(1)) {
        return convert(Conversion::new(from, lane, mode), mode);
    }
    if let Some(condition) = stem.strip_prefix("sel") {
        let condition =
            [("eq", 0), ("vs", 6), ("ge", 10), ("gt", 12)].iter().find(|it| it.0 == condition)?.1;
        return does(move |cpu| {
            let holds = flags::holds(condition, cpu.reg(CPSR));
            cpu.output(0, holds.choose(cpu.input(0), cpu.input(1)).low(lane.bits));
        });
    }
    if stem.starts_with("cmp") {
        return compare(lane);
    }
    let operation = lane.operation(stem).filter(|_| lane.is_float())?;
    does(move |cpu| {
        let [a, b, c] = cpu.inputs().map(|it| (it, lane));
        let sources = match cpu.input_count() {
            1 => &[a][..],
            2 => &[a, b],
            _ => &[b, c, a],
        };
        cpu.look = Some(Look { lane, active: None });
        cpu.output(0, lane.apply(operation, sources));
    })
}

fn compare(lane: Lane) -> Option<Semantics> {
    does(move |cpu| {
        let second = if cpu.input_count() > 1 { cpu.input(1) } else { Bits::ZERO };
        cpu.set_reg(FPSCR_NZCV, flags::of_floats(lane, [cpu.input(0), second]));
    })
}

/// The modes `b` and `t` name the half of a register that holds a half-precision value.
fn convert(conversion: Conversion, mode: &str) -> Option<Semantics> {
    let half = ["b", "t"].iter().position(|&half| half == mode).map(|half| half as u32 * 16);
    let Conversion { from, to, .. } = conversion;
    does(move |cpu| {
        cpu.look = Some(Look { lane: to, active: None });
        let result = match half {
            Some(offset) if from.bits == 16 => conversion.of(cpu.input(0) >> offset),
            Some(offset) => cpu.input(0).with_field(offset, 16, conversion.of(cpu.last_input())),
            None if cpu.input_count() == 1 => conversion.of(cpu.input(0)),
            // The immediate of a fixed-point form is the number of whole bits.
            None => {
                let size = if from.is_float() { to.bits } else { from.bits };
                let fraction_bits = size as i32 - (cpu.number(1) & 63) as i32;
                Conversion { fraction_bits, ..conversion }
                    .of(cpu.input(0))
                    .extended(to.bits, to.is_signed())
            }
        };
        cpu.output(0, result);
    })
}
