//! The types that fit a register.

use std::fmt;

use crate::arm::class;
use passlens_isa::RegClass;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Elem {
    pub bits: u32,
    pub float: bool,
}

impl Elem {
    pub const fn int(bits: u32) -> Self {
        Self { bits, float: false }
    }

    pub const fn float(bits: u32) -> Self {
        Self { bits, float: true }
    }

    pub fn as_int(self) -> Self {
        Self::int(self.bits)
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits)
    }

    pub fn signed(self, value: u64) -> i64 {
        (value << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    /// The D register of such lanes.
    pub fn d(self) -> Ty {
        Ty::Vector(self, 64 / self.bits)
    }

    pub fn q(self) -> Ty {
        Ty::Vector(self, 128 / self.bits)
    }

    /// What holds one lane by itself. A 64-bit integer stays in a D register, where NEON can
    /// compute with it; a half is only ever moved, so a core register will do.
    pub fn scalar(self) -> Ty {
        match (self.float, self.bits) {
            (true, 32 | 64) => Ty::Float(self.bits),
            (false, 64) => self.d(),
            _ => Ty::Word,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// A core register. An integer of under 32 bits leaves the upper ones unspecified.
    Word,
    Float(u32),
    Vector(Elem, u32),
    /// Consecutive D registers.
    Tuple(u32),
    Flags,
    /// Of an operation that has no result, or several.
    Nothing,
}

impl Ty {
    pub fn elem(self) -> Elem {
        match self {
            Self::Vector(elem, _) => elem,
            Self::Float(bits) => Elem::float(bits),
            Self::Tuple(_) => Elem::int(64),
            Self::Word | Self::Flags | Self::Nothing => Elem::int(32),
        }
    }

    pub fn lanes(self) -> u32 {
        match self {
            Self::Vector(_, lanes) | Self::Tuple(lanes) => lanes,
            _ => 1,
        }
    }

    pub fn bits(self) -> u32 {
        self.elem().bits * self.lanes()
    }

    pub fn is_q(self) -> bool {
        self.bits() == 128
    }

    /// The vector of the same size with other lanes.
    pub fn with(self, elem: Elem) -> Self {
        Self::Vector(elem, self.bits() / elem.bits)
    }

    pub fn as_int(self) -> Self {
        self.with(self.elem().as_int())
    }

    /// Whether the class has registers of this size, in the right register file.
    pub fn fits(self, class: RegClass) -> bool {
        class.common_sub_class(self.class()).is_some()
    }

    pub fn class(self) -> RegClass {
        match (self, self.bits()) {
            (Self::Word, _) => class::rGPR,
            (_, 32) => class::SPR,
            (_, 64) => class::DPR,
            (_, 128) => class::QPR,
            (_, ..=256) => class::QQPR,
            _ => class::QQQQPR,
        }
    }
}

/// As in LLVM's opcode names: `v8i16`.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Vector(_, lanes) | Self::Tuple(lanes) = self {
            write!(f, "v{lanes}")?;
        }
        let Elem { bits, float } = self.elem();
        write!(f, "{}{bits}", if float { 'f' } else { 'i' })
    }
}
