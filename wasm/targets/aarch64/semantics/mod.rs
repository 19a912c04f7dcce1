//! AArch64's integer, floating-point and NEON instructions.

mod atomics;
mod conditions;
mod control;
pub mod generic;
mod integers;
pub mod kernels;
mod memory;
mod moves;
mod processor;
pub mod structures;
mod vectors;

use passlens_exec::Bits;
use passlens_exec::machine::{Cpu, Semantics, does};
use passlens_mir::Inst;

/// An opcode's name, taken apart where its capitals end: `ADDSW` and `ri`, or `ADD` and `v4i32`.
#[derive(Clone, Copy)]
struct Name<'a> {
    stem: &'a str,
    form: &'a str,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Self {
        let length = name.find(|c: char| c.is_lowercase() || c == '_').unwrap_or(name.len());
        Self { stem: &name[..length], form: &name[length..] }
    }

    /// The stem without its `W` or `X`, and the bits that this letter stands for.
    fn sized(self) -> Option<(&'a str, u32)> {
        let width = if self.stem.ends_with('W') { 32 } else { 64 };
        Some((self.stem.strip_suffix(['W', 'X'])?, width))
    }
}

fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    let parts = Name::parse(name);
    (control::decode(name, parts, inst))
        .or_else(|| conditions::decode(parts, inst))
        .or_else(|| integers::decode(parts, inst))
        .or_else(|| moves::decode(parts, inst))
        .or_else(|| structures::decode(parts))
        .or_else(|| memory::decode(parts, inst))
        .or_else(|| atomics::decode(parts))
        .or_else(|| vectors::decode(inst))
}

/// For an instruction that does nothing but compute its first output.
fn yields(of: impl Fn(&Cpu) -> Bits + 'static) -> Option<Semantics> {
    does(move |cpu| cpu.output(0, of(cpu)))
}

/// The size of the register that an opcode takes at a position, or 0.
fn bits_at(inst: &Inst, position: usize) -> u32 {
    inst.opcode.operands().get(position).and_then(|it| it.class()).map_or(0, |class| class.bits())
}
