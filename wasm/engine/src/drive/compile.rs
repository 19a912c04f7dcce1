//! A whole `llc` run, from IR to assembly, with our own code generator.

use passlens_base::trace::{Snapshot, StepStatus};
use passlens_ir::{self as ir, Module};
use passlens_isa::{Subtarget, Target};
use passlens_mir::{self as mir, PrintOptions};
use passlens_pass::{Context, Pass, Refusal, Run};
use passlens_targets::{CodeGenerator, toolkit};

use super::Driver;
use super::subtargets::Subtargets;
use crate::passes;

const OUR_OWN: &str = "instruction selection and register allocation are passlens's own, not \
                       LLVM's, so a CHECK line that fails only shows a difference from LLVM's code";

/// How far one function got.
enum Product {
    Ir,
    Machine(Box<mir::Function>),
    Assembly(Snapshot),
}

fn out_of_scope() -> String {
    let generators = Target::all().filter_map(|target| toolkit(target).code_generator());
    let scopes: Vec<_> = generators.map(|generator| generator.scope).collect();
    format!("the built-in `llc` compiles IR only for {}", scopes.join(" and "))
}

impl Driver<'_> {
    pub(super) fn compile(&mut self, text: &str) {
        let triple = self.call.triple(crate::describe::module_triple(text));
        let target = triple.as_deref().and_then(Target::from_triple);
        let generator = target.and_then(|target| toolkit(target).code_generator());
        let takes = |subtarget: &Subtarget| generator.is_some_and(|it| (it.takes)(subtarget));
        if generator.is_none() {
            self.give_up(out_of_scope());
        }
        let stages = generator.map_or(vec![], |generator| self.stages(generator, target));
        let Some(mut module) = self.read_module(text) else { return };
        // Of two `target triple` lines, the last one counts.
        if module.triple().and_then(Target::from_triple) != target {
            return self.give_up(out_of_scope());
        }
        let mut products = Vec::new();
        self.for_each_function(&mut module, |driver, module, function, subtarget| match subtarget
            .filter(|subtarget| takes(subtarget))
        {
            Some(_) if stages.is_empty() && driver.run.unsupported.is_some() => {}
            Some(subtarget) => {
                driver.run.inexact = Some(OUR_OWN.into());
                products.extend(driver.compile_function(&stages, module, function, subtarget));
            }
            None => driver.give_up(out_of_scope()),
        });
        let subtarget = Subtargets::new(self.call, module.triple()).get(|_| None);
        if let Some((generator, subtarget)) = generator.zip(subtarget) {
            // Even without a function, the directives and the data are ours.
            if takes(&subtarget) && self.run.unsupported.is_none() {
                self.run.inexact.get_or_insert(OUR_OWN.into());
            } else if module.functions.is_empty() {
                self.give_up(out_of_scope());
            }
            self.run.output = self.output(generator, &stages, &module, products, &subtarget);
        }
    }

    /// The pipeline, as far as `-stop-before` and `-stop-after` let it go.
    fn stages(&mut self, generator: &CodeGenerator, target: Option<Target>) -> Vec<&'static Pass> {
        let mut ids = if self.has_foreign_flag { &[] } else { generator.pipeline };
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
        let is_for_target = |pass: &&Pass| pass.target.is_none() || pass.target == target;
        ids.iter()
            .filter_map(|id| passes::all().filter(is_for_target).find(|it| it.id == *id))
            .collect()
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
        generator: &CodeGenerator,
        stages: &[&Pass],
        module: &Module,
        products: Vec<Product>,
        subtarget: &Subtarget,
    ) -> String {
        let (mut functions, mut assembly) = (Vec::new(), (generator.file_start)(subtarget));
        for product in products {
            match product {
                Product::Ir => {}
                Product::Machine(function) => functions.push(*function),
                Product::Assembly(snapshot) => assembly.extend([&snapshot.text, "\n"]),
            }
        }
        if !stages.last().is_some_and(|last| matches!(last.run, Run::Print(_))) {
            let (triple, target) = (module.triple().map(str::to_owned), Some(subtarget.target()));
            let module = Some(module.clone().into());
            let file = mir::File { module, functions, triple, target, ..mir::File::default() };
            return mir::print(&file, &PrintOptions { simplify: self.call.is_on("simplify-mir") });
        }
        match (generator.file_end)(module, subtarget) {
            Ok(end) => assembly += &end,
            Err(Refusal(cause)) => self.give_up(format!("`lens-asm` cannot print it: {cause}")),
        }
        if self.call.value("filetype") == Some("null") { String::new() } else { assembly }
    }
}
