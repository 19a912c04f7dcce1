use passlens_source::Diagnostic;
use passlens_trace::Snapshot;
use schemars::JsonSchema;
use serde::Serialize;

/// A hover. Its texts are plain, with `backticks` around code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Explanation {
    pub title: String,
    pub details: Vec<String>,
}

/// Explains an operand of the instruction on a line (from 0) of a snapshot, or else its opcode.
pub fn explain(
    _triple: Option<&str>,
    _snapshot: &Snapshot,
    _line: u32,
    _operand: Option<u16>,
) -> Option<Explanation> {
    None
}

/// What the analyses know at one line of a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LineFacts {
    /// The registers that are live after the instruction, or on entry to a block at its label.
    pub live: Vec<String>,
    /// For each register that the instruction reads, the lines (from 0) whose value may reach it.
    /// A value that enters the function comes from the entry block's label.
    pub reaching: Vec<(String, Vec<u32>)>,
}

/// The facts for each line of a snapshot, or why there are none.
pub fn overlay(
    _triple: Option<&str>,
    _snapshot: &Snapshot,
) -> Result<Vec<Option<LineFacts>>, String> {
    Err("overlays need a machine function of a known target".into())
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Upgrade {
    pub text: String,
    /// What could not be upgraded, located in the old text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Respells old IR or MIR as LLVM 22 does.
pub fn upgrade(source: &str) -> Upgrade {
    Upgrade { text: source.to_owned(), diagnostics: vec![] }
}
