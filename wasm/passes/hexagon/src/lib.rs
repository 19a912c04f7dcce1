//! `hexagon-constp`, as LLVM 22 runs it. `docs/rules/hexagon.md` lists its rules.
//!
//! The [`lattice`] and the [`solver`] know no target: another one would bring its own
//! [`solver::Evaluator`], and its own rewriting.

mod evaluate;
mod explain;
pub mod lattice;
mod rewrite;
pub mod solver;

pub use explain::explain_operand;
use passlens_mir::Function;
use passlens_pass::{Context, Pass, Refusal, Run, require_ssa};
use passlens_target::Target;

pub const PASSES: &[Pass] = &[Pass {
    id: "hexagon-constp",
    title: "Hexagon Constant Propagation",
    target: Some(Target::Hexagon),
    options: &[],
    skips_optnone: true,
    run: Run::Machine(propagate_constants),
}];

fn propagate_constants(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    require_ssa(function)?;
    let solution =
        solver::solve(function, &evaluate::Hexagon, &mut |step| context.solver_move(step));
    rewrite::apply(function, &solution, context)
}
