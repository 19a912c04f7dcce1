//! The passes that only one side runs.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use passlens_llvm::Origin;
use passlens_view::FunctionComparison;

use crate::build::Examined;
use crate::function::only_prepares;
use crate::{Comparer, Input};

/// It has a loop, as loop passes do not run without one.
const PROBE: &str = "
define void @probe(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
";

/// Those that one side runs, where the other does not. What prepares for them comes and goes with them.
pub fn lone_passes(examined: &[Examined; 2], comparisons: &[FunctionComparison]) -> Vec<String> {
    let mut passes = BTreeSet::new();
    for comparison in comparisons {
        for pair in &comparison.steps {
            let pass = |side: usize, function: Option<u32>, step: Option<u32>| {
                Some(&examined[side].trace.functions[function? as usize].steps[step? as usize].pass)
            };
            let both = [pass(0, comparison.left, pair.left), pass(1, comparison.right, pair.right)];
            // Two passes that stand in the same place are paired too.
            if both[0].map(|it| &it.id) != both[1].map(|it| &it.id) {
                let lone = both.into_iter().flatten();
                let lone = lone.filter(|pass| !only_prepares(pass) && pass.id != "asm-printer");
                passes.extend(lone.map(|pass| pass.id.clone()));
            }
        }
    }
    passes.into_iter().collect()
}

/// Those of a plain `llc` for this target, whatever the input.
pub fn switched_passes(comparer: &Comparer, triple: &str) -> Vec<String> {
    let mut known = comparer.switched.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(triple.into()).or_insert_with(|| probe(comparer, triple)).clone()
}

fn probe(comparer: &Comparer, triple: &str) -> Vec<String> {
    let command = format!("llc -mtriple={triple}");
    let input = Input {
        name: "probe.ll",
        bytes: PROBE.as_bytes(),
        origin: &Origin::default(),
        siblings: &|_| None,
        command: Some(&command),
    };
    let examined = comparer.builds.each_ref().map(|build| {
        let run = build.run(&input, false).ok().filter(|run| !run.plain.calls.is_empty());
        run.map(|run| run.examine(0, &[])).unwrap_or_default()
    });
    lone_passes(&examined, &passlens_view::compare(&examined[0].trace, &examined[1].trace))
}
