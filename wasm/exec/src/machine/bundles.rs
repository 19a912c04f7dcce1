//! Bundles whose instructions start together, as those of a packet or of a delay slot do.
//!
//! They run one after the other, which comes to the same unless one reads what an earlier one has
//! written. A jump waits for the end of its bundle, and a call or a return is moved there.

use passlens_mir::{Function, Inst};

use super::Op;
use crate::Processor;

/// `ops` are those of one block.
pub fn arrange(ops: &mut [Op], function: &Function, processor: &dyn Processor) {
    let leaves = |inst: &Inst| inst.opcode.is_call() || inst.opcode.is_return();
    for bundle in ops.chunk_by_mut(|a, b| a.bundle == b.bundle).filter(|it| it.len() > 1) {
        bundle.sort_by_key(|op| leaves(&function[op.id]));
        for index in 0..bundle.len() {
            let inst = &function[bundle[index].id];
            let is_written = |reg| bundle[..index].iter().any(|op| function[op.id].modifies(reg));
            let mut reads = inst.uses().filter(|it| !it.is_implicit() && it.reads());
            let is_early = !leaves(inst) && !processor.reads_own_bundle(inst);
            if is_early && reads.any(|it| it.reg.phys().is_some_and(is_written)) {
                bundle[index].semantics =
                    Err("a bundle that reads a register that it writes".into());
            }
            bundle[index].ends_bundle = index + 1 == bundle.len();
        }
    }
}
