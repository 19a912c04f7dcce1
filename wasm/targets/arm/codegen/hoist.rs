//! `lens-hoist`: makes vector constants once, before the loops that use them.
//!
//! Selection makes a constant in the block that uses it, which in a loop repeats the work. Where
//! registers are short, the allocator moves the constant back.
//!
//! ```text
//! before                       after
//!                                %1 = VMOVv4i32 7
//! bb.1:                        bb.1:
//!   %1 = VMOVv4i32 7
//!   %3 = VADDv4i32 %2, %1        %3 = VADDv4i32 %2, %1
//! ```
//!
//! 1. Find the outermost loops.
//! 2. Move each vector constant in one to the end of the block that immediately dominates it.

use passlens_base::graph::{Dominators, Loops};
use passlens_base::trace::Reason;
use passlens_mir::{At, Function, print_reg};
use passlens_pass::{Context, Refusal, require_ssa};

use crate::arm::codegen::lanes;
use crate::arm::codegen::regalloc::recomputable;

pub mod rules {
    passlens_base::rules! {
        CONSTANT = Applied "hoist.constant" {
            checks: "A vector constant in a loop is made before the outermost loop.",
            why: "It is the same in every iteration.",
            fixture: Some("codegen/grey.ll"),
        }
    }
}

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    require_ssa(function)?;
    let (cfg, blocks) = (function.cfg(), function.blocks().to_vec());
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    for outer in loops.outermost() {
        let header = loops.header(outer);
        let Some(above) = dominators.immediate(header) else { continue };
        let [header, above] = [header, above].map(|node| blocks[node.as_u32() as usize]);
        let body = loops.nodes(outer).into_iter().map(|node| blocks[node.as_u32() as usize]);
        for id in body.flat_map(|block| function.insts(block)).collect::<Vec<_>>() {
            let Some(reg) = function[id].reg_at(0).virt() else { continue };
            let is_vector = function.class_of(reg).is_some_and(|class| !lanes::is_core(class));
            if is_vector
                && function[id].opcode.operands().len() > 1
                && recomputable(function, reg) == Some(id)
            {
                function.move_inst(id, At::BeforeTerminators(above));
                let (name, label) = (print_reg(function, reg), function[header].label());
                let message =
                    format!("`{name}` is a constant, so it is made before the loop `{label}`.");
                context.reason(Reason::applied(&rules::CONSTANT, message).about([id]));
            }
        }
    }
    Ok(())
}
