//! `peephole-opt`: removes the compares, selects and copies whose work another instruction can do.
//!
//! Most of Lanai's arithmetic has a form that sets the flags, which makes a compare needless, and
//! some can run under a condition, which makes a select needless.
//!
//! ```text
//! before                                     after
//! %3 = SUB_I_LO %2, 1                        %3 = SUB_F_I_LO %2, 1, implicit-def $sr
//! SFSUB_F_RI_LO %3, 0, implicit-def $sr
//! BRCC %bb.1, 6, implicit $sr                BRCC %bb.1, 6, implicit $sr
//! ```
//!
//! 1. Walk down each block once, and offer each instruction to `copies`, and then to `compare` or
//!    `select`. A `Window` remembers what the walk has passed.
//! 2. Clear the kill flags of registers that now live longer.
//! 3. Warn of the kill flags that LLVM leaves wrong (`miscompiles`).
//!
//! LLVM's pass also reuses extensions, folds immediates and loads, simplifies branches and commutes
//! recurrences. Each of those needs a hook or a kind of instruction that Lanai does not have.

mod compare;
mod copies;
mod copy_source;
mod flag_readers;
mod miscompiles;
mod reserved_copies;
pub mod rules;
mod select;
mod window;

use passlens_base::trace::Reason;
use passlens_mir::{BlockId, Function, InstId};
use passlens_pass::{Context, Refusal, require_ssa};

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
        context.reason(Reason::declined(&rules::PEEPHOLE_DISABLED, message));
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
