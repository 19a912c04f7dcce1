//! Branches, calls and returns, and the pseudos and hints around them.
//!
//! Signing a return address and checking it cancel out, so both leave it as it is.

use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does, flags};
use passlens_exec::world::End;
use passlens_mir::{Inst, Symbol};

use super::{Name, yields};
use crate::aarch64::reg::{LR, NZCV, SP, X0, X16};

/// System registers, as `MRS` and `MSR` number them.
const FLAGS: i64 = 0xda10;
const THREAD_POINTERS: [i64; 5] = [0xde82, 0xde83, 0xc684, 0xe682, 0xf682];

pub fn decode(name: &str, parts: Name, inst: &Inst) -> Option<Semantics> {
    branch(name, parts).or_else(|| call(name, inst)).or_else(|| other(name, inst))
}

fn branch(name: &str, parts: Name) -> Option<Semantics> {
    match (name, parts.sized()) {
        ("B" | "BR", _) => does(|cpu| cpu.jump(cpu.get(0))),
        ("Bcc" | "BCcc", _) => {
            does(|cpu| cpu.jump_if(flags::holds(cpu.number(0), cpu.reg(NZCV)), cpu.get(1)))
        }
        (_, Some((stem @ ("CBZ" | "CBNZ"), _))) => {
            let if_not = Bits::from(stem == "CBNZ");
            does(move |cpu| cpu.jump_if(cpu.get(0).is_zero() ^ if_not, cpu.get(1)))
        }
        (_, Some((stem @ ("TBZ" | "TBNZ"), _))) => {
            let if_zero = Bits::from(stem == "TBZ");
            does(move |cpu| cpu.jump_if(cpu.get(0).bit(cpu.number(1)) ^ if_zero, cpu.get(2)))
        }
        ("CBWPri" | "CBWPrr" | "CBXPri" | "CBXPrr", _) => {
            let width = if name.contains('W') { 32 } else { 64 };
            does(move |cpu| {
                let order = flags::sum_of_width(width, cpu.get(1), !cpu.get(2), true.into()).1;
                cpu.jump_if(flags::holds(cpu.number(0), order), cpu.get(3));
            })
        }
        ("JumpTableDest8" | "JumpTableDest16" | "JumpTableDest32", _) => does(|cpu| {
            let block = cpu.table_entry(cpu.input(1));
            cpu.output(1, Bits::UNDEFINED);
            cpu.output(0, block);
        }),
        ("BR_JumpTable", _) => does(|cpu| cpu.jump_through_table(cpu.reg(X16))),
        _ => None,
    }
}

fn call(name: &str, inst: &Inst) -> Option<Semantics> {
    match name {
        "BL" | "BLR" | "BLRNoIP" | "BLR_BTI" | "BLR_X16" => does(|cpu| {
            cpu.call();
            let garbage = cpu.world.garbage();
            cpu.set_reg(LR, garbage);
        }),
        _ if name.starts_with("TCRETURN") => does(|cpu| cpu.call()),
        "RET" | "RET_ReallyLR" | "RETAA" | "RETAB" | "RETAASPPCi" | "RETABSPPCi" => {
            does(|cpu| cpu.leave())
        }
        "BRK" | "UDF" | "HLT" => does(|cpu| cpu.stop(End::Trapped)),
        // Thread-local storage starts at zero, and so does that of the module within it.
        "TLSDESC_CALLSEQ" => {
            let is_variable =
                !matches!(inst.operands.first()?.address()?.symbol, Symbol::External(_));
            does(move |cpu| cpu.set_reg(X0, if is_variable { cpu.get(0) } else { Bits::ZERO }))
        }
        "MOVbaseTLS" => yields(|_| Bits::ZERO),
        _ => None,
    }
}

fn other(name: &str, inst: &Inst) -> Option<Semantics> {
    const WITHOUT_EFFECT: [&str; 8] =
        ["SEH_", "PAUTH_", "PRF", "SpeculationBarrier", "PACIASP", "PACIBSP", "AUTIASP", "AUTIBSP"];
    let set_stack = |top: fn(&Cpu) -> Bits| does(move |cpu| cpu.set_reg(SP, top(cpu)));
    match name {
        "HINT" | "NOP" | "DMB" | "DSB" | "ISB" | "SB" | "CLREX" | "EMITBKEY" | "PACM" | "RPRFM"
        | "XPACLRI" | "TLSDESCCALL" => does(|_| {}),
        _ if WITHOUT_EFFECT.iter().any(|start| name.starts_with(start)) => does(|_| {}),
        "XPACI" | "SpeculationSafeValueW" | "SpeculationSafeValueX" => yields(|cpu| cpu.input(0)),
        _ if name.starts_with("COALESCER_BARRIER") => yields(|cpu| cpu.input(0)),
        "SPACE" => yields(|_| Bits::UNDEFINED),
        "PROBED_STACKALLOC" if inst.imm_at(3) == Some(0) => {
            set_stack(|cpu| cpu.reg(SP) - cpu.get(1))
        }
        "PROBED_STACKALLOC_VAR" | "PROBED_STACKALLOC_DYN" => set_stack(|cpu| cpu.get(0)),
        "MRS" if inst.imm_at(1) == Some(FLAGS) => yields(|cpu| cpu.reg(NZCV) >> 28 << 28),
        "MRS" if THREAD_POINTERS.contains(&inst.imm_at(1)?) => yields(|_| Bits::ZERO),
        "MSR" if inst.imm_at(0) == Some(FLAGS) => {
            does(|cpu| cpu.set_reg(NZCV, cpu.get(1) >> 28 << 28))
        }
        _ => None,
    }
}
