//! What the page shows of source code: its language, its names, its graphs and its lines.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use passlens_base::source::Dialect;
use passlens_base::trace::{FunctionTrace, Language, Trace};
use passlens_demangle::{display, in_text, is_named};
use passlens_engine::Exploration;
use passlens_syntax::listing::{Edge, Listing};
use passlens_view::{AssemblyRowKind, Diff, DiffOptions, GraphOptions, Side, assembly};

use super::{engine, explore, opens};
use crate::conformance::dump::has_stated_edges;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

/// NVPTX has no jump to a label's address, so it gets only the first function.
const GRAPH_TARGETS: [&str; 9] = [
    "powerpc64le-linux-gnu",
    "mips-linux-gnu",
    "nvptx64",
    "s390x-linux-gnu",
    "x86_64-linux-gnu",
    "aarch64-none-elf",
    "thumbv7em-none-eabihf",
    "riscv32-unknown-elf",
    "hexagon",
];
const LINE_TARGETS: [&str; 4] = [
    "arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard",
    "aarch64-none-elf",
    "riscv32-unknown-elf",
    "powerpc64le-linux-gnu",
];
const SCALE: &str = "#include <string.h>\nfloat scale(float a, float b) { return a * b; }\n";

type Verdict = Result<(), String>;
type Check = fn(&Exploration) -> Verdict;

const FILES: [(&str, Check); 4] = [
    ("brace-on-next-line.c", is_c),
    ("template.cpp", names_what_it_inlines),
    ("funclets.cpp", has_the_edges_of_funclets),
    ("jump-table.c", has_nine_edges),
];

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let engine = engine()?;
    let text_of = |file: &str| TestFile::own(&format!("testdata/{file}")).map(|it| it.text);
    let pasted =
        |file: &TestFile| explore(&engine, &TestFile::made("pasted".into(), file.text.clone()));
    let with_flags = |name: &str, flags: &str, text: &str| {
        TestFile::made(name.into(), format!("// clang -O2 {flags}\n{text}"))
    };

    let mut cases = vec![];
    for (name, check) in FILES {
        let exploration = pasted(&TestFile::own(&format!("testdata/source/{name}"))?)?;
        cases.push(Case::new(name, opens(&exploration).and_then(|()| check(&exploration))));
    }

    let jumps = text_of("source/jump-table.c")?;
    let files = GRAPH_TARGETS.map(|target| {
        let end = jumps.find("int threaded").filter(|_| target == "nvptx64");
        with_flags(target, &format!("--target={target}"), &jumps[..end.unwrap_or(jumps.len())])
    });
    let graphs = judge_each(&files, |file| {
        Ok(each_function(&file.name, &pasted(file)?, |trace, it| {
            assembly_edges(trace, it).map(drop)
        }))
    })?;

    let scalar = text_of("c/scalar.c")?;
    let files = LINE_TARGETS.map(|target| {
        with_flags(target, &format!("--target={target} -ffreestanding -gline-tables-only"), &scalar)
    });
    let lines = judge_each(&files, |file| {
        Ok(each_function(&file.name, &pasted(file)?, infers_the_lines_of_its_directives))
    })?;

    let menu = TestFile::own("web/src/frame/processors.json")?.text;
    let menu: BTreeMap<String, String> = serde_json::from_str(&menu)?;
    let files: Vec<_> = menu.iter().map(|(name, flags)| with_flags(name, flags, SCALE)).collect();
    let processors = judge_each(&files, |file| {
        Ok(vec![Case::new(&file.name, compiles_as_meant(&menu[&file.name], &pasted(file)?))])
    })?;

    Ok(vec![
        Figure::new("pasted files that show what their comments say", cases),
        Figure::new("functions whose assembly has the edges of their machine code", graphs),
        Figure::new("functions whose inferred lines are those of their `.loc`s", lines)
            .leaving_out("instructions that have no location of their own"),
        Figure::new("processors of the menu that compile C with libc's headers", processors),
    ])
}

fn each_function(
    target: &str,
    exploration: &Exploration,
    check: fn(&Trace, &FunctionTrace) -> Verdict,
) -> Vec<Case> {
    let trace = &exploration.trace;
    let is_emitted = |it: &&FunctionTrace| it.definition.as_ref().is_some_and(|it| it.emitted);
    let case = |it: &FunctionTrace| Case::new(format!("{target} {}", it.name), check(trace, it));
    let cases: Vec<_> = trace.functions.iter().filter(is_emitted).map(case).collect();
    let failure = || opens(exploration).and(Err("no function ends as assembly".into()));
    if cases.is_empty() { vec![Case::new(target, failure())] } else { cases }
}

fn ensure(holds: bool, otherwise: impl std::fmt::Debug) -> Verdict {
    if holds { Ok(()) } else { Err(format!("{otherwise:?}")) }
}

fn function<'a>(trace: &'a Trace, name: &str) -> Result<&'a FunctionTrace, String> {
    trace.functions.iter().find(|it| is_named(&it.name, name)).ok_or(format!("no `{name}`"))
}

fn is_c(Exploration { description, trace, .. }: &Exploration) -> Verdict {
    ensure(description.dialect == Some(Dialect::C), description)?;
    ensure(trace.functions[0].name == "add", &trace.functions[0].name)
}

