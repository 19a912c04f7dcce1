//! `opt`.

use passlens_base::source::Severity;
use passlens_base::trace::StepStatus;
use passlens_ir::{self as ir, Attribute, Function, Module};
use passlens_isa::{Subtarget, Target};
use passlens_pass::{Context, Pass, Refusal, Run};

use super::subtargets::Subtargets;
use super::{Driver, skips};
use crate::{Invocation, triple};

impl Driver<'_> {
    pub(super) fn optimise(&mut self, text: &str) {
        let call = self.call;
        if !call.is_on("S") && !call.is_on("disable-output") && call.value("o") != Some("/dev/null")
        {
            self.give_up("passlens writes no bitcode: add `-S` for text");
        }
        let mut ids = call.named_passes();
        ids.retain(|&id| id != "verify");
        ids.extend(call.passes_as_flags());
        let Some(mut module) = self.read_module(text) else { return };
        if let Some(given) = call.value("mtriple") {
            module.set_triple(&triple::normalize(given));
        }
        record_processor(call, &mut module);
        let passes = self.find_passes(&ids, module.triple().and_then(Target::from_triple));
        self.run.inexact = ir::difference_from_opt(&module);
        self.for_each_function(&mut module, |driver, module, function, subtarget| {
            driver.run_on_ir_function(&passes, module, function, subtarget);
        });
        self.run.output = ir::print_as_opt(module, call.input().unwrap_or("<stdin>"));
    }

    /// Whether the command is there to verify, and does not merely do so on the way.
    fn asks_to_verify(&self) -> bool {
        let call = self.call;
        call.named_passes().contains(&"verify") || call.is_on("verify") || call.is_on("verify-each")
    }

    fn verify_input(&mut self, module: &Module) {
        let (call, is_asked) = (self.call, self.asks_to_verify());
        let comes_first = call.named_passes().first() == Some(&"verify") || call.is_on("verify");
        if !call.is_on("disable-verify") || comes_first {
            let of_old_text = if is_asked { Severity::Error } else { Severity::Warning };
            self.run.diagnostics.extend(ir::verify_module(module, of_old_text));
        }
        if is_asked
            && !self.run.has_errors()
            && let Some(what) = ir::unchecked(module)
        {
            self.give_up(format!("the built-in verifier does not know the rules for {what}"));
        }
    }

    pub(super) fn read_module(&mut self, text: &str) -> Option<Module> {
        if self.has_given_up() {
            return None;
        }
        let (mut module, diagnostics) = ir::read(text);
        self.run.diagnostics = diagnostics;
        if let Some(triple) = self.call.triple(module.triple()) {
            module.set_triple(&triple);
        }
        if !self.run.has_errors() {
            self.verify_input(&module);
        }
        self.recorder.set_triple(module.triple());
        Some(module)
    }

    /// Passes rely on well-formed IR, so after an error the functions are only shown.
    pub(super) fn for_each_function(
        &mut self,
        module: &mut Module,
        mut work: impl FnMut(&mut Self, &mut Module, &mut Function, Option<&Subtarget>),
    ) {
        let is_sound = !self.run.has_errors();
        let mut subtargets = Subtargets::new(self.call, module.triple());
        self.run.diagnostics.extend(subtargets.warnings());
        for index in 0..module.functions.len() {
            module.edit(index, |module, function| {
                let snapshot = || ir::snapshot(module, function);
                self.recorder.begin(&function.name, Some(function.line), snapshot);
                let subtarget = subtargets.get(|name| module.attributes_of(function).text(name));
                if is_sound && !self.has_given_up() {
                    work(self, module, function, subtarget.as_deref());
                }
            });
        }
    }

    /// Tells whether all the passes ran.
    pub(super) fn run_on_ir_function(
        &mut self,
        passes: &[&Pass],
        module: &mut Module,
        function: &mut Function,
        subtarget: Option<&Subtarget>,
    ) -> bool {
        let verifies = self.asks_to_verify();
        passes.iter().all(|pass| {
            let mut context =
                Context { subtarget, options: self.call.options(), report: self.recorder.report() };
            let is_optnone = module.attributes_of(function).has("optnone");
            let outcome = match pass.run {
                Run::Ir(_) if skips(pass, is_optnone, &mut context) => Ok(()),
                Run::Ir(run) => run(module, function, &mut context),
                // Selection has to understand all of a function.
                Run::Select(_) => match module.unknown_in(function) {
                    Some(unknown) => Err(Refusal(format!("the meaning of {unknown} is not known"))),
                    None => return true,
                },
                _ => return true,
            };
            let mut status = self.status(pass, &function.name, outcome);
            if verifies && status == StepStatus::Ran {
                status = self.blame(pass, &function.name, ir::verify(module, function));
            }
            let has_run = status == StepStatus::Ran;
            let result = || (ir::snapshot(module, function), function.take_origins());
            self.recorder.step(pass, status, context.report, result);
            has_run
        })
    }
}

/// As `opt` does, writes `-mcpu` and `-mattr` into the attributes of every function.
fn record_processor(call: &Invocation, module: &mut Module) {
    let features: Vec<_> = call.list("mattr").collect();
    let text = |key: &str, value| Attribute::Text { key: key.into(), value };
    for id in module.defined_globals().collect::<Vec<_>>() {
        let global = &mut module.globals[id];
        let old = &module.attributes[global.attributes];
        let cpu = call.value("mcpu").filter(|_| old.text("target-cpu").is_none());
        if global.signature().is_none() || cpu.is_none() && features.is_empty() {
            continue;
        }
        let mut new = old.clone();
        new.0.extend(cpu.map(|cpu| text("target-cpu", cpu.into())));
        if !features.is_empty() {
            let own = old.text("target-features").filter(|own| !own.is_empty());
            let all: Vec<_> = own.into_iter().chain(features.iter().copied()).collect();
            new.0.push(text("target-features", all.join(",")));
        }
        global.attributes = module.attributes.intern(new);
    }
}
