//! Instructions that later releases renamed, retired or gave more operands.

use std::ops::Range;

use passlens_isa::{Opcode, PhysReg, RegClass, Target, op};

use super::{Change, Dialect, Era};
use crate::{Operand, Reg, rules_of};

/// Of the generic opcodes; each target lists its own.
const RENAMED: &[(&str, u8, Opcode)] =
    &[("G_GEP", 10, op::G_PTR_ADD), ("CompilerBarrier", 16, op::MEMBARRIER)];
const RETIRED: &[(&str, u8)] = &[("G_PTR_MASK", 11)];

fn renamings(target: Option<Target>) -> impl Iterator<Item = &'static (&'static str, u8, Opcode)> {
    RENAMED.iter().chain(rules_of(target).renamed_opcodes())
}

pub fn renamed(target: Option<Target>, name: &str) -> Option<(Opcode, Era)> {
    renamings(target).find(|row| row.0 == name).map(|row| (row.2, Era::before(row.1)))
}

pub fn retired(target: Option<Target>, name: &str) -> Option<Era> {
    let rules = Some(rules_of(target)).filter(|rules| rules.know_old_releases())?;
    let mut rows = RETIRED.iter().chain(rules.retired_opcodes());
    rows.find(|row| row.0 == name).map(|row| Era::before(row.1))
}

pub fn old_name(opcode: Opcode, dialect: Dialect) -> Option<&'static str> {
    if dialect == Dialect::CURRENT {
        return None;
    }
    if let Some(replaced) = Replaced::on(opcode.target()).filter(|it| it.new == opcode) {
        return (!dialect.has(replaced.addition.change)).then(|| replaced.old.name());
    }
    let mut rows = renamings(opcode.target());
    rows.find(|row| row.2 == opcode && dialect.release() < row.1).map(|row| row.0)
}

/// See [`crate::MirRules::replaced_once_allocated`].
pub struct Replaced {
    pub old: Opcode,
    pub new: Opcode,
    pub addition: Addition,
}

impl Replaced {
    pub fn on(target: Option<Target>) -> Option<Self> {
        let [old, new] = rules_of(target).replaced_once_allocated()?;
        Some(Self { old, new, addition: addition(new)? })
    }

    /// Whether these are the old opcode's operands after allocation.
    pub fn applies_to(&self, opcode: Opcode, operands: &[Operand]) -> bool {
        opcode == self.old && operands.first().and_then(Operand::reg).and_then(Reg::phys).is_some()
    }
}

/// What an operand that an old instruction lacks would have been.
#[derive(Clone, Copy)]
pub enum Filler {
    Zero,
    NoReg,
    Def(PhysReg),
    /// This register or, before allocation, a new one of this class.
    Counter(PhysReg, RegClass),
    Use(PhysReg),
    /// The register of the first operand, whose old value did not matter.
    UndefDestination,
}

/// Explicit operands that a release added to an opcode.
pub struct Addition {
    pub change: Change,
    pub position: usize,
    pub fillers: &'static [Filler],
}

impl Addition {
    pub fn positions(&self) -> Range<usize> {
        self.position..self.position + self.fillers.len()
    }
}

pub fn addition(opcode: Opcode) -> Option<Addition> {
    rules_of(opcode.target()).addition(opcode)
}
