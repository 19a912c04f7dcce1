//! `lens-retired`: replaces calls of intrinsics that LLVM no longer has by what they meant.

use passlens_ir::{Function, Module, expand_retired};
use passlens_pass::{IrContext, Refusal};
use passlens_trace::Reason;

pub fn run(
    module: &mut Module,
    function: &mut Function,
    context: &mut IrContext,
) -> Result<(), Refusal> {
    for id in function.insts().collect::<Vec<_>>() {
        let name = function[id].op.as_call().and_then(|call| module.intrinsic(call));
        let Some(name) = name.map(str::to_owned) else { continue };
        if let Some(made) = expand_retired(module, function, id) {
            let message =
                format!("LLVM has retired `llvm.{name}`, so the call becomes what it meant.");
            context.reason(Reason::applied("retired.expanded", message).about([id]).about(made));
        }
    }
    Ok(())
}
