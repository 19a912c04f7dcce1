//! What a pass is given, and what it reports.
//!
//! A pass only decides and rewrites. The engine takes the snapshots, verifies, and names the pass
//! when something fails.

mod context;
mod options;
mod ssa;

pub use context::{Context, IrContext, Report};
pub use options::Options;
use passlens_base::trace::{Rule, Snapshot};
use passlens_ir as ir;
use passlens_isa::Target;
use passlens_mir as mir;
pub use ssa::require_ssa;

/// One row of the pass table.
pub struct Pass {
    /// LLVM's name if the pass does just what LLVM's does; otherwise one that starts with `lens-`.
    pub id: &'static str,
    pub title: &'static str,
    /// `None` for a pass of every target. One id may have a row for each target.
    pub target: Option<Target>,
    /// The flags that the pass reads, without their dashes.
    pub options: &'static [&'static str],
    /// LLVM leaves `optnone` functions alone in this pass.
    pub skips_optnone: bool,
    pub rules: Rules,
    pub run: Run,
}

/// The rules that a pass's reasons name: its own list, and any that it shares with another pass.
pub type Rules = &'static [&'static [&'static Rule]];

#[derive(Clone, Copy)]
pub enum Run {
    Ir(fn(&mut ir::Module, &mut ir::Function, &mut IrContext) -> Outcome),
    Machine(fn(&mut mir::Function, &mut Context) -> Outcome),
    /// From IR to a machine function, whose instructions have those of the IR as their origins.
    Select(fn(&ir::Module, &ir::Function, &mut Context) -> Outcome<mir::Function>),
    /// From a machine function to its assembly.
    Print(fn(&ir::Module, &mir::Function, &mut Context) -> Outcome<Snapshot>),
}

type Outcome<T = ()> = Result<T, Refusal>;

/// What a pass cannot handle, by name. The function may be left half rewritten: nothing reads it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl Refusal {
    pub fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }
}
