//! The ways to ask LLVM for a log.

use std::env;

use anyhow::Result;

use crate::conformance::TestFile;
use crate::oracle::{Missing, Tool};

const TRIPLE: &str = "thumbv7a-none-eabi";

pub struct Style {
    pub program: &'static str,
    pub flags: &'static str,
}

pub const fn style(program: &'static str, flags: &'static str) -> Style {
    Style { program, flags }
}

pub const CURRENT: &[Style] = &[
    style("opt", "-print-before-all -print-after-all"),
    style("opt", "-print-after-all"),
    style("opt", "-print-before-all"),
    style("opt", "-print-after-all -print-module-scope"),
    style("opt", "-print-after-all -print-loop-func-scope"),
    style("opt", "-print-changed"),
    style("opt", "-print-changed=quiet"),
    style("opt", "-print-changed=quiet -print-before-changed"),
    style("opt", "-print-changed=diff"),
    style("opt", "-print-changed=cdiff-quiet"),
    style("llc", "-print-before-all -print-after-all"),
    style("llc", "-print-after-all -print-module-scope"),
    style("llc", "-print-changed"),
    style("llc", "-print-changed=diff-quiet"),
    style("clang", "-mllvm -print-before-all -mllvm -print-after-all"),
];

pub const OLDER: &[Style] = &[
    style("opt-14", "-print-before-all -print-after-all"),
    style("opt-14", "-enable-new-pm=0 -print-after-all"),
    style("opt-14", "-print-changed"),
    style("llc-14", "-print-before-all -print-after-all"),
    style("opt-19", "-print-after-all"),
    style("llc-19", "-print-after-all"),
];

pub fn on_path(name: &str) -> Result<Tool> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&folders).map(|folder| folder.join(name)).find(|it| it.is_file());
    Tool::at(found.ok_or_else(|| Missing(format!("no `{name}` on PATH")))?)
}

impl Style {
    /// `None` if the program refuses the test, or dumps no function.
    pub fn log(&self, program: &Tool, test: &TestFile) -> Result<Option<String>> {
        let usual = match self.program.split('-').next() {
            Some("opt") => format!("-mtriple={TRIPLE} -O1 -disable-output"),
            Some("llc") => format!("-mtriple={TRIPLE} -filetype=null"),
            _ => format!("--target={TRIPLE} -w -O1 -S -o - -x ir -"),
        };
        let args: Vec<_> = usual.split(' ').chain(self.flags.split(' ')).collect();
        let answer = program.run_uncached(&args, &test.text)?;
        let has_code = answer.stderr.contains("\n  ") && answer.stderr.contains("*** IR ");
        Ok((answer.code == Some(0) && has_code).then_some(answer.stderr))
    }
}
