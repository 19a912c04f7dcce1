//! Branches, calls, returns, and what does nothing.

use crate::arm::reg;
use crate::arm::semantics::predication::ArmCpu;
use passlens_mir::Inst;

use super::Name;
use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, callee, does};
use passlens_exec::world::End;

pub fn decode(Name { stem, form, .. }: Name, inst: &Inst) -> Option<Semantics> {
    match (stem, form) {
        ("BL", "_PUSHLR") => does(|cpu| call_profiler(cpu, cpu.reg(reg::LR))),
        ("BL", _) if callee(inst).is_some_and(|it| it.ends_with("__gnu_mcount_nc")) => {
            does(|cpu| {
                let top = cpu.reg(reg::SP);
                let link = cpu.load(top, 4);
                cpu.set_reg(reg::SP, top + Bits::of(4));
                call_profiler(cpu, link);
            })
        }
        ("BL" | "BLX" | "TAILJMP" | "TCRETURN" | "CALL" | "BMOVPCB" | "BMOVPCRX", _)
        | ("BX", "_CALL") => does(|cpu| cpu.call()),
        ("BX", "_RET") | ("MOVPCLR", _) => does(|cpu| cpu.leave()),
        ("B", _) | ("BRIND" | "MOVPCRX", _) | ("BR", "_JTr") => does(|cpu| cpu.jump(cpu.input(0))),
        ("BX", "") if !inst.opcode.is_return() => does(|cpu| cpu.jump(cpu.input(0))),
        ("CBZ", _) => does(|cpu| cpu.jump_if(cpu.input(0).is_zero(), cpu.input(1))),
        ("CBNZ", _) => does(|cpu| cpu.jump_if(!cpu.input(0).is_zero(), cpu.input(1))),
        ("BR" | "TBB" | "TBH", "_JT") => does(|cpu| cpu.jump_through_table(cpu.input(1))),
        ("BR", "_JTm_rs") => does(|cpu| cpu.jump_through_table(cpu.input(1))),
        ("IT", "") => does(|cpu| cpu.open_it_block(cpu.number(0), cpu.number(1))),
        ("TRAP" | "UDF" | "BKPT", _) => does(|cpu| cpu.stop(End::Trapped)),
        ("HINT" | "DMB" | "DSB" | "ISB" | "PLD" | "PLDW" | "PLI" | "BTI", _) => does(|_| {}),
        // It stands for some instructions, in tests of sizes and distances.
        ("SPACE", _) => does(|cpu| {
            let garbage = cpu.world.garbage();
            cpu.output(0, garbage);
        }),
        _ => None,
    }
}

/// The routine that `-pg` calls takes its caller's `lr` off the stack, and puts it back.
fn call_profiler(cpu: &mut Cpu, link: Bits) {
    cpu.call();
    cpu.set_reg(reg::LR, link);
}
