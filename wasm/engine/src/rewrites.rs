//! A file with `@src` and `@tgt`, as LLVM's developers write for Alive2: a Trace of one step.

use passlens_base::source::{Diagnostic, Format, Severity, Tidy};
use passlens_base::trace::{Context, Engine, FunctionTrace, PassName, Snapshots, Step, Trace};
use passlens_ir::{Function, Module};

use crate::{ModuleText, Notice, Traced};

/// The id of the step from `@src` to `@tgt`.
pub const REWRITE: &str = "src-to-tgt";

/// A function for each `@src…` that has its `@tgt…`. `None` if there is no such pair.
pub fn rewrites(text: &str) -> Option<(Trace, Vec<Diagnostic>)> {
    if !text.contains("src") || !text.contains("tgt") {
        return None;
    }
    let (module, mut faults) = passlens_ir::read(text);
    let pairs: Vec<_> = module.functions.iter().filter_map(|it| pair_of(&module, it)).collect();
    if pairs.is_empty() {
        return None;
    }
    if !faults.iter().any(Diagnostic::is_error) {
        faults.extend(passlens_ir::verify_module(&module, Severity::Warning));
    }
    let printed = passlens_ir::print(&module);
    let (printed, mut snapshots) = (ModuleText::new(&printed), Snapshots::default());
    let functions = pairs.into_iter().map(|pair| {
        let step = step(&module, &printed, pair, &mut snapshots);
        let source_line = Some(pair[0].line);
        FunctionTrace { source_line, ..FunctionTrace::new(&pair[0].name, step.before, vec![step]) }
    });
    let (functions, triple) = (functions.collect(), module.triple().map(Into::into));
    let trace =
        Trace { triple, module: Some(text.into()), source_file: None, functions, snapshots };
    Some((trace, faults))
}

pub(crate) fn traced(tidy: &Tidy) -> Option<Traced> {
    let (trace, diagnostics) = rewrites(&tidy.text).filter(|_| tidy.format == Format::Ir)?;
    let message = "This file has `@src` and `@tgt` and no command, so those two are compared.";
    Some(Traced { command: None, trace, diagnostics, notices: vec![Notice::new(REWRITE, message)] })
}

/// `@src2` goes with `@tgt2`, and `@add_src` with `@add_tgt`.
fn pair_of<'m>(module: &'m Module, source: &'m Function) -> Option<[&'m Function; 2]> {
    let at_start = source.name.strip_prefix("src").map(|rest| format!("tgt{rest}"));
    let name = at_start.or_else(|| Some(format!("{}tgt", source.name.strip_suffix("src")?)))?;
    Some([source, module.function(&name)?])
}

fn step(
    module: &Module,
    printed: &ModuleText,
    pair: [&Function; 2],
    store: &mut Snapshots,
) -> Step {
    // The two share no instruction, so the diff has to go by their texts.
    let [before, after] = pair.map(|function| {
        let mut snapshot = passlens_ir::snapshot(module, function);
        snapshot.instructions.clear();
        let context = printed.context_of(&snapshot.text, store);
        (store.intern(snapshot), context)
    });
    let title = format!("@{} to @{}", pair[0].name, pair[1].name);
    let sides = before.1.zip(after.1).map(<[_; 2]>::from);
    let context = sides.map(|sides| Context { sides, is_of_module: false }.into());
    let pass = PassName { id: REWRITE.into(), title };
    Step { context, ..Step::new(pass, Engine::Builtin, before.0, after.0) }
}

#[cfg(test)]
mod tests {
    use crate::{Pick, Request, explore};

    const PAIRS: &str = "define i8 @src(i8 %x) {\n  %r = mul i8 %x, 2\n  ret i8 %r\n}\n\
                         define i8 @tgt(i8 %x) {\n  %r = shl i8 %x, 1\n  ret i8 %r\n}\n\
                         define void @src_alone() {\n  ret void\n}\n";

    fn steps_of(source: &str) -> Vec<String> {
        passlens_targets::install();
        let request = Request { name: "a.ll".into(), source: source.into(), pick: Pick::Auto };
        let functions = explore(&request).trace.functions;
        functions.iter().flat_map(|it| &it.steps).map(|step| step.pass.title.clone()).collect()
    }

    #[test]
    fn a_pair_is_one_step_unless_there_is_a_command() {
        assert_eq!(steps_of(PAIRS), ["@src to @tgt"]);
        assert_eq!(steps_of(&format!("; opt -passes=dce\n{PAIRS}")).len(), 3);
    }
}
