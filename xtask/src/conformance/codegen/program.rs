//! A test with the flags to compile it by.

use passlens_base::trace::{FunctionTrace, StepStatus};
use passlens_engine::{Invocation, Tool, run_tool};
use passlens_lit::Script;

use crate::conformance::{Case, TestFile};

#[derive(Clone, Copy, Debug)]
pub enum Mode {
    Arm,
    Thumb,
}

pub struct Program {
    pub name: String,
    pub ir: String,
    pub triple: String,
    pub flags: Vec<String>,
    /// FileCheck's flags in the RUN line that `flags` come from.
    pub check_flags: Vec<String>,
}

pub struct Compiled {
    /// Of the functions that compiled.
    pub output: String,
    /// For each function, whether it did.
    pub cases: Vec<Case>,
}

impl Program {
    /// Follows the first little-endian RUN line for NEON. With a mode, the code is also made to
    /// run under Linux: ELF, in that mode.
    pub fn of_test(test: &TestFile, mode: Option<Mode>) -> Option<Self> {
        let script = Script::parse(&test.name, &test.text);
        let (line, mut call) = script.runs.iter().find_map(|line| {
            let call =
                line.commands().find_map(Invocation::of).filter(|call| call.tool == Tool::Llc)?;
            let is_little = !call.value("mtriple").is_some_and(|triple| triple.contains("eb"));
            (is_little && call.list("mattr").any(|feature| feature == "+neon"))
                .then_some((line, call))
        })?;
        let of_module = test
            .text
            .lines()
            .find_map(|line| line.strip_prefix("target triple")?.split('"').nth(1));
        let mut triple = call.triple(of_module)?;
        if let Some(mode) = mode {
            if triple.contains("apple") {
                call.flags.push(("target-abi".into(), Some("apcs-gnu".into())));
            }
            triple = runnable(&triple, mode);
        }
        call.flags.retain(|(name, _)| name != "mtriple" && name != "march");
        let flags = [vec![format!("-mtriple={triple}")], call.machine_flags()].concat();
        let check = line.commands().find(|command| command.program == "FileCheck");
        let check_flags =
            check.iter().flat_map(|check| &check.args).filter(|arg| !arg.ends_with(".ll"));
        let name = mode.map_or(test.name.clone(), |mode| format!("{} in {mode:?}", test.name));
        Some(Self {
            name,
            ir: test.text.clone(),
            triple,
            flags,
            check_flags: check_flags.cloned().collect(),
        })
    }

    pub fn compile(&self, more_flags: &[String]) -> Compiled {
        let call = Invocation::new(Tool::Llc, &[&self.flags[..], more_flags].concat());
        // With a Trace, one refused function does not end the run.
        let run = run_tool(&call, &self.ir, true);
        let judge = |function: &FunctionTrace| {
            let result = match function.steps.last().map(|step| &step.status) {
                Some(StepStatus::Ran) => Ok(()),
                Some(StepStatus::Refused { cause } | StepStatus::Failed { cause }) => {
                    Err(cause.clone())
                }
                None => Err(format!("{:?} {:?}", run.unsupported, run.diagnostics.first())),
            };
            Case::new(format!("{} @{}", self.name, function.name), result)
        };
        Compiled { cases: run.trace.functions.iter().map(judge).collect(), output: run.output }
    }
}

fn runnable(triple: &str, mode: Mode) -> String {
    let architecture = triple.split('-').next().unwrap_or(triple);
    let version = architecture.trim_start_matches("arm").trim_start_matches("thumb");
    let environment = if triple.ends_with("hf") { "eabihf" } else { "eabi" };
    match mode {
        Mode::Arm => format!("arm{version}-none-{environment}"),
        Mode::Thumb if version.is_empty() => format!("thumbv7-none-{environment}"),
        Mode::Thumb => format!("thumb{version}-none-{environment}"),
    }
}

/// From a function's label to its end.
pub fn assembly_of<'a>(assembly: &'a str, function: &str) -> Option<&'a str> {
    let start =
        assembly.find(&format!("\n{function}:")).or(assembly.find(&format!("\n_{function}:")))?;
    let body = &assembly[start..];
    Some(
        &body[..["func_end", "\t.globl"]
            .iter()
            .filter_map(|end| body.find(end))
            .min()
            .unwrap_or(body.len())],
    )
}
