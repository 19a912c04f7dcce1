//! `peephole-opt`: one walk down each block, folding compares and selects and tidying copies.
//!
//! LLVM's pass also reuses extensions, folds immediates and loads, simplifies branches and commutes
//! recurrences. Each of those needs a hook or a kind of instruction that Lanai does not have.

mod compare;
mod copies;
mod copy_source;
mod flag_readers;
mod miscompiles;
mod reserved_copies;
mod select;
mod window;

use passlens_mir::{BlockId, Function, InstId};
use passlens_pass::{Context, Refusal, require_ssa};
use passlens_base::trace::Reason;

use copies::Copies;
use window::Window;

const DISABLE: &str = "disable-peephole";

pub const OPTIONS: &[&str] = &[
    DISABLE,
    copies::DISABLE_ADVANCED,
    reserved_copies::DISABLE,
    // These tune the parts of the pass that do nothing on Lanai.
    "aggressive-ext-opt",
    "recurrence-chain-limit",
    "rewrite-phi-limit",
];

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    if context.options.switch(DISABLE, false) {
        let message = format!("`-{DISABLE}` turns the pass off.");
        context.reason(Reason::declined("lanai.peephole.disabled", message, "Drop the flag."));
        return Ok(());
    }
    require_ssa(function)?;
    let mut copies = Copies::new(function, context);
    let mut predicated = vec![];
    for block in function.blocks().to_vec() {
        walk(function, block, &mut copies, &mut predicated, context)?;
    }
    copies.clear_outdated_kills(function);
    miscompiles::stale_kills(function, &predicated).into_iter().for_each(|r| context.reason(r));
    Ok(())
}

fn walk(
    function: &mut Function,
    block: BlockId,
    copies: &mut Copies,
    predicated: &mut Vec<select::Moved>,
    context: &mut Context,
) -> Result<(), Refusal> {
    let mut window = Window::default();
    copies.enter_block();
    for mut inst in function.insts(block).collect::<Vec<InstId>>() {
        copies.visit(function, inst, context);
        if function[inst].opcode.is_compare() {
            compare::fold(function, inst, &mut window, context)?;
        } else if function[inst].opcode.is_select()
            && let Some(moved) = select::fold(function, inst, context)?
        {
            inst = moved.inst;
            predicated.push(moved);
        }
        if function.contains(inst) {
            window.pass(function, inst);
        }
    }
    Ok(())
}
