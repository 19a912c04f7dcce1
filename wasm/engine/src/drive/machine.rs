//! `llc -run-pass`.

use passlens_base::parallel;
use passlens_base::source::Severity;
use passlens_base::trace::StepStatus;
use passlens_isa::Subtarget;
use passlens_mir::{self as mir, Function, PrintOptions, ReadOptions};
use passlens_pass::{Context, Pass, Refusal, Run};

use super::record::Recorder;
use super::subtargets::Subtargets;
use super::{Driver, skips};
use crate::ToolRun;

const NO_RULES: &str = "passlens lacks the rules of this target, so it neither verifies its \
                         instructions nor prints all that `llc` would";
const LATER_THAN_LLVM_22: &str = "LLVM 22 would refuse this text, for what it does not have";

/// What is the same for all functions of a file.
struct Pipeline<'a> {
    passes: Vec<&'static Pass>,
    triple: Option<&'a str>,
    verifies: bool,
    is_old: bool,
}

impl Driver<'_> {
    pub(super) fn run_machine_passes(&mut self, text: &str) {
        let call = self.call;
        if !call.names_passes() {
            self.give_up("the built-in `llc` runs on MIR only the passes that `-run-pass` names");
        }
        if self.has_given_up() {
            return;
        }
        let triple = call.value("mtriple").map(crate::triple::normalize);
        let march = call.value("march").map(str::to_owned);
        let (mut file, diagnostics) = mir::read(text, &ReadOptions { triple, march });
        self.run.diagnostics = diagnostics;
        self.run.release = Some(file.dialect.release());
        let is_old = file.dialect.release() < 21;
        let is_known = file.target.is_some();
        let is_later = file.functions.iter().any(|function| function.unknown.is_present())
            || file.module.as_ref().is_some_and(|module| !module.ir.unknown.is_empty());
        let causes = [(is_later, LATER_THAN_LLVM_22), (!is_known, NO_RULES)];
        self.run.inexact = causes.into_iter().find(|cause| cause.0).map(|cause| cause.1.into());
        self.recorder.set_triple(file.triple.as_deref());

        let mut ids = call.named_passes();
        ids.retain(|&id| id != "machineverifier");
        let verifies = call.is_on("verify-machineinstrs") || ids != call.named_passes();
        let passes = self.find_passes(&ids, file.target);
        if verifies && !is_known {
            self.give_up("passlens lacks the rules of this target, so it cannot verify its MIR");
        }
        let obstacle = file.functions.iter().find_map(|function| function.unknown.obstacle());
        let is_skipped = verifies && !mir::rules_of(file.target).know_old_releases();
        if let Some(obstacle) = obstacle.filter(|_| is_skipped && is_known) {
            self.give_up(format!("{obstacle}, so passlens cannot verify this MIR"));
        }
        let triple = file.triple.as_deref();
        self.run.diagnostics.extend(Subtargets::new(call, triple).warnings());

        let pipeline = Pipeline { passes, triple, verifies, is_old };
        if self.recorder.is_on() {
            self.run_on_functions(&mut file.functions, &pipeline);
        } else {
            let size = parallel::share_size(file.functions.len());
            let runs = parallel::map(file.functions.chunks_mut(size), |share| {
                let (recorder, run) = (Recorder::new(false), ToolRun::default());
                let mut driver = Driver { recorder, run, ..*self };
                driver.run_on_functions(share, &pipeline);
                driver.run
            });
            for run in runs {
                self.run.diagnostics.extend(run.diagnostics);
                run.unsupported.into_iter().for_each(|cause| self.give_up(cause));
            }
        }
        self.run.output =
            mir::print_in_shares(file, &PrintOptions { simplify: call.is_on("simplify-mir") });
    }

    fn run_on_functions(&mut self, functions: &mut [Function], pipeline: &Pipeline) {
        let Pipeline { ref passes, triple, verifies, is_old } = *pipeline;
        let mut subtargets = Subtargets::new(self.call, triple);
        for function in functions {
            function.take_origins();
            self.default_frame_pointer(function);
            self.recorder.begin(&function.name, function.line, || mir::snapshot(function));
            self.recorder.keep_storage(function);
            let Some(subtarget) = subtargets.get(|name| function.attributes.get(name)) else {
                continue;
            };
            // `llc` verifies whatever it reads, but older releases knew fewer rules.
            let mut faults = mir::verify(function, &subtarget);
            if is_old && !verifies {
                faults.iter_mut().for_each(|fault| fault.severity = Severity::Warning);
            }
            if !faults.iter().any(|fault| fault.is_error()) {
                self.run_on_machine_function(passes, function, &subtarget, verifies);
            }
            self.run.diagnostics.extend(faults);
        }
    }

    /// `-frame-pointer` serves the functions that have no such attribute.
    pub(super) fn default_frame_pointer(&self, function: &mut Function) {
        if let Some(kept) = self.call.value("frame-pointer") {
            function.attributes.set_if_absent("frame-pointer", kept);
        }
    }

    /// Tells whether all the passes ran.
    pub(super) fn run_on_machine_function(
        &mut self,
        passes: &[&Pass],
        function: &mut Function,
        subtarget: &Subtarget,
        verifies: bool,
    ) -> bool {
        passes.iter().all(|pass| {
            let Run::Machine(run) = pass.run else { return true };
            let mut context =
                Context { subtarget, options: self.call.options(), report: self.recorder.report() };
            let is_skipped = skips(pass, function.attributes.has("optnone"), &mut context);
            let outcome = match function.retired_inst() {
                _ if is_skipped => Ok(()),
                Some(inst) => {
                    let name = function.names.opcode(function[inst].opcode);
                    Err(Refusal(format!("LLVM 22 has no `{name}`")))
                }
                None => match function.unknown.obstacle() {
                    Some(obstacle) => Err(Refusal(obstacle)),
                    None => run(function, &mut context),
                },
            };
            let mut status = self.status(pass, &function.name, outcome);
            if verifies && status == StepStatus::Ran {
                status = self.blame(pass, &function.name, mir::verify(function, subtarget));
            }
            let has_run = status == StepStatus::Ran;
            let result = || (mir::snapshot(function), function.take_origins());
            self.recorder.step(pass, status, context.report, result);
            self.recorder.keep_storage(function);
            has_run
        })
    }
}