fn names_what_it_inlines(Exploration { description, trace, .. }: &Exploration) -> Verdict {
    ensure(description.dialect == Some(Dialect::Cpp), description)?;
    let steps = function(trace, "sum")?.steps.iter().filter(|step| step.pass.id == "InlinerPass");
    let said: Vec<_> = steps.flat_map(|it| &it.reasons).map(|it| in_text(&it.message)).collect();
    let says_it = |it: &str| {
        let sides = it.split_once("inlined into");
        sides
            .is_some_and(|(from, to)| from.contains("Accumulator::add(int)") && to.contains("sum("))
    };
    ensure(said.iter().any(|it| says_it(it)), &said)
}

fn has_the_edges_of_funclets(Exploration { trace, .. }: &Exploration) -> Verdict {
    let guarded = function(trace, "guarded")?;
    ensure(display(&guarded.name) == "app::guarded(int)", &guarded.name)?;
    let snapshots = guarded.steps.iter().map(|step| &trace.snapshots[step.after]);
    let dumps: Vec<_> = snapshots.filter(|it| it.language != Language::Assembly).collect();
    for opcode in ["catchswitch", "catchret", "cleanupret"] {
        ensure(dumps.iter().any(|it| it.text.contains(opcode)), opcode)?;
    }
    dumps.into_iter().try_for_each(|dump| has_stated_edges(&Listing::new(dump)))?;
    assembly_edges(trace, guarded).map(drop)
}

fn has_nine_edges(Exploration { trace, .. }: &Exploration) -> Verdict {
    let count = assembly_edges(trace, function(trace, "threaded")?)?;
    ensure(count == 9, count)
}

/// How many edges the graph of the assembly has, if they are the predecessors that LLVM printed.
fn assembly_edges(trace: &Trace, function: &FunctionTrace) -> Result<usize, String> {
    let last = function.steps.last().ok_or("no steps")?;
    let [machine, text] = [last.before, last.after].map(|id| &trace.snapshots[id]);
    let listings = [machine, text].map(Listing::new);
    has_stated_edges(&listings[0])?;
    ensure(text.language == Language::Assembly, "no assembly")?;

    let mut diff = Diff::new(text, text, DiffOptions::default());
    diff.set_machine_code(Side::After, machine);
    let graph = diff.graph(GraphOptions::default())?;
    let number = |listing: &Listing, block| listing.block(block).number;
    let drawn = graph.edges.iter().filter(|edge| edge.after.is_some());
    let drawn: BTreeSet<_> =
        drawn.map(|edge| [edge.from, edge.to].map(|it| number(&listings[1], it))).collect();

    // Where the printer writes no comments, only the targets of branches have labels.
    let labelled: BTreeSet<_> = listings[1].blocks.iter().map(|block| block.number).collect();
    let home = |block: u32| {
        (0..=block).rev().map(|it| number(&listings[0], it)).find(|it| labelled.contains(it))?
    };
    let is_drawn = |edge: &&Edge| labelled.contains(&number(&listings[0], edge.to));
    let stated = listings[0].edges.iter().filter(is_drawn);
    let stated: BTreeSet<_> = stated.map(|edge| [edge.from, edge.to].map(home)).collect();
    ensure(drawn == stated && labelled.len() == graph.blocks.len(), (&drawn, &stated))?;
    Ok(drawn.len())
}

fn infers_the_lines_of_its_directives(trace: &Trace, function: &FunctionTrace) -> Verdict {
    let (mut snapshots, mut bare) = (trace.snapshots.clone(), function.clone());
    let last = bare.steps.last_mut().ok_or("no steps")?;
    let mut text = snapshots[last.after].clone();
    text.text = text.text.replace("\t.loc\t", "\t.hidden\t");
    last.after = snapshots.intern(text);

    let [stated, inferred] = [function, &bare]
        .map(|it| assembly(&snapshots, it, trace.source_file.as_deref()).ok_or("no assembly"));
    let (stated, inferred) = (stated?, inferred?);
    ensure(!stated.inferred && inferred.inferred, "it has no `.loc`")?;
    let rows = stated.rows.iter().zip(&inferred.rows);
    let rows = rows.filter(|(_, it)| it.kind == AssemblyRowKind::Instruction);
    let tied: Vec<_> = rows.filter(|(_, it)| !it.sources.is_empty()).collect();
    ensure(!tied.is_empty(), "no instruction has a line")?;
    tied.iter().try_for_each(|rows| ensure(rows.0.sources.first() == rows.1.sources.first(), rows))
}

/// With no warning, and with a call for the multiplication only where the flags ask for none.
fn compiles_as_meant(flags: &str, exploration: &Exploration) -> Verdict {
    let Exploration { trace, diagnostics, .. } = exploration;
    ensure(diagnostics.is_empty(), diagnostics)?;
    let last = function(trace, "scale")?.steps.last().ok_or("no steps")?;
    let text = &trace.snapshots[last.after].text;
    let is_soft = ["=soft", "=ilp32", "=lanai"].iter().any(|it| flags.ends_with(it));
    ensure(is_soft == ["__aeabi_fmul", "__mulsf3"].iter().any(|it| text.contains(it)), text)
}
