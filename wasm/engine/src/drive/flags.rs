//! The flags that the built-in `llc` and `opt` know.

use std::fmt::Write;

use crate::{Invocation, Tool, passes};

/// A flag, the form of its value, and what it does.
type Flag = (&'static str, &'static str, &'static str);

const COMMON: &[Flag] = &[
    ("o", " FILE", "where the output goes; `-` is standard output"),
    ("mtriple", "=TRIPLE", "the target, in place of the module's"),
    ("march", "=ARCH", "the architecture, in place of the triple's"),
    ("mcpu", "=CPU", "the processor"),
    ("mattr", "=+A,-B", "features to add and to remove"),
    ("float-abi", "=ABI", "`soft` or `hard`"),
];

const LLC: &[Flag] = &[
    ("run-pass", "=A,B", "the passes to run on MIR; `none` reads and prints"),
    ("passes", "=A,B", "the same"),
    ("stop-before", "=PASS", "compile IR only up to this pass, and print MIR"),
    ("stop-after", "=PASS", "the same, with the pass"),
    ("x", " LANGUAGE", "`mir` or `ir`; without it, the content decides"),
    ("verify-machineinstrs", "", "verify the input, and the result of each pass"),
    ("frame-pointer", "=WHEN", "`all`, `non-leaf` or `none`, for functions that do not say"),
    ("simplify-mir", "", "leave out what a reader can infer"),
    ("target-abi", "=ABI", "`aapcs` or `apcs`"),
    ("filetype", "=TYPE", "`asm`, or `null` for no output"),
];

const OPT: &[Flag] = &[
    ("passes", "=A,B", "the passes to run; `-A -B` works too, and no pass reads and prints"),
    ("p", "=A,B", "the same"),
    ("S", "", "print text; passlens writes no bitcode"),
    ("disable-output", "", "print nothing"),
    ("disable-verify", "", "do not verify the input"),
];

/// These steer only stages of LLVM that do not run here.
const INERT_IN_LLC: &[&str] = &[
    "O",
    "asm-verbose",
    "code-model",
    "debug-entry-values",
    "emit-call-site-info",
    "enable-subreg-liveness",
    "enable-no-nans-fp-math",
    "enable-unsafe-fp-math",
    "fast-isel",
    "global-isel",
    "meabi",
    "regalloc",
    "relocation-model",
    "tail-predication",
    "verify-regalloc",
];
const INERT_IN_OPT: &[&str] = &["f", "verify", "verify-each", "opaque-pointers"];

fn documented(tool: Tool) -> impl Iterator<Item = &'static Flag> {
    COMMON.iter().chain(if tool == Tool::Llc { LLC } else { OPT })
}

fn pass_options(tool: Tool) -> impl Iterator<Item = &'static str> {
    let passes =
        passes::all().filter(move |pass| tool == Tool::Llc || passes::tool_of(pass) == tool);
    passes.flat_map(|pass| pass.options).copied()
}

fn known(tool: Tool) -> impl Iterator<Item = &'static str> {
    let (inert, passes) = match tool {
        Tool::Llc => (INERT_IN_LLC, vec![]),
        Tool::Opt => (INERT_IN_OPT, passes::ids(tool)),
    };
    let flags = documented(tool).map(|flag| flag.0).chain(inert.iter().copied());
    flags.chain(pass_options(tool)).chain(passes)
}

/// Names the first flag that the real program might act on, and the engine would not.
pub(super) fn check(call: &Invocation) -> Result<(), String> {
    let tool = call.tool.name();
    if let [first, second, ..] = call.inputs.as_slice() {
        return Err(format!("`{tool}` takes one input, and was given `{first}` and `{second}`"));
    }
    if let Some((flag, _)) =
        call.flags.iter().find(|(flag, _)| !known(call.tool).any(|k| k == flag))
    {
        let hint =
            crate::nearest(flag, known(call.tool)).map(|k| format!("; did you mean `-{k}`?"));
        let hint = hint.unwrap_or_default();
        return Err(format!("the built-in `{tool}` does not know the flag `-{flag}`{hint}"));
    }
    match call.value("filetype") {
        None | Some("asm" | "null") => Ok(()),
        Some(other) => Err(format!("the built-in `llc` cannot write `-filetype={other}`")),
    }
}

pub fn tool_help(tool: Tool) -> String {
    let mut help = format!("Usage: passlens {} [FLAGS] [FILE]\n\nFlags:\n", tool.name());
    for (name, value, meaning) in documented(tool) {
        let _ = writeln!(help, "  {:24}{meaning}", format!("-{name}{value}"));
    }
    help += "\nPasses:\n";
    for pass in passes::all().filter(|pass| passes::tool_of(pass) == tool) {
        let target = pass.target.map(|target| format!(" ({})", target.name()));
        let _ = writeln!(help, "  {:24}{}{}", pass.id, pass.title, target.unwrap_or_default());
        for option in pass.options {
            let _ = writeln!(help, "    -{option}");
        }
    }
    help
}
