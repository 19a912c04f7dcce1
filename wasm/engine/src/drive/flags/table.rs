//! The flags that the built-in `llc` and `opt` honour, with the values that each takes.

use crate::Tool;

pub struct Flag {
    pub name: &'static str,
    pub takes: Takes,
    pub meaning: &'static str,
    /// The values that our code generator honours, where that is not all. Such a flag steers a
    /// stage of LLVM that `-run-pass` never starts, so there any value is honoured.
    pub when_compiling: Option<&'static [&'static str]>,
}

#[derive(Clone, Copy)]
pub enum Takes {
    /// No value, or a boolean.
    Switch,
    /// Any value. The word stands for it in the help.
    Any(&'static str),
    OneOf(&'static [&'static str]),
}

use Takes::{Any, OneOf, Switch};

const fn flag(name: &'static str, takes: Takes, meaning: &'static str) -> Flag {
    Flag { name, takes, meaning, when_compiling: None }
}

impl Flag {
    const fn compiling(self, values: &'static [&'static str]) -> Self {
        Self { when_compiling: Some(values), ..self }
    }
}

pub const OFF: &[&str] = &["0", "false", "False", "FALSE"];
pub const ON: &[&str] = &["1", "true", "True", "TRUE"];

const COMMON: &[Flag] = &[
    flag("o", Any("FILE"), "where the output goes; `-` is standard output"),
    flag("mtriple", Any("TRIPLE"), "the target, in place of the module's"),
    flag("march", Any("ARCH"), "the architecture, in place of the triple's"),
    flag("mcpu", Any("CPU"), "the processor"),
    flag("mattr", Any("+A,-B"), "features to add and to remove"),
    flag("float-abi", OneOf(&["default", "soft", "hard"]), "where floats are passed"),
    flag("tail-predication", OneOf(TAIL_PREDICATION), "the mode of `mve-tail-predication`"),
];

const FRAME_POINTERS: &[&str] = &["all", "non-leaf", "non-leaf-no-reserve", "reserved", "none"];
const RELOCATION_MODELS: &[&str] =
    &["static", "pic", "dynamic-no-pic", "ropi", "rwpi", "ropi-rwpi"];
const ALLOCATORS: &[&str] = &["default", "basic", "fast", "greedy", "pbqp"];
const TAIL_PREDICATION: &[&str] = &[
    "disabled",
    "enabled-no-reductions",
    "enabled",
    "force-enabled-no-reductions",
    "force-enabled",
];

const LLC: &[Flag] = &[
    flag("run-pass", Any("A,B"), "the passes to run on MIR; `none` reads and prints"),
    flag("passes", Any("A,B"), "the same"),
    flag("stop-before", Any("PASS"), "compile IR only up to this pass, and print MIR"),
    flag("stop-after", Any("PASS"), "the same, with the pass"),
    flag("x", OneOf(&["mir", "ir"]), "the input's language; without it, the content decides"),
    flag("verify-machineinstrs", Switch, "verify the input, and the result of each pass"),
    flag("frame-pointer", OneOf(FRAME_POINTERS), "for functions that do not say"),
    flag("simplify-mir", Switch, "leave out what a reader can infer"),
    flag("target-abi", Any("ABI"), "the calling convention").compiling(&[
        "aapcs",
        "aapcs-linux",
        "apcs",
        "apcs-gnu",
    ]),
    flag("filetype", OneOf(&["asm", "null"]), "`null` prints no assembly"),
    flag("asm-verbose", Switch, "comments in assembly; on by default"),
    flag("relocation-model", OneOf(RELOCATION_MODELS), "only `static` code may name a global"),
    flag("code-model", OneOf(&["small", "medium", "large"]), "all alike on ARM"),
    flag("O", OneOf(&["0", "1", "2", "3"]), "the code generator always optimises")
        .compiling(&["1", "2", "3"]),
    flag("regalloc", OneOf(ALLOCATORS), "picks one of LLVM's allocators").compiling(&["default"]),
    flag("verify-regalloc", Switch, "check each allocation, which is always done"),
    flag("fast-isel", Switch, "picks one of LLVM's selectors").compiling(OFF),
    flag("global-isel", Switch, "the same").compiling(OFF),
    flag("enable-subreg-liveness", Switch, "steers LLVM's allocators").compiling(OFF),
    flag("enable-no-nans-fp-math", Switch, "allows rewrites, of which none is built in"),
    flag("enable-unsafe-fp-math", Switch, "the same"),
    flag("meabi", OneOf(&["default", "4", "5", "gnu"]), "concerns calls, which are not compiled"),
    flag("emit-call-site-info", Switch, "the same"),
    flag("debug-entry-values", Switch, "the same"),
];

const OPT: &[Flag] = &[
    flag("passes", Any("A,B"), "the passes to run; `-A -B` works too; none reads and prints"),
    flag("p", Any("A,B"), "the same"),
    flag("S", Switch, "print text; passlens writes no bitcode"),
    flag("f", Switch, "print to a terminal too, as text always is"),
    flag("disable-output", Switch, "print nothing"),
    flag("disable-verify", Switch, "do not verify the input"),
    flag("verify", Switch, "the pass `verify`"),
    flag("verify-each", Switch, "verify the result of each pass"),
];

pub fn flags_of(tool: Tool) -> impl Iterator<Item = &'static Flag> {
    COMMON.iter().chain(if tool == Tool::Llc { LLC } else { OPT })
}
