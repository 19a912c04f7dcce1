//! FileCheck.

mod report;

pub use report::{
    CheckReport, DirectiveKind, DirectiveReport, DirectiveStatus, InputRange, Position, Variable,
};

#[derive(Clone, Debug, Default)]
pub struct FileCheckRun {
    /// 0: the input passes; 1: it does not; 2: bad options, check file or input.
    pub exit_code: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub report: CheckReport,
}

/// Runs FileCheck on its arguments (without the program's name). `options_variable` is the value
/// of `FILECHECK_OPTS`. `read` gets a file by its path, and standard input as `-`.
pub fn filecheck(
    _args: &[String],
    _options_variable: Option<&str>,
    _read: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> FileCheckRun {
    FileCheckRun {
        exit_code: 2,
        stderr: b"FileCheck is not written yet\n".into(),
        ..Default::default()
    }
}
