//! What a target's MIR means beyond its tables.

use std::borrow::Cow;
use std::sync::OnceLock;

use passlens_isa::{Opcode, PhysReg, RegClass, Subtarget, Target};

use crate::{Addition, Function, Inst};

/// The defaults suit a target of which only the tables are known.
pub trait MirRules: Sync {
    /// Whether these rules know every spelling since LLVM 3.9. If not, a name or an operand list
    /// that the tables lack may be an old one, so it is kept as it was written, with a warning.
    fn know_old_releases(&self) -> bool {
        false
    }

    /// The frame pointer and the base pointer, where only some functions reserve them.
    fn reserved_pointers(&self, _: &Function, _: &Subtarget) -> [Option<PhysReg>; 2] {
        [None; 2]
    }

    /// For a branch that does nothing else, whether it is conditional.
    fn plain_branch_is_conditional(&self, _: &Inst) -> Option<bool> {
        None
    }

    /// Whether an instruction has a condition that does not always hold.
    fn is_predicated(&self, inst: &Inst) -> bool {
        inst.opcode.first_predicate_operand().is_some()
    }

    /// Checks what the tables cannot say of an instruction.
    fn verify(&self, _: &Inst, _: &Subtarget) -> Result<(), String> {
        Ok(())
    }

    /// The class on this subtarget of an operand whose class depends on the mode, if it is known.
    fn class_in_mode(&self, of_tables: RegClass, _: &Subtarget) -> Option<RegClass> {
        Some(of_tables)
    }

    /// GlobalISel's register banks.
    fn banks(&self) -> &'static [&'static str] {
        &[]
    }

    /// What `llc` writes in a comment after the immediate that is operand `index`.
    fn comment(&self, _: Opcode, _index: usize, _value: i64) -> Option<Cow<'static, str>> {
        None
    }

    /// Whether `llc` works `maxCallFrameSize` out when a file leaves it open.
    fn measures_call_frames(&self) -> bool {
        false
    }

    /// The keys of `machineFunctionInfo`, in the order of printing.
    fn info_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// What `llc` prints for one of those keys, given [`Function::stated_info`].
    fn info<'f>(&self, function: &'f Function, key: &str) -> Option<&'f str> {
        function.stated_info(key)
    }

    /// Whether `machineFunctionInfo` is `isLRSpilled`.
    fn notes_spilled_link_register(&self) -> bool {
        false
    }

    /// Old names, with the release that dropped them. Where two became one, the first is printed.
    fn renamed_opcodes(&self) -> &'static [(&'static str, u8, Opcode)] {
        &[]
    }

    /// Opcodes that have no successor, with the release that dropped them.
    fn retired_opcodes(&self) -> &'static [(&'static str, u8)] {
        &[]
    }

    /// Today's name of a class or a sub-register index from before LLVM 7.
    fn renamed_part(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// The explicit operands that a release added to an opcode.
    fn addition(&self, _: Opcode) -> Option<Addition> {
        None
    }

    /// An opcode that today is gone before registers are allocated, and the one that stands in
    /// its place from then on. That one's [`Addition`] says since when.
    fn replaced_once_allocated(&self) -> Option<[Opcode; 2]> {
        None
    }

    /// The register that arithmetic reads implicitly since [`crate::Change::RoundingModeOperand`].
    fn rounding_mode(&self) -> Option<PhysReg> {
        None
    }
}

/// The rules of a target that says nothing, and of a foreign one.
pub struct NoRules;

impl MirRules for NoRules {}

static INSTALLED: OnceLock<&[&dyn MirRules]> = OnceLock::new();

/// In the order of the registry. Only the first call counts.
pub fn install(rules: &'static [&'static dyn MirRules]) {
    INSTALLED.get_or_init(|| rules);
}

pub fn rules_of(target: Option<Target>) -> &'static dyn MirRules {
    let all = || INSTALLED.get().expect("a program starts with `passlens_targets::install`");
    target.map_or(&NoRules, |target| all()[target.place()])
}
