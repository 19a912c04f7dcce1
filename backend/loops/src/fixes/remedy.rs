//! The kinds of change that are tried.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Remedy {
    /// `restrict` on parameters.
    Restrict,
    /// That, or else a pragma that says the same of this loop alone.
    Separate,
    /// A wider type for the counter.
    Widen,
    /// `float` constants and functions.
    Floats,
    /// Read an element before the statements that come first.
    ReadAhead,
    /// Vectorise, whatever the cost model says. It also allows floats to be reordered.
    Force,
    Predicate,
    Distribute,
    /// Do not unroll.
    KeepLoop,
    Flags(&'static Flags),
}

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Flags {
    /// With spaces between them.
    pub words: &'static str,
    /// A clause.
    pub assumes: Option<&'static str>,
    /// Whether floats may come out differently.
    pub rounds: bool,
}

const fn exact(words: &'static str, assumes: &'static str) -> Flags {
    Flags { words, assumes: Some(assumes), rounds: false }
}

const fn rounding(words: &'static str, assumes: &'static str) -> Flags {
    Flags { words, assumes: Some(assumes), rounds: true }
}

const LIBRARY_IS_STANDARD: &str = "the C library's names mean what the standard says";

impl Remedy {
    pub const OPTIMISE: Self = Self::Flags(&Flags { words: "-O2", assumes: None, rounds: false });
    pub const HARD_FLOAT: Self = Self::Flags(&exact(
        "-mfloat-abi=hard",
        "all code that is linked in is built so too, and start-up enables the FPU",
    ));
    pub const BUILTIN: Self = Self::Flags(&exact("-fbuiltin", LIBRARY_IS_STANDARD));
    pub const HOSTED: Self = Self::Flags(&exact("-fhosted", LIBRARY_IS_STANDARD));
    pub const NO_ERRNO: Self = Self::Flags(&exact(
        "-fno-math-errno",
        "nothing reads `errno` after a mathematical function",
    ));
    pub const PLAIN_CONSTANTS: Self = Self::Flags(&Flags {
        words: "-mllvm -disable-constant-hoisting",
        assumes: None,
        rounds: false,
    });
    pub const PEEL: Self = Self::Flags(&Flags {
        words: "-mllvm -enable-peeling-for-iv",
        assumes: None,
        rounds: false,
    });
    pub const FINITE_MATH: Self = Self::Flags(&rounding(
        "-ffinite-math-only -fno-signed-zeros",
        "no float in the file is a NaN or an infinity, and the sign of a zero does not matter",
    ));
    pub const ASSOCIATIVE: Self = Self::Flags(&rounding(
        "-fassociative-math -fno-signed-zeros -fno-trapping-math",
        "all float arithmetic in the file may be reordered",
    ));
    pub const FAST_MATH: Self = Self::Flags(&rounding(
        "-ffast-math",
        "all float arithmetic in the file may be reordered or \
         approximated, and meets no NaN or infinity",
    ));
    pub const VECTOR_LIBRARY: Self = Self::Flags(&rounding(
        "-fveclib=libmvec -fno-math-errno",
        "the program links with `-lmvec`, whose results may be 4 ulp off, \
         and nothing reads `errno`",
    ));
}
