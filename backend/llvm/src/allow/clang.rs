//! The flags that clang may get: those that choose the target, the language and the optimisations.

use super::{Refusal, check, is_in};
use crate::install::Installation;

/// The engine chooses the output itself.
const DROPPED: &str = "-c -S -emit-llvm";

/// Flags whose value may be the next word.
const SEPARATE: &str = "-D -U -mllvm -o -target -x";

const OTHERS: &str = "--target -ansi -nostdinc -nostdlib -pedantic -std -w";

/// What may follow `-f` or `-fno-`, alone or before a `=`.
const FEATURES: &str = "PIC PIE align-functions align-loops approx-func associative-math \
    asynchronous-unwind-tables builtin common data-sections delete-null-pointer-checks \
    denormal-fp-math discard-value-names exceptions fast-math finite-loops finite-math-only \
    fp-contract fp-exception-behavior fp-model freestanding function-sections honor-infinities \
    honor-nans hosted inline inline-functions jump-tables lax-vector-conversions loop-interchange \
    math-errno ms-extensions omit-frame-pointer openmp-simd optimize-sibling-calls pic pie \
    reciprocal-math rounding-math rtti sanitize sanitize-trap short-enums short-wchar signed-char \
    signed-zeros slp-vectorize stack-protector stack-protector-all stack-protector-strong \
    strict-aliasing strict-overflow trapping-math trapv tree-vectorize unroll-loops \
    unsafe-math-optimizations unsigned-char unwind-tables veclib vectorize visibility wrapv";

/// Flags that start with `-m`, and do not describe the machine.
const NOT_OF_THE_MACHINE: [&str; 5] = ["-main", "-mmlir", "-module", "-multi", "-mllvm"];

pub struct ClangFlags {
    /// Ready to pass on.
    pub args: Vec<String>,
    /// The values of `-mllvm`, which the back end has to get too.
    pub for_llvm: Vec<(String, Option<String>)>,
}

impl ClangFlags {
    /// Input files are dropped: the input is the text at hand.
    pub fn check(llvm: &Installation, words: &[String]) -> Result<Self, String> {
        let (mut args, mut for_llvm) = (Vec::new(), Vec::new());
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let value = if is_in(SEPARATE, word) { words.next() } else { None };
            match (word.as_str(), value.map(String::as_str)) {
                ("-mllvm", Some(flag)) if flag.starts_with('-') => {
                    let program = llvm.program("opt").unwrap_or(&llvm.llc);
                    let allowed = check(llvm, program, &[flag.to_owned()]);
                    for_llvm.extend(allowed.map_err(Refusal::into_message)?.flags);
                    args.extend([word.clone(), flag.to_owned()]);
                }
                ("-o", Some(path)) => super::check_path(path)?,
                ("-x", Some(language @ ("c" | "c++"))) => args.push(format!("-x{language}")),
                ("-target", Some(triple)) => args.push(format!("--target={triple}")),
                ("-D" | "-U", Some(definition)) => args.push(format!("{word}{definition}")),
                (_, None) if is_in(DROPPED, word) => {}
                (_, None) if !word.starts_with(['-', '@']) => super::check_path(word)?,
                (_, None) if !is_in(SEPARATE, word) && is_allowed(word) => args.push(word.clone()),
                _ => return Err(format!("`{word}` is not on the list of allowed flags")),
            }
        }
        Ok(Self { args, for_llvm })
    }
}

fn is_allowed(flag: &str) -> bool {
    if flag.contains('/') && !flag.starts_with("-D") {
        return false;
    }
    let name = flag.split('=').next().unwrap_or(flag);
    match name.split_at_checked(2) {
        Some(("-f", feature)) => is_in(FEATURES, feature.strip_prefix("no-").unwrap_or(feature)),
        Some(("-m", _)) => !NOT_OF_THE_MACHINE.iter().any(|start| flag.starts_with(start)),
        // `-Wl,`, `-Wa,` and `-Wp,` hand any flag to another program.
        Some(("-W", _)) => !flag.contains(','),
        Some(("-g", rest)) => matches!(rest, "" | "0" | "1" | "2" | "3" | "line-tables-only"),
        Some(("-O", level)) => level.len() <= 1 || level == "fast",
        Some(("-x", language)) => matches!(language, "c" | "c++"),
        Some(("-D" | "-U" | "-R", _)) => true,
        _ => is_in(OTHERS, name),
    }
}
