//! Makes clang print its passes, and reads what it prints.
//!
//! To print one function, LLVM numbers the metadata of the whole module, and it writes to standard
//! error a word at a time. So for a few functions, the optimiser prints each once a pass, into
//! files, and the machine passes report only changes. The passes that printed nothing are added
//! from the [`Pipeline`].

use passlens_base::trace::{
    Engine, FunctionTrace, Gap, Language, PassName, Snapshot, Snapshots, Step, Trace,
};
use passlens_log::{Log, LogReader};

use super::pipeline::Pipeline;
use super::{Clang, for_llvm};
use crate::explore::contexts::NUMBER_THE_PASSES;
use crate::{Finished, SCRATCH};

/// The optimiser's passes have to be asked for by number. This is enough for some 70 loops.
const MOST_PASSES: usize = 2000;
/// The last pass on IR of every back end, unless its target adds more.
const LAST_ON_IR: &str = "stack-protector";
/// The optimiser requires this analysis when it is done with inlining into a function, and
/// invalidates it, for the functions that are left, when it is done with all of them.
const MARK_OF_INLINING: &str = "ShouldNotRunFunctionPassesAnalysis";

/// The releases that brought the flags that are used here.
const WITH_DUMP_FOLDER: u32 = 18;
const WITH_WHOLE_LOOP_DUMPS: u32 = 20;
const WITH_LOCATIONS_IN_IR: u32 = 22;

pub fn into_files() -> String {
    format!("ir-dump-directory={SCRATCH}/.")
}

pub fn of_first_module() -> Vec<String> {
    for_llvm(["print-before-pass-number=1", &into_files()])
}

/// The optimiser's dumps from before its passes, in order.
pub fn in_files(run: &Finished) -> Vec<&[u8]> {
    numbered_files(run).into_iter().map(|(_, bytes)| bytes).collect()
}

/// The numbers of the passes after which the next of those dumps differs, or there is none.
pub fn changes_in_files(run: &Finished) -> Vec<usize> {
    let files = numbered_files(run);
    let body = |at: usize| {
        let dump = String::from_utf8_lossy(files.get(at)?.1);
        Some(dump[dump.find("\n; Function Attrs").or(dump.find("\ndefine "))?..].to_owned())
    };
    (0..files.len()).filter(|&at| body(at) != body(at + 1)).map(|at| files[at].0).collect()
}

fn numbered_files(run: &Finished) -> Vec<(usize, &[u8])> {
    let numbered = run.files.iter().filter_map(|(path, bytes)| {
        let name = path.strip_suffix("-before.ll")?;
        Some((name.split('-').next()?.parse::<usize>().ok()?, bytes))
    });
    let mut numbered: Vec<_> = numbered.collect();
    numbered.sort_by_key(|(number, _)| *number);
    numbered
}

/// The front end's module, where `-print-changed` has shown it.
pub fn module_at_start(run: &Finished) -> Option<String> {
    let log = String::from_utf8_lossy(&run.output.stderr);
    let (_, rest) = log.split_once("*** IR Dump At Start ***\n")?;
    rest.split("\n*** IR ").next().map(Into::into)
}

/// Compiles with the dumps of `symbols` on, or else those of all functions.
pub fn take(
    clang: Clang,
    pipeline: &Pipeline,
    symbols: &[String],
    more: &[String],
) -> (Finished, Log) {
    let major = clang.job.llvm.major;
    let mut common = vec![];
    common.extend((major >= WITH_WHOLE_LOOP_DUMPS).then(|| "print-loop-func-scope".into()));
    common.extend((major >= WITH_LOCATIONS_IN_IR).then(|| "print-inst-debug-locs".into()));
    common.extend(only(symbols));
    let run = |own: Vec<String>| clang.run(&[more, &for_llvm(common.iter().chain(&own))].concat());

    if clang.is_lazy() && only(symbols).is_some() && pipeline.reports_machine_passes() {
        let numbers: Vec<_> = (1..=MOST_PASSES).map(|number| number.to_string()).collect();
        let numbers = numbers.join(",");
        let mut run = run(of_few_functions(pipeline, &numbers));
        run.command = run.command.replace(&numbers, &format!("$(seq -s, {MOST_PASSES})"));
        let dumps = in_files(&run);
        let are_files_too_large = run.stopped.is_some() && dumps.is_empty();
        if dumps.len() < MOST_PASSES && !are_files_too_large {
            let log = read(&dumps, &run);
            return (run, log);
        }
    }
    let run = run(match major >= WITH_DUMP_FOLDER {
        true => {
            let mut flags = of_back_end(pipeline, []);
            flags.push("print-changed".into());
            flags.extend(clang.job.numbers_passes().then(|| NUMBER_THE_PASSES.into()));
            flags
        }
        false => vec!["print-before-all".into(), "print-after-all".into()],
    });
    let log = read(&[], &run);
    (run, log)
}

