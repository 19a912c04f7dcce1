//! The words of IR, but for its attributes.

pub use super::operators::{AtomicOp, BinaryOp, CastOp, FloatPredicate, IntPredicate, Ordering};
use crate::lexer::is_number;

keywords!(FloatKind {
    Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
    X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
});

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

keywords!(Tail { May = "tail", Must = "musttail", Never = "notail" });

keywords!(DebugKind {
    Value = "value", Declare = "declare", DeclareValue = "declare_value", Assign = "assign",
    Label = "label",
});

/// The types of one word that are not integers, bytes or floats.
#[rustfmt::skip]
pub const OTHER_TYPES: &[&str] = &[
    "void", "ptr", "label", "token", "metadata", "x86_mmx", "x86_amx",
];

/// The constants of one word.
#[rustfmt::skip]
pub const CONSTANTS: &[&str] = &[
    "true", "false", "null", "none", "undef", "poison", "zeroinitializer",
];

/// What opens a longer constant that is no operation.
#[rustfmt::skip]
pub const CONSTANT_OPENERS: &[&str] = &[
    "c", "splat", "asm", "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth",
];

/// The flags after an opcode, in the order of printing.
#[rustfmt::skip]
pub const FLAGS: &[&str] = &[
    "fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "inbounds", "nusw", "nuw",
    "nsw", "exact", "disjoint", "nneg", "samesign", "weak", "volatile", "inalloca", "swifterror",
];

/// The opcodes that may stand on a line without `%name =`.
#[rustfmt::skip]
pub const OPCODES_WITHOUT_RESULT: &[&str] = &[
    "br", "call", "callbr", "catchret", "cleanupret", "fence", "indirectbr", "invoke", "resume",
    "ret", "store", "switch", "unreachable",
];

/// The other opcodes, but for the operations that constants share.
#[rustfmt::skip]
pub const OPCODES_WITH_RESULT: &[&str] = &[
    "phi", "alloca", "load", "cmpxchg", "atomicrmw", "va_arg", "landingpad", "catchswitch",
    "catchpad", "cleanuppad",
];

/// What opens a further line of an `invoke` or a `landingpad`.
pub const CLAUSES: &[&str] = &["to", "unwind", "catch", "filter", "cleanup"];

/// What opens a function, a triple or layout, or a group of attributes.
pub const OPENERS: &[&str] = &["define", "declare", "target", "attributes"];

/// What stands before a type, or before an alignment.
pub const CONNECTIVES: &[&str] = &["type", "to", "align"];

/// What a global that is no function is.
pub const GLOBAL_KINDS: &[&str] = &["global", "constant", "alias", "ifunc"];

/// A global's linkage, visibility and storage.
#[rustfmt::skip]
pub const GLOBAL_QUALIFIERS: &[&str] = &[
    "private", "internal", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
    "common", "appending", "extern_weak", "external", "dso_local", "dso_preemptable", "default",
    "hidden", "protected", "dllimport", "dllexport", "thread_local", "unnamed_addr",
    "local_unnamed_addr",
];

/// What the sanitizers are to do with a global variable.
pub const GLOBAL_SANITIZERS: &[&str] = &[
    "no_sanitize_address",
    "no_sanitize_hwaddress",
    "sanitize_memtag",
    "sanitize_address_dyninit",
];

/// Whether a word is a whole type, such as `i32`, `b8`, `ptr` or `half`.
pub fn is_type(word: &str) -> bool {
    word.strip_prefix(['i', 'b']).is_some_and(is_number)
        || OTHER_TYPES.contains(&word)
        || FloatKind::parse(word).is_some()
}
