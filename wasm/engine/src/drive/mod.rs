//! Carries out one `llc` or `opt` command: reads, runs each pass on each function, and prints.

mod compile;
mod flags;
mod ir;
mod machine;
mod record;
mod subtargets;

pub use flags::tool_help;
use passlens_base::source::{Diagnostic, Format};
use passlens_base::trace::{Reason, StepStatus};
use passlens_isa::Target;
use passlens_pass::{Context, Pass, Refusal};
use record::Recorder;
pub use subtargets::Subtargets;

use crate::{Invocation, Tool, ToolRun, passes};

pub mod rules {
    passlens_base::rules! {
        OPTNONE = Declined "driver.optnone" {
            checks: "The function is marked `optnone`, and the pass is one that LLVM then skips.",
            why: "The attribute asks that the function be left as it is.",
            remedy: "Remove `optnone`. clang adds it at `-O0`, unless given `-Xclang \
                -disable-O0-optnone`.",
            fixture: None,
        }
    }
}

/// A command while it runs.
struct Driver<'a> {
    call: &'a Invocation,
    recorder: Recorder,
    run: ToolRun,
    /// A flag is not built in. What a pass did without it would not be this command's result.
    has_foreign_flag: bool,
}

/// With a Trace, it still reads the functions of a command that it cannot carry out.
pub(crate) fn drive(call: &Invocation, text: &str, with_trace: bool) -> ToolRun {
    let run = ToolRun { unsupported: flags::check(call).err(), ..ToolRun::default() };
    let has_foreign_flag = run.unsupported.is_some();
    let mut driver = Driver { call, recorder: Recorder::new(with_trace), run, has_foreign_flag };
    driver.recorder.set_module(text);
    match (call.tool, call.value("x"), Format::of(text)) {
        _ if driver.has_given_up() => {}
        (_, None, Format::C) => driver.give_up("C needs clang, and so the LLVM engine"),
        (Tool::Opt, _, Format::Mir) => driver.fail("this is MIR, which `llc` reads, not `opt`"),
        (Tool::Opt, ..) => driver.optimise(text),
        (_, Some("mir"), _) | (_, None, Format::Mir) => driver.run_machine_passes(text),
        (_, None, Format::Other) if call.names_passes() => driver.run_machine_passes(text),
        _ if call.names_passes() => driver.fail("`-run-pass` takes MIR, and this is IR"),
        _ => driver.compile(text),
    }
    if call.is_on("disable-output") {
        driver.run.output.clear();
    }
    ToolRun { trace: driver.recorder.finish(), ..driver.run }
}

/// The functions of a text that comes with no command.
pub(crate) fn read_only(text: &str) -> ToolRun {
    let call = match Format::of(text) {
        Format::Mir => Invocation::new(Tool::Llc, &["-run-pass=none"]),
        _ => Invocation::new(Tool::Opt, &["-S"]),
    };
    ToolRun { inexact: None, ..drive(&call, text, true) }
}

impl Driver<'_> {
    fn fail(&mut self, message: impl Into<String>) {
        self.run.diagnostics.push(Diagnostic::error(message));
    }

    fn give_up(&mut self, cause: impl Into<String>) {
        self.run.unsupported.get_or_insert(cause.into());
    }

    /// True once the command has turned out unsupported, unless a Trace of its input is wanted.
    fn has_given_up(&self) -> bool {
        self.run.unsupported.is_some() && !self.recorder.is_on()
    }

    /// All of the passes or, if one of them or a flag is not built in, none.
    fn find_passes(&mut self, ids: &[&str], target: Option<Target>) -> Vec<&'static Pass> {
        let tool = self.call.tool;
        let found: Result<_, _> = ids.iter().map(|id| passes::find(id, tool, target)).collect();
        let found = found.map_err(|cause| self.give_up(cause)).ok();
        found.filter(|_| !self.has_foreign_flag).unwrap_or_default()
    }

    fn status(&mut self, pass: &Pass, function: &str, outcome: Result<(), Refusal>) -> StepStatus {
        let Err(Refusal(cause)) = outcome else { return StepStatus::Ran };
        self.give_up(format!("`{}` cannot handle `{function}`: {cause}", pass.id));
        StepStatus::Refused { cause }
    }

    /// Blames a pass for what the verifier finds after it.
    fn blame(&mut self, pass: &Pass, function: &str, faults: Vec<Diagnostic>) -> StepStatus {
        let Some(fault) = faults.into_iter().find(Diagnostic::is_error) else {
            return StepStatus::Ran;
        };
        let message = format!("after `{}`, `{function}` is malformed: {}", pass.id, fault.message);
        self.run.diagnostics.push(Diagnostic::error(message).at(fault.location));
        StepStatus::Failed { cause: format!("the result is malformed: {}", fault.message) }
    }
}

fn skips<S>(pass: &Pass, is_optnone: bool, context: &mut Context<S>) -> bool {
    let skips = pass.skips_optnone && is_optnone;
    if skips {
        context.reason(Reason::declined(
            &rules::OPTNONE,
            "The function is marked `optnone`, so this pass leaves it alone.",
        ));
    }
    skips
}
