//! Jumps, calls and returns.

use passlens_mir::Inst;

use super::is_enabled;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_exec::world::End;

pub fn decode(stem: &str, inst: &Inst, sense: Option<bool>) -> Option<Semantics> {
    // `pt` hints that the jump is taken.
    let form = stem.strip_suffix("pt").filter(|_| stem != "jumpt").unwrap_or(stem);
    let form = form.trim_end_matches("new");
    let act: fn(&mut Cpu) = match form {
        "jumprz" | "jumprnz" | "jumprgtez" | "jumprltez" => return on_register(form),
        "jmpret" | "jmprett" | "jmpretf" => |cpu| cpu.leave(),
        "jump" | "jumpt" | "jumpf" | "jumpr" | "jumprt" | "jumprf" if !inst.opcode.is_return() => {
            |cpu| cpu.jump(cpu.last_input())
        }
        "call" | "callr" | "call_nr" | "callr_nr" | "tailcall_i" | "tailcall_r" | "callt"
        | "callf" => |cpu| cpu.call(),
        "crash" => |cpu| cpu.stop(End::Trapped),
        "nop" | "barrier" | "dcfetchbo" => |_| {},
        _ => return None,
    };
    does(move |cpu| {
        if sense.is_none_or(|sense| is_enabled(cpu, sense)) {
            act(cpu);
        }
    })
}

/// LLVM's `jumprz` is taken when the register is not zero, and `jumprnz` when it is.
fn on_register(form: &str) -> Option<Semantics> {
    let is_taken: fn(i32) -> bool = match form {
        "jumprz" => |number| number != 0,
        "jumprnz" => |number| number == 0,
        "jumprgtez" => |number| number >= 0,
        _ => |number| number <= 0,
    };
    does(move |cpu| {
        let [tested, to] = cpu.inputs();
        cpu.jump_if(passlens_exec::Bits::word([tested], |[it]| is_taken(it as i32).into()), to);
    })
}