fn read(of_optimiser: &[&[u8]], run: &Finished) -> Log {
    let mut reader = LogReader::new();
    of_optimiser.iter().for_each(|dump| reader.feed(dump));
    // Without its slot indexes, `-print-after` still leaves room for them before these lines.
    for line in run.output.stderr.split_inclusive(|&byte| byte == b'\n') {
        let has_room = line.starts_with(b"\t  ") || line.starts_with(b"\t; ");
        reader.feed(&line[usize::from(has_room)..]);
    }
    reader.finish()
}

/// `None` for all functions. LLVM's list cannot hold a name with a comma.
pub fn only(symbols: &[String]) -> Option<String> {
    let can_be_listed = !symbols.is_empty() && !symbols.iter().any(|symbol| symbol.contains(','));
    can_be_listed.then(|| format!("filter-print-funcs={}", symbols.join(",")))
}

fn of_few_functions(pipeline: &Pipeline, numbers: &str) -> Vec<String> {
    let mut flags = of_back_end(pipeline, &pipeline.repeated() | &pipeline.after_module_passes());
    flags.extend([
        format!("print-before-pass-number={numbers}"),
        "print-changed=quiet".into(),
        format!("filter-passes={}", Vec::from_iter(pipeline.machine_ids()).join(",")),
    ]);
    flags
}

/// `-print-changed` misses the back end's passes on IR. Passes of the optimiser that have the same
/// names print into files.
fn of_back_end<'p>(
    pipeline: &'p Pipeline,
    after: impl IntoIterator<Item = &'p str>,
) -> Vec<String> {
    let on_ir = pipeline.on_ir.iter().map(String::as_str);
    let before = on_ir.clone().chain(pipeline.after_module_passes());
    let after = on_ir.skip_while(|id| *id != LAST_ON_IR).chain(after);
    let lists = [("before", Vec::from_iter(before)), ("after", Vec::from_iter(after))];
    let lists = lists.into_iter().filter(|(_, ids)| !ids.is_empty());
    let lists = lists.map(|(side, ids)| format!("print-{side}={}", ids.join(",")));
    // `-print-changed` shows no slot indexes, and equal functions have to print alike.
    lists.chain([into_files(), "print-slotindexes=false".into()]).collect()
}

/// Makes the steps of a log those of the compile. `has_ended` says that it ran to its end.
pub fn tidy(trace: &mut Trace, pipeline: &Pipeline, has_ended: bool) {
    for function in &mut trace.functions {
        if has_ended && pipeline.reports_machine_passes() {
            close_if_deleted(function, &mut trace.snapshots);
        }
        for step in function.steps.iter_mut().filter(|step| is_inert(step) && step.changed()) {
            step.pass = pass("other-functions", "Passes on other functions");
        }
        pipeline.fill_in(function, &trace.snapshots, has_ended);
    }
}

/// Such a pass changes nothing. It is the last before the optimiser turns to other functions.
fn is_inert(step: &Step) -> bool {
    ["RequireAnalysisPass<", "InvalidateAnalysisPass<"]
        .iter()
        .any(|it| step.pass.id.starts_with(it))
}

/// A function that no further pass was given is gone. The inliner deletes one while it works on a
/// caller, so no dump shows that.
fn close_if_deleted(function: &mut FunctionTrace, snapshots: &mut Snapshots) {
    let nothing = Snapshot { language: Language::Ir, text: String::new(), instructions: vec![] };
    let (steps, nothing) = (&mut function.steps, snapshots.intern(nothing));
    let marks = |step: &Step| step.pass.id.contains(MARK_OF_INLINING);
    if let Some(last) = steps.iter().rposition(marks)
        && steps[last].pass.id.starts_with("Require")
    {
        steps.truncate(last + 1);
        steps[last].reasons.clear();
        let unused = pass("unused", "Deleted as unused");
        steps.push(Step::new(unused, Engine::Log, steps[last].after, nothing));
    } else if let Some(last) = steps.last_mut().filter(|step| step.gap() == Some(Gap::Result)) {
        last.reasons.clear();
        last.after = nothing;
    }
}

fn pass(id: &str, title: &str) -> PassName {
    PassName { id: id.into(), title: title.into() }
}
