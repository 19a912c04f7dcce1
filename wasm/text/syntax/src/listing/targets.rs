//! What a target says of its own instructions, to a reader that knows only their text.
//!
//! A listing does not know its target, as a log need not name one. So every target is asked.

use std::sync::OnceLock;

use super::{AssemblyLine, Condition, MachineOperands};

pub trait TargetSyntax: Sync {
    /// Hides the operands that say only the usual: no predicate, no shift, no flags. True if the
    /// instruction is surely of this target, so that no other needs its tables to look at it.
    fn hide_defaults(&self, _opcode: &str, _: &mut MachineOperands) -> bool {
        false
    }

    /// When a machine branch is taken. `code` is its first immediate.
    fn condition(&self, _opcode: &str, _code: Option<usize>) -> Option<Condition> {
        None
    }

    /// Whether a machine instruction names a block without going there.
    fn only_names_a_block(&self, _opcode: &str) -> bool {
        false
    }

    /// Whether control never passes this line of assembly, if the target can tell.
    fn is_barrier(&self, _: &AssemblyLine) -> Option<bool> {
        None
    }

    /// Whether it jumps to a register's value, and is no return.
    fn jumps_indirectly(&self, _: &AssemblyLine) -> bool {
        false
    }

    /// Whether it makes the next jump a call.
    fn stores_return_address(&self, _: &AssemblyLine) -> bool {
        false
    }

    /// The digit of the hardware loop that it sets up, which an `:endloop` closes.
    fn hardware_loop(&self, _: &AssemblyLine) -> Option<char> {
        None
    }
}

static INSTALLED: OnceLock<&[&dyn TargetSyntax]> = OnceLock::new();

/// Only the first call counts.
pub fn install(targets: &'static [&'static dyn TargetSyntax]) {
    INSTALLED.get_or_init(|| targets);
}

pub(super) fn all() -> impl DoubleEndedIterator<Item = &'static dyn TargetSyntax> {
    INSTALLED.get().expect("a program starts with `passlens_targets::install`").iter().copied()
}
