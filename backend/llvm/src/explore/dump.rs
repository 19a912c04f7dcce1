//! The flags that make `llc` and `opt` print each pass's work.

use passlens_base::source::Format;
use passlens_base::trace::PassName;
use passlens_engine::{Invocation, Tool, module_triple};

use super::remarks;
use crate::install::Program;

/// Flags that choose the output, or would print into the middle of the log.
const NOISY: [&str; 12] = [
    "S",
    "asm-verbose",
    "debug",
    "debug-only",
    "debug-pass",
    "debug-pass-manager",
    "disable-output",
    "filetype",
    "o",
    "show-mc-encoding",
    "stats",
    "time-passes",
];
const NOISY_FAMILIES: [&str; 5] =
    ["pass-remarks", "print-after", "print-before", "print-changed", "split-dwarf"];

/// From this release on, `-print-changed` reports machine passes.
const WITH_MACHINE_CHANGES: u32 = 16;
pub const ONLY_FUNCTIONS: &str = "filter-print-funcs";

/// Whole functions for loop passes, and source lines beside IR, in the releases that have them.
pub const DETAILS: [&str; 2] = ["print-loop-func-scope", "print-inst-debug-locs"];

pub fn without_output(call: &Invocation) -> Invocation {
    let is_noisy =
        |name: &str| NOISY.contains(&name) || NOISY_FAMILIES.iter().any(|it| name.starts_with(it));
    let flags = call.flags.iter().filter(|(name, _)| !is_noisy(name));
    Invocation { flags: flags.cloned().collect(), ..call.clone() }
}

pub fn words(call: &Invocation) -> Vec<String> {
    let flags = call.flags.iter().map(|flag| match flag {
        (name, Some(level)) if name == "O" => format!("-O{level}"),
        (name, Some(value)) => format!("-{name}={value}"),
        (name, None) => format!("-{name}"),
    });
    flags.chain(call.inputs.iter().cloned()).collect()
}

pub fn flags(program: &Program, major: u32, call: &Invocation, source: &str) -> Vec<String> {
    let names_a_pipeline = call.has("passes") || call.has("p");
    let brief = match call.tool {
        Tool::Opt if names_a_pipeline || call.has("O") => Some(vec!["-print-changed".into()]),
        Tool::Llc
            if major >= WITH_MACHINE_CHANGES
                && !names_a_pipeline
                && Format::of(source) == Format::Ir =>
        {
            of_back_end(program, call, source)
        }
        _ => None,
    };
    let mut flags =
        brief.unwrap_or_else(|| vec!["-print-before-all".into(), "-print-after-all".into()]);
    flags.extend(
        DETAILS.iter().filter(|name| program.has_flag(name)).map(|name| format!("-{name}")),
    );
    flags.push(format!("-pass-remarks-output={}", remarks::FILE));
    flags.push(format!("-pass-remarks-filter={}", remarks::PASSES));
    flags
}

/// Writing the log is most of the cost, and `-print-changed` writes a tenth. In `llc` it reports
/// only machine passes, so the IR passes have to be named; an empty module shows which they are.
fn of_back_end(llc: &Program, call: &Invocation, source: &str) -> Option<Vec<String>> {
    let flags = call.flags.iter().filter(|(name, _)| name != ONLY_FUNCTIONS).cloned().collect();
    let words = words(&Invocation { inputs: vec![], flags, ..*call });
    let args: Vec<&str> =
        words.iter().map(String::as_str).chain(["-debug-pass=Arguments", "-o=/dev/null"]).collect();
    let module = module_triple(source).map(|triple| format!("target triple = \"{triple}\""));
    let answer = llc.ask_once(&args, &module.unwrap_or_default()).ok()?;
    let mut ids = pass_arguments(&answer);
    let mut on_ir = passes_on_ir(&ids)?;
    on_ir.sort_unstable();
    on_ir.dedup();
    let mut flags = vec![
        "-print-changed".into(),
        format!("-print-before={FIRST_OF_BACK_END}"),
        format!("-print-after={}", on_ir.join(",")),
    ];
    // LLVM prints a function twice to see that an analysis left it alone. The empty id stands for
    // the passes that have none.
    if call.has(ONLY_FUNCTIONS) && llc.has_flag("filter-passes") {
        ids.retain(|id| !ANALYSES.contains(id));
        flags.push(format!("-filter-passes=,{}", ids.join(",")));
    }
    Some(flags)
}

/// The ids that `-debug-pass=Arguments` lists for the back end.
pub fn pass_arguments(log: &str) -> Vec<&str> {
    let mut lists = log.lines().filter_map(|line| line.strip_prefix("Pass Arguments:"));
    let list = lists.find(|list| list.contains(FIRST_OF_BACK_END));
    list.into_iter().flat_map(|list| list.split(" -")).map(str::trim).collect()
}

pub fn is_selector(id: &str) -> bool {
    id.ends_with("-isel") || id == "irtranslator"
}

pub fn passes_on_ir<'p>(ids: &[&'p str]) -> Option<Vec<&'p str>> {
    let first = ids.iter().position(|id| *id == FIRST_OF_BACK_END)?;
    let on_ir = ids.get(first..ids.iter().position(|id| is_selector(id))?)?;
    Some(on_ir.iter().copied().filter(|id| !ANALYSES.contains(id)).collect())
}

pub const FIRST_OF_BACK_END: &str = "pre-isel-intrinsic-lowering";

/// An analysis, or the pass that prints for `-print-before`.
pub fn only_looks(PassName { id, .. }: &PassName) -> bool {
    ANALYSES.contains(&id.as_str()) || id == "machineinstr-printer"
}

/// They change nothing, so printing them would only cost time. Some other analyses set flags.
pub const ANALYSES: [&str; 30] = [
    "aa",
    "basic-aa",
    "block-freq",
    "branch-prob",
    "debug-ata",
    "domtree",
    "edge-bundles",
    "gc-analysis",
    "iv-users",
    "lazy-block-freq",
    "lazy-branch-prob",
    "lazy-machine-block-freq",
    "liveregmatrix",
    "livestacks",
    "loops",
    "machine-block-freq",
    "machine-cycles",
    "machine-domfrontier",
    "machine-loops",
    "machine-opt-remark-emitter",
    "machine-trace-metrics",
    "machinedomtree",
    "machinepostdomtree",
    "opt-remark-emitter",
    "postdomtree",
    "reaching-defs-analysis",
    "scalar-evolution",
    "slotindexes",
    "spill-code-placement",
    "virtregmap",
];
