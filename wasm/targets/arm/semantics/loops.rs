//! Low-overhead loops: LLVM's pseudos, and the instructions that they become.

use crate::arm::op;
use crate::arm::reg::LR;
use crate::arm::semantics::predication::ArmCpu;

use passlens_exec::Bits;
use passlens_exec::loop_notes::LoopStart;
use passlens_exec::machine::{Cpu, Semantics, does};

pub fn decode(name: &str) -> Option<Semantics> {
    let (stem, size) =
        name.rsplit_once("STP_").map_or((name, None), |(stem, bits)| (stem, bits.parse().ok()));
    let element = size.map(|bits: u32| bits / 8);
    match stem {
        "t2DoLoopStart" | "t2DoLoopStartTP" | "t2WhileLoopSetup" | "t2DLS" | "MVE_DL" => {
            does(move |cpu| {
                note_start(cpu, element);
                begin(cpu, element);
            })
        }
        "t2WhileLoopStartLR" | "t2WhileLoopStartTP" => does(|cpu| {
            note_start(cpu, None);
            cpu.jump_if(cpu.input(0).is_zero(), cpu.last_input());
            begin(cpu, None);
        }),
        "t2WhileLoopStart" | "t2WLS" | "MVE_WL" => does(move |cpu| {
            note_start(cpu, element);
            if cpu.world.decide(cpu.input(0).is_zero()) {
                cpu.jump(cpu.input(1))
            } else {
                begin(cpu, element)
            }
        }),
        "t2LoopDec" => does(|cpu| cpu.output(0, cpu.input(0) - cpu.input(1))),
        "t2LoopEnd" => does(|cpu| cpu.jump_if(!cpu.input(0).is_zero(), cpu.input(1))),
        "t2LoopEndDec" => does(|cpu| {
            let left = (cpu.input(0) - 1u32.into()).low(32);
            cpu.output(0, left);
            cpu.jump_if(!left.is_zero(), cpu.input(1));
        }),
        "t2LE" => does(|cpu| cpu.jump(cpu.input(0))),
        "t2LEUpdate" => does(|cpu| _ = go_round(cpu, 1)),
        "MVE_LETP" => does(|cpu| {
            if !go_round(cpu, cpu.arm().tail_element.map_or(1, |size| 16 / size)) {
                cpu.arm_mut().tail_element = None;
            }
        }),
        "MVE_LCTP" => does(|cpu| cpu.arm_mut().tail_element = None),
        _ => None,
    }
}

fn note_start(cpu: &mut Cpu, element: Option<u32>) {
    let count = cpu.input(0).value as u32;
    let rounds = count.div_ceil(element.map_or(1, |size| 16 / size));
    cpu.world.loops.starts.push(LoopStart { rounds, elements: element.map(|_| count) });
}

fn begin(cpu: &mut Cpu, element: Option<u32>) {
    cpu.output(0, cpu.input(0));
    cpu.arm_mut().tail_element = element.or(cpu.arm().tail_element);
    cpu.arm_mut().counter_is_off = element.is_some();
}

/// Notes an instruction that takes a hardware loop's counter for what the pseudos left there.
pub fn watch_counter(cpu: &mut Cpu) {
    let inst = cpu.inst();
    if !cpu.arm().counter_is_off || matches!(inst.opcode, op::MVE_LETP | op::t2LEUpdate) {
        return;
    }
    let has_counter = |positions: &[usize]| positions.iter().any(|&at| inst.reg_at(at) == LR);
    if has_counter(&cpu.operands().inputs) {
        cpu.world.loops.counter_reader.get_or_insert(inst.opcode.name());
    }
    cpu.arm_mut().counter_is_off = !has_counter(&cpu.operands().outputs);
    if !cpu.arm().counter_is_off && cpu.arm().tail_element.is_some() {
        cpu.world.loops.counter_writer.get_or_insert(inst.opcode.name());
    }
}

/// The last round leaves the counter as it is.
fn go_round(cpu: &mut Cpu, step: u32) -> bool {
    let left = cpu.reg(LR);
    let goes_on = cpu.world.decide(Bits::word([left], |[left]| (left > step).into()));
    if goes_on {
        cpu.output(0, left - step.into());
        cpu.jump(cpu.input(1));
    }
    cpu.arm_mut().counter_is_off |= !goes_on;
    goes_on
}
