//! Asks a function's target why a real LLVM decided as it did on its loops.

use passlens_ir::{Function, Module};
use passlens_pass::Options;
use passlens_syntax::listing::Listing;
use passlens_targets::{LoopPass, LoopStep, Review, toolkit};

use crate::Invocation;
use crate::drive::Subtargets;

/// `module` is what the pass was given, and `call` holds the flags that LLVM had.
pub fn review_loops(
    pass: LoopPass,
    call: &Invocation,
    module: &Module,
    function: &Function,
    after: Option<&Listing>,
) -> Vec<Review> {
    let mut subtargets = Subtargets::new(call, call.value("mtriple").or(module.triple()));
    let Some(subtarget) = subtargets.get(|name| module.attributes_of(function).text(name)) else {
        return vec![];
    };
    let options = Options(&call.flags);
    let step = LoopStep { pass, module, function, after, subtarget: &subtarget, options };
    toolkit(subtarget.target()).review_loops(&step)
}
