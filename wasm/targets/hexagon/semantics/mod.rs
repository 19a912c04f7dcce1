//! Hexagon's scalar instructions, one at a time.
//!
//! A family is found by the name without its prefix: `addi` for `A2_addi`. The sticky overflow bit
//! of `usr` is not kept.

mod arithmetic;
mod bitwise;
mod compare;
mod control;
mod float;
mod memory;
mod multiply;
mod processor;
mod shift;

use crate::hexagon::{Traits, class};
use passlens_isa::op;
use passlens_mir::{Inst, Reg};

use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does, generic};

const PREDICATE_BITS: u32 = 8;

/// The result, from the explicit inputs. It is cut to the size of its register.
type Formula = Box<dyn Fn([Bits; 4]) -> Bits>;

fn yields(formula: impl Fn([Bits; 4]) -> Bits + 'static) -> Option<Formula> {
    Some(Box::new(formula))
}

fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    if inst.opcode == op::COPY {
        return does(copy);
    }
    if inst.opcode.is_generic() {
        return generic::decode(inst);
    }
    let stem = name.split_once('_').map_or(name, |(_, stem)| stem);
    let sense = Traits::of(inst.opcode).predicate_sense();
    let with_effects = control::decode(stem, inst, sense).or_else(|| memory::decode(stem, sense));
    with_effects.or_else(|| match sense {
        None => {
            let formula = formula(name, stem)?;
            does(move |cpu| cpu.output(0, formula(cpu.inputs())))
        }
        Some(sense) => {
            let formula = formula(name, unconditional(stem)?)?;
            does(move |cpu| {
                if is_enabled(cpu, sense) {
                    let [_, a, b, c] = cpu.inputs();
                    cpu.output(0, formula([a, b, c, Bits::UNDEFINED]));
                }
            })
        }
    })
}

fn formula(name: &str, stem: &str) -> Option<Formula> {
    let families = [arithmetic::formula, bitwise::formula, multiply::formula, shift::formula];
    match name.as_bytes() {
        [b'F', ..] => float::formula(stem),
        [b'C', b'2' | b'4', ..] => compare::formula(stem)
            .or_else(|| bitwise::on_predicates(stem))
            .or_else(|| bitwise::formula(stem)),
        _ => compare::formula(stem).or_else(|| families.iter().find_map(|family| family(stem))),
    }
}

/// `paddit` is `addi` under a predicate, and `ccombinewf` is `combinew`.
fn unconditional(stem: &str) -> Option<&'static str> {
    let stems = "addi add sub and or xor aslh asrh sxtb sxth zxtb zxth tfrp tfr combinew";
    let rest = stem.strip_prefix(['p', 'c']).unwrap_or(stem);
    let is_named = |plain: &&str| {
        let suffix = rest.strip_prefix(*plain).map(|suffix| suffix.replace("new", ""));
        matches!(suffix.as_deref(), Some("t" | "f"))
    };
    stems.split(' ').find(is_named).or(rest.starts_with("move").then_some("tfrsi"))
}

/// Whether the predicate, which is the first input, lets the instruction run.
fn is_enabled(cpu: &mut Cpu, sense: bool) -> bool {
    cpu.world.decide(cpu.input(0)) == sense
}

/// All eight bits of a predicate from one.
fn predicate(holds: Bits) -> Bits {
    holds.sign_extended(1).low(PREDICATE_BITS)
}

fn copy(cpu: &mut Cpu) {
    let is_predicate = |position| match cpu.inst().reg_at(position) {
        Reg::Phys(reg) => class::PredRegs.contains(reg),
        Reg::Virt(reg) => cpu.function().class_of(reg) == Some(class::PredRegs),
        Reg::None => false,
    };
    match is_predicate(0) || is_predicate(1) {
        true => cpu.set(0, cpu.get(1).low(PREDICATE_BITS)),
        false => cpu.copy(0, 1),
    }
}

/// A number that was computed wider, cut to the range of `bits`.
fn saturated(number: Bits, bits: u32, is_signed: bool) -> Bits {
    let lane = passlens_exec::lanes::Lane::integer(bits, is_signed);
    Bits::derive([number], |[number]| lane.saturate(number as i128) as u128)
}

fn word(bits: Bits) -> Bits {
    bits.sign_extended(32)
}

/// The high half of a word for `h`, and the low one for `l`.
fn half(bits: Bits, which: u8, is_signed: bool) -> Bits {
    bits.lane((which == b'h').into(), 16).extended(16, is_signed)
}

/// How a compound instruction combines a result with its other input.
fn combiner(name: &str) -> Option<fn(Bits, Bits) -> Bits> {
    Some(match name {
        "acc" | "add" | "addi" => |a, b| a + b,
        "nac" | "sub" | "subi" => |a, b| a - b,
        "and" | "andi" | "andix" => |a, b| a & b,
        "or" | "ori" => |a, b| a | b,
        "xor" | "xacc" => |a, b| a ^ b,
        "andn" => |a, b| a & !b,
        "orn" => |a, b| a | !b,
        _ => return None,
    })
}
