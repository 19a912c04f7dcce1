//! Registers, as operands name them.

use cranelift_entity::entity_impl;
use passlens_isa::{PhysReg, RegClass, SubRegIndex};

/// A virtual register. Its index is the number that it is printed with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reg {
    /// `$noreg`.
    #[default]
    None,
    Phys(PhysReg),
    Virt(VReg),
}

impl Reg {
    pub fn phys(self) -> Option<PhysReg> {
        if let Self::Phys(reg) = self { Some(reg) } else { None }
    }

    pub fn virt(self) -> Option<VReg> {
        if let Self::Virt(reg) = self { Some(reg) } else { None }
    }

    pub fn is_none(self) -> bool {
        self == Self::None
    }

    /// Whether the two share any bits. `$noreg` overlaps nothing.
    pub fn overlaps(self, other: Self) -> bool {
        match (self, other) {
            (Self::Phys(a), Self::Phys(b)) => a.overlaps(b),
            _ => self == other && !self.is_none(),
        }
    }

    /// Whether `other` is this register or lies inside it.
    pub fn covers(self, other: Self) -> bool {
        match (self, other) {
            (Self::Phys(a), Self::Phys(b)) => a.covers(b),
            _ => self == other && !self.is_none(),
        }
    }
}

impl From<PhysReg> for Reg {
    fn from(reg: PhysReg) -> Self {
        Self::Phys(reg)
    }
}

impl From<VReg> for Reg {
    fn from(reg: VReg) -> Self {
        Self::Virt(reg)
    }
}

impl PartialEq<PhysReg> for Reg {
    fn eq(&self, other: &PhysReg) -> bool {
        self.phys() == Some(*other)
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct RegFlags: u16 {
        const DEF = 1;
        const IMPLICIT = 1 << 1;
        const KILL = 1 << 2;
        const DEAD = 1 << 3;
        const UNDEF = 1 << 4;
        /// Reads a value that is defined in the same bundle.
        const INTERNAL = 1 << 5;
        const EARLY_CLOBBER = 1 << 6;
        const DEBUG = 1 << 7;
        const RENAMABLE = 1 << 8;
    }
}

impl RegFlags {
    /// These flags if `condition` holds, and otherwise none.
    #[must_use]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegOperand {
    pub reg: Reg,
    pub sub_reg: Option<SubRegIndex>,
    pub flags: RegFlags,
    /// The position of the operand that has to get the same register; both of a pair have it.
    pub tied_to: Option<u16>,
}

macro_rules! flag_tests {
    ($($test:ident $flag:ident,)*) => {
        $(pub fn $test(&self) -> bool {
            self.flags.contains(RegFlags::$flag)
        })*
    };
}

impl RegOperand {
    pub fn new(reg: impl Into<Reg>, flags: RegFlags) -> Self {
        Self { reg: reg.into(), sub_reg: None, flags, tied_to: None }
    }

    flag_tests! {
        is_def DEF,
        is_implicit IMPLICIT,
        is_kill KILL,
        is_dead DEAD,
        is_undef UNDEF,
        is_internal INTERNAL,
        is_early_clobber EARLY_CLOBBER,
        is_debug DEBUG,
        is_renamable RENAMABLE,
    }

    pub fn is_use(&self) -> bool {
        !self.is_def()
    }

    /// Whether the old value matters, as it also does to a definition of a part.
    pub fn reads(&self) -> bool {
        !self.is_undef() && !self.is_internal() && (self.is_use() || self.sub_reg.is_some())
    }

    /// Names another register. As in LLVM, the operand stops being `renamable`.
    pub fn set_reg(&mut self, reg: impl Into<Reg>) {
        let reg = reg.into();
        if self.reg != reg {
            self.reg = reg;
            self.flags.remove(RegFlags::RENAMABLE);
        }
    }
}

/// Which registers a virtual one may become.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Constraint {
    /// `_`: a generic register that has no bank yet.
    #[default]
    Any,
    Class(RegClass),
    Bank(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct VRegInfo {
    /// Printed in place of the number.
    pub name: Option<String>,
    pub constraint: Constraint,
    pub ty: Option<LowLevelType>,
    pub preferred: Reg,
    /// Target-specific, by name.
    pub flags: Vec<String>,
}

/// GlobalISel's type of a register or a memory access: `s32`, `p0`, `<4 x s16>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LowLevelType {
    pub element: Element,
    /// `None` unless it is a vector.
    pub lanes: Option<u32>,
    pub scalable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Scalar {
        bits: u32,
    },
    Pointer {
        address_space: u32,
        bits: u32,
    },
    /// `i32` or `f32`, which say more than LLVM 22's `s32`.
    Later {
        kind: &'static str,
        bits: u32,
    },
}

impl LowLevelType {
    pub const fn scalar(bits: u32) -> Self {
        Self { element: Element::Scalar { bits }, lanes: None, scalable: false }
    }

    /// For a scalable vector, the least size.
    pub fn bits(self) -> u64 {
        let (Element::Scalar { bits }
        | Element::Pointer { bits, .. }
        | Element::Later { bits, .. }) = self.element;
        u64::from(bits) * u64::from(self.lanes.unwrap_or(1))
    }
}
