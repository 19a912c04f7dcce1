//! Every kind of operand.

use passlens_isa::{PhysReg, RegMask, SubRegIndex};

use super::{BlockId, FrameIndex, Reg, RegFlags, RegOperand};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(RegOperand),
    Imm(i64),
    Block(BlockId),
    Frame(FrameIndex),
    Address(Box<Address>),
    /// `%subreg.dsub_0`. Reading turns such immediates of `REG_SEQUENCE` and its like into this.
    SubRegIndex(SubRegIndex),
    RegMask(RegMask),
    /// The registers that are preserved.
    CustomRegMask(Vec<PhysReg>),
    LiveOut(Vec<PhysReg>),
    /// An IR integer with its type: `i32 7`.
    TypedImm(Box<str>),
    /// An IR floating-point constant with its type: `float 1.000000e+00`.
    FloatImm(Box<str>),
    /// `!7`, or a node written out, such as `!DIExpression()`.
    Metadata(Box<str>),
    Cfi(Box<Cfi>),
    /// Without the `@`.
    Intrinsic(Box<str>),
    IntPredicate(Box<str>),
    FloatPredicate(Box<str>),
    /// `None` is an undefined lane.
    ShuffleMask(Box<[Option<u32>]>),
    DebugInstrRef {
        inst: u32,
        operand: u32,
    },
    LaneMask(u64),
    /// A spelling that only a foreign target understands.
    Foreign(Box<str>),
    /// `target-flags(…)` on something other than an address. The accessors look through it.
    Flagged(Box<(Vec<String>, Operand)>),
}

/// Something that the assembler or the linker places.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub symbol: Symbol,
    pub offset: i64,
    /// The names in `target-flags(…)`, in order: `arm-lo16`.
    pub flags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// `@name`, without sigil and quotes.
    Global(String),
    /// `@0`.
    UnnamedGlobal(u32),
    /// `&name`. Also the text of inline assembly.
    External(String),
    /// `<mcsymbol name>`.
    Label(String),
    Constant(u32),
    JumpTable(u32),
    /// `blockaddress(@f, %ir-block.b)`; both parts are as printed.
    BlockAddress {
        function: String,
        block: String,
    },
    TargetIndex(String),
}

/// A call frame directive, such as `offset $lr, -4`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cfi {
    pub directive: String,
    /// For some directives, `llc` prints a label that has no name. It cannot read that itself.
    pub has_label: bool,
    pub arguments: Vec<CfiArgument>,
}

impl Cfi {
    /// What `llc` writes for a directive that MIR has no spelling for, such as `.cfi_GNU_args_size`.
    pub(crate) const UNPRINTABLE: &str = "<unserializable cfi directive>";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CfiArgument {
    Reg(Reg),
    Number(i64),
    Byte(u8),
}

impl Operand {
    pub const NO_REG: Self = Self::Reg(RegOperand {
        reg: Reg::None,
        sub_reg: None,
        flags: RegFlags::empty(),
        tied_to: None,
    });

    pub fn register(reg: impl Into<Reg>, flags: RegFlags) -> Self {
        Self::Reg(RegOperand::new(reg, flags))
    }

    pub fn symbol(symbol: Symbol) -> Self {
        Self::Address(Box::new(Address { symbol, offset: 0, flags: vec![] }))
    }

    pub fn without_target_flags(&self) -> &Self {
        if let Self::Flagged(flagged) = self { &flagged.1 } else { self }
    }

    pub fn as_reg(&self) -> Option<&RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn as_reg_mut(&mut self) -> Option<&mut RegOperand> {
        if let Self::Reg(operand) = self { Some(operand) } else { None }
    }

    pub fn reg(&self) -> Option<Reg> {
        self.as_reg().map(|operand| operand.reg)
    }

    pub fn imm(&self) -> Option<i64> {
        if let Self::Imm(value) = self.without_target_flags() { Some(*value) } else { None }
    }

    pub fn block(&self) -> Option<BlockId> {
        if let Self::Block(block) = self.without_target_flags() { Some(*block) } else { None }
    }

    pub fn address(&self) -> Option<&Address> {
        if let Self::Address(address) = self { Some(address) } else { None }
    }

    pub fn is_implicit(&self) -> bool {
        self.as_reg().is_some_and(RegOperand::is_implicit)
    }

    pub fn is_reg_mask(&self) -> bool {
        matches!(self, Self::RegMask(_) | Self::CustomRegMask(_))
    }

    /// Whether this is a register mask that does not preserve `reg`.
    pub fn clobbers(&self, reg: PhysReg) -> bool {
        match self {
            Self::RegMask(mask) => mask.clobbers(reg),
            Self::CustomRegMask(preserved) => !preserved.contains(&reg),
            _ => false,
        }
    }

    /// Equal but for the flags that only describe liveness, as LLVM's `isIdenticalTo` has it.
    pub fn is_identical_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Reg(a), Self::Reg(b)) => {
                (a.reg, a.sub_reg, a.is_def()) == (b.reg, b.sub_reg, b.is_def())
            }
            _ => self == other,
        }
    }
}

impl From<RegOperand> for Operand {
    fn from(operand: RegOperand) -> Self {
        Self::Reg(operand)
    }
}

impl From<Address> for Operand {
    fn from(address: Address) -> Self {
        Self::Address(Box::new(address))
    }
}

impl From<&Operand> for Operand {
    fn from(operand: &Operand) -> Self {
        operand.clone()
    }
}
