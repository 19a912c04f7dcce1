//! How the spelling of MIR changed from LLVM 3.9 to 22, and which spelling a file has.

mod checks;
mod evidence;
pub(crate) mod opcodes;

pub(crate) use checks::{has_percent_registers, weigh_check_lines, weigh_output};
pub(crate) use evidence::Evidence;

const CURRENT_RELEASE: u8 = 22;

macro_rules! changes {
    ($($(#[$doc:meta])* $change:ident $release:literal,)*) => {
        /// Something that a release began to spell differently.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Change {
            $($(#[$doc])* $change,)*
        }

        impl Change {
            const ALL: &[Self] = &[$(Self::$change,)*];

            /// The first release with the new spelling.
            pub fn release(self) -> u8 {
                match self {
                    $(Self::$change => $release,)*
                }
            }
        }
    };
}

changes! {
    /// `offset`, for `.cfi_offset`.
    BareCfi 4,
    /// `%0.sub`, for `%0:sub`.
    DottedSubRegs 4,
    /// `(0x40000000)`, without the fraction and percentage.
    BareProbabilities 4,
    /// Keys are printed even if they have their default value.
    DefaultsPrinted 5,
    /// `ADJCALLSTACKDOWN` has two immediates.
    CallFrameOperand 5,
    /// `%1:gpr =`, for `%1 =`.
    ClassOnDefinition 6,
    /// `%bb.4`, for `%bb.4.return`.
    BareBlockReferences 6,
    /// `%noreg`, for `_`.
    NamedNoReg 6,
    /// `%subreg.dsub_0` in `REG_SEQUENCE`, for a number.
    NamedSubRegIndexes 6,
    /// The instructions that make and drop a frame name their registers.
    FrameOperands 6,
    /// `$r7` and `&memcpy`, for `%r7` and `$memcpy`.
    DollarRegisters 7,
    /// `DBG_VALUE` leaves out `debug-use`.
    ImpliedDebugUse 8,
    /// `stack-id: default`, for `0`; and `[]` for an empty list.
    NamedStackIds 9,
    /// Functions and blocks are aligned in bytes, not in powers of two.
    AlignmentInBytes 10,
    /// `14 /* CC::al */`.
    OperandComments 11,
    /// `$lr = t2DoLoopStart`.
    LoopStartDefinesLr 12,
    /// A memory operand has `basealign`, and its `align` is that of the access.
    BaseAlignment 12,
    /// `(load (s128))`, for `(load 16)`.
    TypedMemory 13,
    /// `$lr = t2WhileLoopStartLR`, for `t2WhileLoopStart`.
    WhileLoopStartDefinesLr 13,
    /// `TCRETURNdi` has a stack adjustment.
    TailCallOperand 13,
    /// `VINSH` reads its destination.
    InsertReadsDestination 13,
    /// An MVE predicate has a third operand, for the loop counter.
    TailPredicateOperand 14,
    /// Live-ins are printed even if liveness is not tracked.
    UntrackedLiveIns 15,
    /// A conversion to half precision reads its destination.
    HalfConversionReadsDestination 15,
    /// `machine-block-address-taken` and `ir-block-address-taken`, for `address-taken`.
    SplitAddressTaken 16,
    /// No empty line follows the lists of an empty block.
    TightEmptyBlocks 18,
    /// VFP arithmetic has `implicit $fpscr_rm`.
    RoundingModeOperand 22,
    /// `savePoint` is a sequence, not a string.
    SavePointLists 22,
    /// A new `BUNDLE` has its members' memory operands, and leaves out the parts of what they define.
    LeanBundles 22,
}

impl Change {
    fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// The spellings of one era of LLVM. The default is LLVM 22's.
///
/// Tests were also written between releases, so each change is recorded by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    release: u8,
    lacking: u32,
}

impl Dialect {
    pub const CURRENT: Self = Self { release: CURRENT_RELEASE, lacking: 0 };

    /// The newest release that could have this spelling; 3 stands for 3.9.
    pub fn release(self) -> u8 {
        self.release
    }

    pub fn has(self, change: Change) -> bool {
        self.lacking & change.bit() == 0
    }
}

impl Default for Dialect {
    fn default() -> Self {
        Self::CURRENT
    }
}

/// The releases that know a key or a name: from the first, up to but without the second.
#[derive(Clone, Copy)]
pub(crate) struct Era(pub u8, pub u8);

impl Era {
    pub const ALWAYS: Self = Self::since(0);

    pub const fn since(release: u8) -> Self {
        Self(release, u8::MAX)
    }

    pub const fn before(release: u8) -> Self {
        Self(0, release)
    }

    pub fn includes(self, dialect: Dialect) -> bool {
        (self.0..self.1).contains(&dialect.release)
    }
}
