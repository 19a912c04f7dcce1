//! The operations that patterns match. Lane numbers, conditions and alignments are constants
//! among the arguments.

macro_rules! operations {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $variant,)*
            /// What `llvm.arm.neon.NAME` does, or an instruction that has no other name in IR.
            Neon(&'static str),
            /// `vld1` to `vst4`, which move tuples.
            Structured(Access),
        }

        impl Op {
            pub fn named(name: &'static str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => name.starts_with('v').then_some(Self::Neon(name)),
                }
            }

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Neon(name) => name,
                    Self::Structured(access) => if access.is_store { "vst" } else { "vld" },
                }
            }
        }
    };
}

operations! {
    Const "const",
    Undef "undef",
    /// A register that a PHI or the caller fills. Its constant numbers it.
    Input "input",
    /// The address of the stack object that its constant numbers.
    Frame "frame",
    /// The address of the symbol that its constant numbers.
    Symbol "symbol",
    /// The same register, seen as another type.
    Cast "cast",
    /// The `n`th stretch, of the result's size, of a larger register.
    Part "part",
    /// The larger register that its arguments are the parts of.
    Join "join",
    /// Its first argument with one S register replaced.
    SetPart "setpart",
    /// The `n`th result of an operation that has several.
    Result "result",
    /// The same bits, in the other register file.
    Move "move",
    /// The two words of a D register.
    Split "split",

    Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv",
    And "and", Or "or", Xor "xor", Shl "shl", SShr "sshr", UShr "ushr",
    Clz "clz", Bswap "bswap", Rbit "rbit",
    /// Lanes of twice the width: from a D to a Q register.
    SExt "sext", UExt "uext",
    /// Lanes of half the width: from a Q to a D register.
    Trunc "trunc",
    /// The low byte or halfword of a word, extended.
    SExt8 "sext8", SExt16 "sext16", UExt16 "uext16",

    FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FNeg "fneg", FAbs "fabs", FSqrt "fsqrt",
    Fma "fma", FExt "fext", FTrunc "ftrunc",
    SToF "stof", UToF "utof", FToS "ftos", FToU "ftou",

    /// These give all ones in each lane for which they hold.
    Eq "eq", SGe "sge", SGt "sgt", UGe "uge", UGt "ugt", FEq "feq", FGe "fge", FGt "fgt",
    Compare "compare",
    /// Flags, a condition, and the values for when it holds and when not.
    Select "select",

    Dup "dup", DupLane "duplane", GetLane "getlane", SetLane "setlane",

    /// An address and its alignment. The narrow ones fill the word with zeros.
    Load "load", Load8 "load8", Load16 "load16",
    /// A value, an address and its alignment.
    Store "store", Store8 "store8", Store16 "store16",
    Trap "trap",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub is_store: bool,
    pub form: Form,
    /// How many vectors it moves, and their type.
    pub count: u32,
    pub vector: super::Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Lanes alternate between the vectors in memory.
    Interleaved,
    /// One vector after the other.
    Consecutive,
    OneLane(u32),
    AllLanes,
}

impl Op {
    pub fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | FAdd | FMul | Eq | FEq)
            || matches!(self, Neon("vmulls" | "vmullu" | "vqdmulh" | "vqrdmulh" | "vqdmull"))
    }

    pub fn reads_memory(self) -> bool {
        matches!(self, Self::Load | Self::Load8 | Self::Load16)
            || matches!(self, Self::Structured(access) if !access.is_store)
    }

    pub fn has_effect(self) -> bool {
        matches!(self, Self::Store | Self::Store8 | Self::Store16 | Self::Trap)
            || matches!(self, Self::Structured(access) if access.is_store)
    }
}
