//! The pseudos that copy or fill a block of memory.

use passlens_exec::machine::{Semantics, does};

pub fn decode(name: &str) -> Option<Semantics> {
    match name {
        // It counts words, and moves both pointers on.
        "MEMCPY" => does(|cpu| {
            let ([to, from], size) = (cpu.inputs(), cpu.input(2) << 2);
            cpu.copy_block(to, from, size);
            cpu.output(0, to + size);
            cpu.output(1, from + size);
        }),
        "COPY_STRUCT_BYVAL_I32" | "MVE_MEMCPYLOOPINST" => {
            does(|cpu| cpu.copy_block(cpu.input(0), cpu.input(1), cpu.input(2)))
        }
        "MVE_MEMSETLOOPINST" => {
            does(|cpu| cpu.fill_block(cpu.input(0), cpu.input(1), cpu.input(2)))
        }
        _ => None,
    }
}
