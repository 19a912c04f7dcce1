//! A whole `llc` run, from IR to assembly, with our own code generator.

use passlens_ir::{self as ir, Module};
use passlens_mir::{self as mir, PrintOptions};
use passlens_pass::{Context, Pass, Refusal, Run};
use passlens_passes_codegen::{PIPELINE, file_end, file_start};
use passlens_target::{Subtarget, Target};
use passlens_trace::{Snapshot, StepStatus};

use super::Driver;
use super::subtargets::Subtargets;
use crate::passes;

const ONLY_NEON: &str = "the built-in `llc` compiles IR only for ARM with NEON";
const OUR_OWN: &str = "instruction selection and register allocation are passlens's own, not \
                       LLVM's, so a CHECK line that fails only shows a difference from LLVM's code";

/// How far one function got.
enum Product {
    Ir,
    Machine(Box<mir::Function>),
    Assembly(Snapshot),
}

impl Driver<'_> {
    pub(super) fn compile(&mut self, text: &str) {
        let triple = self.call.triple(crate::describe::module_triple(text));
        let is_arm = triple.as_deref().and_then(Target::from_triple) == Some(Target::Arm);
        if !is_arm {
            self.give_up(ONLY_NEON);
        }
        let stages = self.stages();
        let Some(mut module) = self.read_module(text) else { return };
        let mut products = Vec::new();
        self.for_each_function(&mut module, |driver, module, function, subtarget| match subtarget
            .filter(|subtarget| is_arm && subtarget.has("neon"))
        {
            Some(_) if stages.is_empty() && driver.run.unsupported.is_some() => {}
            Some(subtarget) => {
                driver.run.inexact = Some(OUR_OWN.into());
                products.extend(driver.compile_function(&stages, module, function, subtarget));
            }
            None => driver.give_up(ONLY_NEON),
        });
        if let Some(subtarget) = Subtargets::new(self.call, module.triple()).get(|_| None) {
            // Even without a function, the directives and the data are ours.
            if subtarget.has("neon") && self.run.unsupported.is_none() {
                self.run.inexact.get_or_insert(OUR_OWN.into());
            } else if module.functions.is_empty() {
                self.give_up(ONLY_NEON);
            }
            self.run.output = self.output(&stages, &module, products, &subtarget);
        }
    }

    /// The pipeline, as far as `-stop-before` and `-stop-after` let it go.
    fn stages(&mut self) -> Vec<&'static Pass> {
        let mut ids = if self.has_foreign_flag { &[] } else { PIPELINE };
        for (flag, included) in [("stop-before", 0), ("stop-after", 1)] {
            let Some(stop) = self.call.value(flag) else { continue };
            match ids.iter().position(|&id| id == stop) {
                Some(position) => ids = &ids[..position + included],
                None => {
                    self.give_up(format!("`{stop}` is no stage of the built-in code generator"));
                    ids = &[];
                }
            }
        }
        let for_arm = |id: &&str| {
            passes::all()
                .find(|pass| pass.id == *id && pass.target.is_none_or(|t| t == Target::Arm))
        };
        ids.iter().filter_map(for_arm).collect()
    }

    fn compile_function(
        &mut self,
        stages: &[&Pass],
        module: &mut Module,
        source: &mut ir::Function,
        subtarget: &Subtarget,
    ) -> Option<Product> {
        self.run_on_ir_function(stages, module, source, Some(subtarget)).then_some(())?;
        let verifies = self.call.is_on("verify-machineinstrs");
        let mut product = Product::Ir;
        for &pass in stages {
            let mut context =
                Context { subtarget, options: self.call.options(), report: self.recorder.report() };
            let outcome = match (pass.run, &mut product) {
                (Run::Select(select), _) => select(module, source, &mut context).map(|mut made| {
                    let own = module.attributes_of(source).text("frame-pointer");
                    own.inspect(|kept| made.attributes.set_if_absent("frame-pointer", kept));
                    self.default_frame_pointer(&mut made);
                    Product::Machine(made.into())
                }),
                (Run::Machine(_), Product::Machine(function)) => {
                    self.run_on_machine_function(&[pass], function, subtarget, verifies)
                        .then_some(())?;
                    continue;
                }
                (Run::Print(print), Product::Machine(function)) => {
                    print(module, function, &mut context).map(Product::Assembly)
                }
                _ => continue,
            };
            let mut status = self.status(pass, &source.name, outcome.map(|made| product = made));
            if let Product::Machine(function) = &product
                && verifies
                && status == StepStatus::Ran
            {
                status = self.blame(pass, &source.name, mir::verify(function, subtarget));
            }
            let has_run = status == StepStatus::Ran;
            self.recorder.step(pass, status, context.report, || match &mut product {
                Product::Ir => (ir::snapshot(module, source), vec![]),
                Product::Machine(function) => (mir::snapshot(function), function.take_origins()),
                Product::Assembly(snapshot) => (snapshot.clone(), vec![]),
            });
            if let Product::Machine(function) = &product {
                self.recorder.keep_storage(function);
            }
            has_run.then_some(())?;
        }
        Some(product)
    }

    fn output(
        &mut self,
        stages: &[&Pass],
        module: &Module,
        products: Vec<Product>,
        subtarget: &Subtarget,
    ) -> String {
        let (mut functions, mut assembly) = (Vec::new(), file_start(subtarget));
        for product in products {
            match product {
                Product::Ir => {}
                Product::Machine(function) => functions.push(*function),
                Product::Assembly(snapshot) => assembly.extend([&snapshot.text, "\n"]),
            }
        }
        if !stages.last().is_some_and(|last| matches!(last.run, Run::Print(_))) {
            let (triple, target) = (module.triple().map(str::to_owned), Some(Target::Arm));
            let module = Some(module.clone().into());
            let file = mir::File { module, functions, triple, target, ..mir::File::default() };
            return mir::print(&file, &PrintOptions { simplify: self.call.is_on("simplify-mir") });
        }
        match file_end(module, subtarget) {
            Ok(end) => assembly += &end,
            Err(Refusal(cause)) => self.give_up(format!("`lens-asm` cannot print it: {cause}")),
        }
        if self.call.value("filetype") == Some("null") { String::new() } else { assembly }
    }
}
