//! `-verify-machineinstrs`: the part of LLVM's checks that tables and liveness decide.
//!
//! What it reports, `llc` reports too.

mod blocks;
mod call_frames;
mod generic;
mod operands;
mod physical;
mod virtuals;

use passlens_base::source::{Diagnostic, Location};
use passlens_isa::Subtarget;

use crate::{BlockId, Function, InstId, Properties, Reg, Reserved, print_inst, print_reg};

const MOST_FAULTS: usize = 20;

pub fn verify(function: &Function, subtarget: &Subtarget) -> Vec<Diagnostic> {
    let is_exempt = Properties::FAILS_VERIFICATION | Properties::FAILED_ISEL;
    // What is of another release may define a register, or end a block.
    let is_understood = function.retired_inst().is_none()
        && (function.unknown.obstacle().is_none()
            || crate::rules_of(function.target).know_old_releases());
    if !is_understood || function.properties.intersects(is_exempt) {
        return vec![];
    }
    let reserved = Reserved::new(function, subtarget);
    let mut verifier = Verifier { function, subtarget, reserved, faults: vec![] };
    for &block in function.blocks() {
        verifier.block(block);
        function.insts(block).for_each(|inst| verifier.instruction(inst));
    }
    verifier.call_frames();
    if function.tracks_liveness() {
        verifier.physical_liveness();
        verifier.virtual_liveness();
    }
    verifier.faults
}

struct Verifier<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    reserved: Reserved<'a>,
    faults: Vec<Diagnostic>,
}

impl Verifier<'_> {
    fn has_said_enough(&self) -> bool {
        self.faults.len() >= MOST_FAULTS
    }

    fn report(&mut self, line: Option<u32>, message: impl FnOnce(&Function) -> String) {
        if !self.has_said_enough() {
            let location = line.or(self.function.line);
            let location = location.map(|line| Location { line, column: 1, length: 0 });
            self.faults.push(Diagnostic::error(message(self.function)).at(location));
        }
    }

    fn bad_inst(&mut self, inst: InstId, fault: &str) {
        let line = self.function[inst].line.or(self.function[self.function.block_of(inst)].line);
        self.report(line, |f| format!("Bad machine code: {fault}, in `{}`", print_inst(f, inst)));
    }

    fn bad_block(&mut self, block: BlockId, fault: &str) {
        let line = self.function[block].line;
        self.report(line, |f| format!("Bad machine code: `{}` {fault}", f[block].label()));
    }

    fn name(&self, reg: impl Into<Reg>) -> String {
        format!("`{}`", print_reg(self.function, reg))
    }
}
