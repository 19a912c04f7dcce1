//! Graph edges, against the predecessors that LLVM prints beside each block; and overlays.

use std::collections::BTreeSet;

use anyhow::Result;
use passlens_base::trace::{Language, Snapshot, Trace};
use passlens_isa::Target;
use passlens_log::read_log;
use passlens_syntax::listing::{Listing, Syntax};

use crate::conformance::{Case, Figure, Setting, TestFile, compiled, judge_each};
use crate::oracle::{Tool, tool};

const TRIPLES: [&str; 8] = [
    "thumbv7a-none-eabi",
    "armv7a-none-eabi",
    "thumbv6m-none-eabi",
    "hexagon",
    "lanai",
    "x86_64",
    "aarch64",
    "riscv32",
];
const TESTS_IN_A_SAMPLE: usize = 24;
const WITHOUT_EDGES: &str = "functions of one block, and tests that llc refuses";

type Edges = BTreeSet<(String, String)>;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let llc = tool("llc")?;
    let mut tests = setting.llvm_tests("CodeGen", "ll")?;
    tests.retain(|it| {
        it.is_current()
            && it.text.len() < 8000
            && (it.text.contains(" br i1") || it.text.contains(" switch "))
    });
    let mut cases = judge_each(&setting.sample(tests, TESTS_IN_A_SAMPLE), |test| {
        let is_hexagons = test.name.contains("/Hexagon/");
        judge(
            &llc,
            test,
            if is_hexagons { "hexagon" } else { TRIPLES[test.text.len() % TRIPLES.len()] },
        )
    })?;
    // Nothing in what clang writes for Lanai is peculiar to that target.
    let portable = compiled::below("CodeGen/Lanai", setting)?;
    for triple in TRIPLES {
        cases.extend(judge_each(&portable, |test| judge(&llc, test, triple))?);
    }
    let (assembly, cases): (_, Vec<_>) = cases.into_iter().partition(|it| it.name.ends_with(".s"));
    let (overlays, dumps) = cases.into_iter().partition(|it| it.name.ends_with(" overlay"));
    Ok(vec![
        Figure::new("functions whose IR and machine edges are LLVM's after every pass", dumps)
            .leaving_out(WITHOUT_EDGES),
        Figure::new("functions whose assembly alone gives the machine edges", assembly)
            .leaving_out(WITHOUT_EDGES),
        Figure::new("functions with an overlay on each instruction after every pass", overlays)
            .leaving_out("targets without tables"),
    ])
}

fn judge(llc: &Tool, test: &TestFile, triple: &str) -> Result<Vec<Case>> {
    let flags =
        [&format!("-mtriple={triple}"), "-print-changed=quiet", "-print-after=codegenprepare"];
    let answer = llc.run(&flags, &test.text)?;
    if answer.code != Some(0) {
        return Ok(vec![]);
    }
    let Trace { functions, snapshots, .. } = read_log(answer.stderr.as_bytes()).trace;
    let mut cases = vec![];
    for function in &functions {
        let name = format!("{} {triple} {}", test.name, function.name);
        let listings: Vec<_> =
            function.steps.iter().map(|step| Listing::new(&snapshots[step.after])).collect();
        let verdict = listings.iter().try_for_each(has_stated_edges);
        if verdict.is_err() || listings.iter().any(|it| !it.edges.is_empty()) {
            cases.push(Case::new(&name, verdict));
        }
        if Target::from_triple(triple).is_some() {
            let dumps = function.steps.iter().map(|step| &snapshots[step.after]);
            let mut dumps = dumps.filter(|it| it.language == Language::MachineDump);
            let verdict = dumps.try_for_each(|dump| has_overlay(triple, dump));
            cases.push(Case::new(format!("{name} overlay"), verdict));
        }
        if let Some((machine, text)) = listings
            .last()
            .filter(|it| !it.edges.is_empty())
            .zip(assembly_of(&answer.stdout, &function.name))
        {
            let by_number =
                |it: &Listing| edges(it, |block| format!("{:?}", it.block(block).number));
            cases.push(Case::new(
                name + ".s",
                same(&by_number(machine), &by_number(&Listing::read(Language::Assembly, text))),
            ));
        }
    }
    Ok(cases)
}

pub fn has_stated_edges(listing: &Listing) -> Result<(), String> {
    same(&stated_edges(listing), &edges(listing, |block| listing.label(block).into()))
}

fn has_overlay(triple: &str, dump: &Snapshot) -> Result<(), String> {
    let (facts, listing) = (passlens_engine::overlay(Some(triple), dump)?, Listing::new(dump));
    let mut lines = listing.line_numbers().filter(|&line| listing.opcode(line).is_some());
    match lines.find(|&line| facts[line as usize].is_none()) {
        Some(line) => Err(format!("no facts for `{}`", listing.line_text(line).trim())),
        None => Ok(()),
    }
}

pub fn assembly_of<'a>(file: &'a str, function: &str) -> Option<&'a str> {
    let text = &file[file.find(&format!("\n{function}:"))? + 1..];
    Some(&text[..text.find("-- End function")?])
}

fn edges(listing: &Listing, name: impl Fn(u32) -> String) -> Edges {
    listing.edges.iter().map(|edge| (name(edge.from), name(edge.to))).collect()
}

fn stated_edges(listing: &Listing) -> Edges {
    let mark = if listing.syntax == Syntax::Ir { "; preds = " } else { "; predecessors: " };
    let mut edges = Edges::new();
    for line in listing.line_numbers() {
        if let Some(((_, list), block)) =
            listing.line_text(line).split_once(mark).zip(listing.line(line).block)
        {
            let sources = list.split(", ").map(|source| source.trim_start_matches('%').to_owned());
            edges.extend(sources.map(|source| (source, listing.label(block).to_owned())));
        }
    }
    edges
}

fn same(llvm: &Edges, ours: &Edges) -> Result<(), String> {
    match (llvm.difference(ours).next(), ours.difference(llvm).next()) {
        (Some(edge), _) => Err(format!("we lack {edge:?}")),
        (_, Some(edge)) => Err(format!("LLVM lacks {edge:?}")),
        _ => Ok(()),
    }
}
