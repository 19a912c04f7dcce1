//! Gives the steps of `loop-vectorize` and `hardware-loops` the reasons that LLVM keeps to itself.

use std::collections::HashMap;

use passlens_base::trace::{FunctionTrace, InstId, Snapshots, Trace, Verdict};
use passlens_engine::{Invocation, LoopPass, Review, review_loops};
use passlens_ir::{Function, Module};
use passlens_syntax::listing::Listing;

use super::ids;

/// `module` is what the first run of the pass was given, for the functions that are `wanted`.
pub fn attach(
    trace: &mut Trace,
    pass: LoopPass,
    call: &Invocation,
    module: &str,
    wanted: impl Fn(&FunctionTrace) -> bool,
) {
    let (module, _) = passlens_ir::read(module);
    let models: HashMap<_, _> = module.functions.iter().map(|it| (&it.name, it)).collect();
    for function in trace.functions.iter_mut().filter(|function| wanted(function)) {
        if let Some(model) = models.get(&function.name) {
            explain(function, &mut trace.snapshots, pass, call, &module, model);
        }
    }
}

/// Where nothing changes a function before the vectoriser, its input is the user's own module.
pub fn attach_to_own_input(trace: &mut Trace, call: &Invocation) {
    let pass = LoopPass::Vectoriser;
    let starts_with_it = |function: &FunctionTrace| {
        let mut steps = function.steps.iter();
        let first = steps.find(|step| step.changed() || step.pass.is(pass.id()));
        first.is_some_and(|step| step.pass.is(pass.id()))
    };
    if let Some(module) =
        trace.module.clone().filter(|_| trace.functions.iter().any(starts_with_it))
    {
        attach(trace, pass, call, &module, starts_with_it);
    }
}

fn explain(
    function: &mut FunctionTrace,
    snapshots: &mut Snapshots,
    pass: LoopPass,
    call: &Invocation,
    module: &Module,
    model: &Function,
) -> Option<()> {
    let first_id = ids::first_free(function, snapshots);
    let step = function.steps.iter_mut().find(|step| step.pass.is(pass.id()))?;
    let after = Listing::new(&snapshots[step.after]);
    let reviews = Some(review_loops(pass, call, module, model, Some(&after)));
    let reviews = reviews.filter(|reviews| !reviews.is_empty())?;

    // The dump lists the same instructions as the module, in the same order.
    let lines = ids::instruction_lines(&Listing::new(&snapshots[step.before]));
    let lines = Some(lines).filter(|lines| lines.len() == model.insts().count())?;
    if snapshots[step.before].instructions.is_empty() {
        let numbered = lines.iter().copied().zip((first_id..).map(InstId::from_u32));
        let before = snapshots.intern(ids::with_ids(&snapshots[step.before], numbered));
        (step.before, step.after) = (before, if step.changed() { step.after } else { before });
    }
    let dump = &snapshots[step.before].instructions;
    let in_dump: HashMap<_, _> =
        model.insts().zip(lines.iter().map(|&it| dump[it as usize])).collect();

    let reasons = reviews.into_iter().map(|Review { header, closing, is_taken, mut reason }| {
        let about = reason.about.iter().chain(&closing);
        reason.about = about.filter_map(|inst| in_dump[inst]).collect();
        let label = label(pass, is_taken).into();
        reason.verdict = model.blocks[header].name.clone().map(|block| Verdict { block, label });
        reason
    });
    // They say more than LLVM's remarks do, so they come first.
    step.reasons.splice(0..0, reasons);
    Some(())
}

fn label(pass: LoopPass, is_taken: bool) -> &'static str {
    match (pass, is_taken) {
        (LoopPass::Vectoriser, true) => "masked",
        (LoopPass::Vectoriser, false) => "no mask",
        (LoopPass::HardwareLoops, true) => "hardware loop",
        (LoopPass::HardwareLoops, false) => "no counter",
    }
}
