//! Compares two versions of a function that come from different Traces.

use passlens_base::trace::{
    Context, Engine, FunctionTrace, Language, PassName, Snapshot, SnapshotId, Snapshots, Step,
    Trace,
};
use passlens_engine::ModuleText;
use passlens_exec::{Effort, Input, Pair, Stage, Surroundings, Verdict};

/// A function at one moment of a Trace.
pub type Version<'a> = (&'a Trace, &'a FunctionTrace, SnapshotId);

/// Whether `after` may stand for `before`, if any passes may have made either.
pub fn between(before: Version, after: Version, effort: Effort) -> Verdict {
    let surroundings = Surroundings::of(before.0);
    Verdict::of(&surroundings, pair_of(&surroundings, before, after), effort)
}

/// Whether `before` has undefined behaviour on an input that was made for `after`.
pub fn is_undefined_on(before: Version, after: Version, input: &Input) -> bool {
    let pair = pair_of(&Surroundings::of(before.0), before, after);
    pair.is_ok_and(|pair| pair.is_first_undefined_on(input))
}

fn pair_of(surroundings: &Surroundings, before: Version, after: Version) -> Result<Pair, String> {
    let (mut snapshots, mut storage) = (Snapshots::default(), vec![]);
    let [first, second] = [before, after].map(|version @ (trace, function, id)| {
        let copy = snapshots.intern(trace.snapshots[id].clone());
        storage.extend(Stage::of(trace, function, id).storage.map(|it| (copy, it.clone())));
        let module = module_in(&ModuleText::new(&printed_module(trace)), version);
        let piece = |text| Snapshot { language: Language::Ir, text, instructions: vec![] };
        (copy, module.map(|text| vec![snapshots.intern(piece(text))]))
    });
    let sides = first.1.zip(second.1).map(<[_; 2]>::from);
    let context = sides.map(|sides| Context { sides, is_of_module: true }.into());
    let unnamed = PassName { id: String::new(), title: String::new() };
    let step = Step { context, ..Step::new(unnamed, Engine::Log, first.0, second.0) };
    let function = FunctionTrace { storage, ..FunctionTrace::new(&before.1.name, first.0, vec![]) };
    Pair::of_step(surroundings, &Trace { snapshots, ..Trace::default() }, &function, &step)
}

/// The Trace's input as LLVM would print it. Empty unless it has functions of IR.
pub(crate) fn printed_module(trace: &Trace) -> String {
    let is_ir = |it: &FunctionTrace| trace.snapshots[it.initial].language == Language::Ir;
    let module = trace.module.as_deref().filter(|_| trace.source_file.is_none());
    let Some(text) = module.filter(|_| trace.functions.iter().any(is_ir)) else {
        return String::new();
    };
    let mut module = passlens_ir::read(text).0;
    trace.triple.iter().for_each(|triple| module.set_triple(triple));
    passlens_ir::print(&module)
}

/// What running a version takes: a step's context or, before any step, its part of the input.
pub(crate) fn module_in(input: &ModuleText, (trace, function, id): Version) -> Option<String> {
    if let Some((context, side)) = Context::of_snapshot(function.steps.iter(), id) {
        return Some(context.module(side, &trace.snapshots));
    }
    let (snapshot, mut store) = (&trace.snapshots[id], Snapshots::default());
    let is_input = id == function.initial && snapshot.language == Language::Ir;
    let pieces = input.context_of(&snapshot.text, &mut store).filter(|_| is_input)?;
    Some(pieces.iter().map(|&piece| store[piece].text.as_str()).collect())
}
