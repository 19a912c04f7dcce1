//! `lens-hoist`: makes vector constants once, before the loops that use them. Where registers are
//! short, the allocator moves them back.

use passlens_base::graph::{Dominators, Loops};
use passlens_mir::{At, Function, print_reg};
use passlens_pass::{Context, Refusal, require_ssa};
use passlens_base::trace::Reason;

use crate::arm::codegen::lanes;
use crate::arm::codegen::regalloc::recomputable;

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
                context.reason(Reason::applied("hoist.constant", message).about([id]));
            }
        }
    }
    Ok(())
}
