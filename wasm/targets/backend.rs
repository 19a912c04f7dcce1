//! What a target is.

use passlens_base::trace::{Bank, Rule};
use passlens_exec::{Intrinsics, Processor};
use passlens_ir::Module;
use passlens_isa::{Architecture, RegClass, Subtarget};
use passlens_mir::{Function, Inst, InstId, MirRules};
use passlens_pass::{Pass, Refusal};
use passlens_syntax::listing::TargetSyntax;

use crate::{LoopStep, Review};

/// A target, in five parts. All but the first have defaults, so tables alone make a target.
///
/// They are separate traits because each belongs to the crate that asks it, and because a module
/// of the page holds the code of only those that it installs.
pub trait Backend: Architecture + TargetSyntax + MirRules + Toolkit {
    /// Its semantics and its calling convention.
    const PROCESSOR: Option<&'static dyn Processor> = None;
    /// The semantics of its IR intrinsics, if it has no processor to give them.
    const INTRINSICS: Option<Intrinsics> = None;
}

/// What the engine runs and shows for a target.
pub trait Toolkit: Sync {
    /// By family, in the order in which a pipeline runs them.
    fn passes(&self) -> &'static [&'static [Pass]] {
        &[]
    }

    /// The IR passes that LLVM has only in its old pass manager.
    fn legacy_passes(&self) -> &'static [&'static str] {
        &[]
    }

    fn presets(&self) -> &'static [Preset] {
        &[]
    }

    /// One sentence, with `backticks` around code. `index` counts all operands, definitions first.
    fn explain_operand(&self, _: &Function, _: InstId, _index: usize) -> Option<String> {
        None
    }

    /// For a row of its `guide.txt`: the operand's role, where that is not told by its position.
    fn operand_role(&self, _: &Inst, _index: usize) -> Option<&'static str> {
        None
    }

    /// For a placeholder in its `guide.txt` that takes more than a table: the operand, decoded.
    fn decode(&self, _how: &str, _: &Function, _: &Inst, _index: usize) -> Option<String> {
        None
    }

    /// The sets of registers that values compete for.
    fn register_files(&self) -> &'static [RegisterFile] {
        &[]
    }

    /// The classes by which the parts of a wide register are best listed.
    fn part_classes(&self) -> &'static [RegClass] {
        &[]
    }

    fn code_generator(&self) -> Option<&'static CodeGenerator> {
        None
    }

    /// Explains a step of a real LLVM by the rules that this target gives it.
    fn review_loops(&self, _: &LoopStep) -> Vec<Review> {
        vec![]
    }

    fn review_rules(&self) -> &'static [&'static Rule] {
        &[]
    }

    /// The change in LLVM since `release` that explains why `expected`, a line of MIR, is not in
    /// the result for `input`.
    fn changed_since(&self, _release: u8, _expected: &str, _input: &str) -> Option<&'static str> {
        None
    }
}

/// Registers that do not overlap each other. Every value takes some of one file's, or half of one.
pub struct RegisterFile {
    /// As in "31 core registers".
    pub name: &'static str,
    pub class: RegClass,
    pub bank: Bank,
}

impl RegisterFile {
    pub const fn core(name: &'static str, class: RegClass) -> Self {
        Self { name, class, bank: Bank::Core }
    }

    pub const fn vector(name: &'static str, class: RegClass) -> Self {
        Self { name, class, bank: Bank::Vector }
    }
}

/// A processor that the page offers.
pub struct Preset {
    pub title: &'static str,
    pub flags: &'static str,
}

/// Our own way from IR to assembly.
pub struct CodeGenerator {
    /// What it compiles for, as a message puts it.
    pub scope: &'static str,
    pub takes: fn(&Subtarget) -> bool,
    /// The ids of its passes, in order.
    pub pipeline: &'static [&'static str],
    pub file_start: fn(&Subtarget) -> String,
    pub file_end: fn(&Module, &Subtarget) -> Result<String, Refusal>,
}
