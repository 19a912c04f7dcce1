//! The instructions that make predicates, and those that open VPT blocks.

use crate::arm::reg::VPR;
use crate::arm::semantics::mve::Predicated;
use crate::arm::semantics::predication::ArmCpu;

use super::super::predication::first_elements;
use super::{Name, byte_mask};
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, does};

pub fn decode(name: &Name) -> Option<Semantics> {
    let lane = name.lane().unwrap_or(Lane::signed(8));
    match &*name.stem {
        "pst" => does(|cpu| cpu.open_vpt_block(cpu.number(0))),
        "pt" => does(move |cpu| {
            let result = compare(cpu, lane, 1);
            cpu.set_reg(VPR, result);
            cpu.open_vpt_block(cpu.number(0));
        }),
        "cmp" => does(move |cpu| {
            let result = compare(cpu, lane, 0);
            cpu.output(0, result);
        }),
        "ctp" => does(move |cpu| {
            cpu.look = Some(Look { lane, active: None });
            cpu.output(0, first_elements(cpu.input(0), lane.bits / 8) & cpu.arm().active);
        }),
        "pnot" => does(|cpu| {
            cpu.look = cpu.file.look(cpu.slots(cpu.input_at(0)));
            cpu.output(0, !cpu.input(0) & cpu.arm().active);
        }),
        // Its predicate operand names the selector even where nothing predicates it.
        "psel" => does(|cpu| {
            let selector = if cpu.width(4) > 0 { cpu.get(4) } else { cpu.reg(VPR) };
            let lane = cpu.file.look(cpu.slots(1)).map_or(Lane::signed(32), |look| look.lane);
            cpu.merge(lane, cpu.input(1).blend(byte_mask(selector), cpu.input(0)));
        }),
        _ => None,
    }
}

/// The two operands start at input `first`, and ARM's code of the condition follows them.
fn compare(cpu: &mut Cpu, lane: Lane, first: usize) -> Bits {
    let condition = cpu.number(first + 2);
    // The odd conditions are the opposites of the even ones, also for a NaN.
    let (stem, is_unsigned) = match condition & !1 {
        0 => ("ceq", false),
        2 => ("cge", true),
        8 => ("cgt", true),
        10 => ("cge", false),
        _ => ("cgt", false),
    };
    let lane = if lane.is_float() { lane } else { Lane::integer(lane.bits, !is_unsigned) };
    let sources = [first, first + 1].map(|index| (cpu.vector(index, lane), lane));
    let holds = lane
        .operation(stem)
        .map_or(Bits::UNDEFINED, |test| lane.map(128 / lane.bits, test, &sources));
    let holds = if condition & 1 == 0 { holds } else { !holds };
    cpu.look = Some(Look { lane, active: None });
    Bits::join(1, (0..16).map(|byte| holds.bit(byte * 8))) & cpu.arm().active
}
