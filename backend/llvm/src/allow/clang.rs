//! The flags that anyone may give clang: those that choose the target, the language, the headers
//! and the optimisations.

use super::{check, is_in};
use crate::compilation::Flag;
use crate::install::Installation;

/// Whether their paths may be read is for the caller to say.
const HEADERS: &str = "-I -isystem -iquote -idirafter -include -imacros -cxx-isystem --sysroot=";

const OTHERS: &str = "-ansi -nostdinc -nostdinc++ -nostdlib -nostdlibinc -pedantic \
    -pedantic-errors -pthread -static -std --std -stdlib -undef -w";

/// What may follow `-f` or `-fno-`, alone or before a `=`.
const FEATURES: &str = "PIC PIE addrsig align-functions align-loops aligned-new approx-func asm \
    associative-math asynchronous-unwind-tables builtin cf-protection char8_t common \
    complex-arithmetic constexpr-depth constexpr-steps coroutines cx-limited-range cxx-exceptions \
    data-sections delete-null-pointer-checks denormal-fp-math discard-value-names dollars-in-identifiers \
    elide-constructors error-limit exceptions excess-precision fast-math finite-loops \
    finite-math-only fixed-point fp-contract fp-eval-method fp-exception-behavior fp-model \
    freestanding function-sections global-isel gnu-keywords gnu89-inline honor-infinities honor-nans \
    hosted ident inline inline-functions inline-hint-functions jump-tables lax-vector-conversions \
    loop-interchange math-errno merge-all-constants ms-compatibility ms-extensions \
    omit-frame-pointer openmp-simd optimize-sibling-calls pack-struct permissive pic pie plt \
    protect-parens reciprocal-math ropi rounding-math rtti rwpi sanitize sanitize-recover \
    sanitize-trap semantic-interposition short-enums short-wchar signed-bitfields signed-char \
    signed-zeros sized-deallocation slp-vectorize stack-clash-protection stack-protector \
    stack-protector-all stack-protector-strong strict-aliasing strict-enums strict-flex-arrays \
    strict-overflow template-depth threadsafe-statics tls-model trapping-math trapv \
    tree-slp-vectorize tree-vectorize trivial-auto-var-init unroll-loops unsafe-math-optimizations \
    unsigned-char unwind-tables use-cxa-atexit veclib vectorize visibility \
    visibility-inlines-hidden wrapv wrapv-pointer zero-initialized-in-bss";

const DEBUG_LEVELS: &str =
    " 0 1 2 3 line-tables-only gdb gdb3 dwarf dwarf-2 dwarf-3 dwarf-4 dwarf-5";

/// Flags that start with `-m`, and do not describe the machine.
const NOT_OF_THE_MACHINE: [&str; 5] = ["-main", "-mmlir", "-module", "-multi", "-mllvm"];

pub fn check_clang(llvm: &Installation, flag: &Flag) -> Result<(), String> {
    let is_allowed = match (flag.name.as_str(), flag.value.as_deref()) {
        // The driver hands a value on as a word of its own, and `@FILE` is then read for flags.
        (_, Some(value)) if value.starts_with('@') => false,
        ("-D", Some(_)) => true,
        _ if flag.words().iter().any(|word| word.contains('@')) => false,
        ("-mllvm", Some(value)) if value.starts_with('-') => {
            let program = llvm.program("opt").unwrap_or(&llvm.llc);
            return check(llvm, program, &[value.into()]).map(drop);
        }
        ("-x", Some(language)) => matches!(language, "c" | "c++"),
        ("--target=" | "-U", Some(value)) => !value.contains('/'),
        (name, Some(_)) => is_in(HEADERS, name),
        (word, None) => is_listed(word),
    };
    is_allowed.then_some(()).ok_or_else(|| format!("`{flag}` is not on the list of allowed flags"))
}

fn is_listed(flag: &str) -> bool {
    let name = flag.split('=').next().unwrap_or(flag);
    match name.split_at_checked(2) {
        _ if flag.contains('/') => false,
        Some(("-f", feature)) => {
            feature.starts_with("no-builtin-")
                || is_in(FEATURES, feature.strip_prefix("no-").unwrap_or(feature))
        }
        Some(("-m", _)) => !NOT_OF_THE_MACHINE.iter().any(|start| flag.starts_with(start)),
        // `-Wl,`, `-Wa,` and `-Wp,` hand any flag to another program.
        Some(("-W", _)) => !flag.contains(','),
        Some(("-g", level)) => is_in(DEBUG_LEVELS, level),
        Some(("-O", level)) => level.len() <= 1 || level == "fast",
        Some(("-R", _)) => true,
        _ => is_in(OTHERS, name),
    }
}
