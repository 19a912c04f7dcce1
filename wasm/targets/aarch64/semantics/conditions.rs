//! Instructions that choose by the flags, and those that do nothing but set them.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::flags::{self, CARRY, OVERFLOW, ZERO};
use passlens_exec::machine::leeway::Leeway;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::Inst;

use super::{Name, bits_at};
use crate::aarch64::reg::NZCV;

pub fn decode(name: Name, inst: &Inst) -> Option<Semantics> {
    let select = |change: fn(Bits) -> Bits| {
        does(move |cpu| {
            cpu.look = cpu.file.look(cpu.slots(1));
            cpu.output(0, holds(cpu).choose(cpu.input(0), change(cpu.input(1))));
        })
    };
    match (name.sized().unwrap_or((name.stem, 0)), name.stem) {
        (("CSEL", _), _) | (_, "FCSELH" | "FCSELS" | "FCSELD" | "F128CSEL") => select(|b| b),
        (("CSINC", _), _) => select(|b| b + Bits::of(1)),
        (("CSINV", _), _) => select(|b| !b),
        (("CSNEG", _), _) => select(|b| Bits::ZERO - b),
        (("CCMP", width), _) => {
            conditionally(move |[a, b]| flags::sum_of_width(width, a, !b, true.into()).1)
        }
        (("CCMN", width), _) => {
            conditionally(move |[a, b]| flags::sum_of_width(width, a, b, false.into()).1)
        }
        (_, stem) if stem.starts_with("FCMP") || stem.starts_with("FCCMP") => {
            let (lane, leeway) = (Lane::float(bits_at(inst, 0)), Leeway(inst.flags));
            let compare =
                move |it: [Bits; 2]| flags::of_floats(lane, it.map(|it| leeway.input((it, lane))));
            match name.form {
                _ if stem.starts_with("FCC") => conditionally(compare),
                "ri" => sets(move |cpu| compare([cpu.input(0), Bits::ZERO])),
                _ => sets(move |cpu| compare(cpu.inputs())),
            }
        }
        (_, "CFINV") => sets(|cpu| cpu.reg(NZCV) ^ Bits::of(1 << CARRY)),
        (_, "RMIF") => sets(|cpu| {
            let rotated = cpu.input(0).rotated_right(cpu.number(1), 64);
            cpu.reg(NZCV).blend(cpu.input(2) << OVERFLOW, rotated << OVERFLOW)
        }),
        (_, stem @ ("SETF8" | "SETF16")) => {
            let width = stem[4..].parse().ok()?;
            sets(move |cpu| {
                let (a, carry) = (cpu.input(0), cpu.reg(NZCV).bit(CARRY));
                flags::of_width(width, a, carry, a.bit(width) ^ a.bit(width - 1))
            })
        }
        (_, "FJCVTZS") => does(|cpu| {
            let whole = super::kernels::as_in_javascript(cpu.input(0));
            let is_exact =
                |[a, whole]: [u128; 2]| (u128::from(f64::from(whole as i32).to_bits()) == a).into();
            cpu.set_reg(NZCV, Bits::derive([cpu.input(0), whole], is_exact).bit(0) << ZERO);
            cpu.output(0, whole);
        }),
        _ => None,
    }
}

/// The condition is the last input.
fn holds(cpu: &Cpu) -> Bits {
    flags::holds(cpu.last_input().value as u32 & 15, cpu.reg(NZCV))
}

fn sets(of: impl Fn(&Cpu) -> Bits + 'static) -> Option<Semantics> {
    does(move |cpu| cpu.set_reg(NZCV, of(cpu)))
}

/// Compares if the condition holds, and otherwise takes the flags from an immediate.
fn conditionally(compare: impl Fn([Bits; 2]) -> Bits + 'static) -> Option<Semantics> {
    sets(move |cpu| holds(cpu).choose(compare(cpu.inputs()), cpu.input(2) << OVERFLOW))
}
