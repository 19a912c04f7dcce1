//! A trace of C or C++ is of the user's own compile: it ends in what `clang -S` prints.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use passlens_base::trace::{FunctionTrace, Language, Trace};
use passlens_engine::{Pick, Request};
use passlens_llvm::{Cancel, Depth, Functions, LlvmEngine, Origin, Scope};

use super::engine;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};
use crate::oracle;

const FILES: [&str; 2] = ["testdata/source/same-assembly.c", "testdata/source/objects.cpp"];

const TARGETS: [&str; 8] = [
    "arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard",
    "arm-none-eabi -mcpu=cortex-m4 -mfloat-abi=hard",
    "aarch64-none-elf -march=armv9-a",
    "riscv32-unknown-elf -mcpu=sifive-e76",
    "x86_64-linux-gnu -march=haswell",
    "hexagon",
    "powerpc64le-linux-gnu",
    "mips-linux-gnu",
];

const FLAGS: [&str; 4] = [
    "-O0",
    "-O2",
    "-O3 -ffast-math -fPIC -mllvm -unroll-threshold=50",
    "-Oz -g -ffunction-sections",
];

const SAMPLE: usize = 6;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let (clang, engine) = (oracle::tool("clang")?, engine()?);
    let mut tests = vec![];
    for file in FILES {
        let text = TestFile::own(file)?.text;
        let commands = TARGETS.iter().flat_map(|target| FLAGS.map(|flags| (target, flags)));
        let names = commands.map(|(target, flags)| format!("{file} --target={target} {flags}"));
        tests.extend(names.map(|name| TestFile::made(name, text.clone())));
    }
    tests.retain(|test| setting.wants(&test.name));
    let cases = judge_each(&setting.sample(tests, SAMPLE), |test| {
        let (file, flags) = test.name.split_once(' ').context("no flags")?;
        let language = if file.ends_with(".c") { "c" } else { "c++" };
        let flags = format!("{flags} -nostdlibinc -x{language}");
        let path = TestFile::own(file)?.path.display().to_string();
        // As for a pasted text, the folder must not shorten the path, or `.loc` numbers it anew.
        let action = ["-fdebug-compilation-dir=.", "-S", "-o", "-", &path];
        let words: Vec<_> = flags.split(' ').chain(action).collect();
        // The text only tells the oracle's cached answers apart.
        let answer = clang.run(&words, &test.text)?;
        anyhow::ensure!(answer.code == Some(0), "{}: {}", test.name, answer.stderr);
        let pick = Pick::Command { line: format!("clang {flags}") };
        judge(
            &engine,
            test,
            &Request { name: file.into(), source: test.text.clone(), pick },
            &answer.stdout,
        )
    })?;
    let figure = |what, kind: &str| {
        let of_kind = cases.iter().filter(|case| case.name.contains(kind));
        let copy = |case: &Case| Case::new(&case.name, case.miss.clone().map_or(Ok(()), Err));
        Figure::new(what, of_kind.map(copy).collect())
    };
    Ok(vec![
        figure("functions whose last step is the assembly of `clang -S`", ": ends ")
            .leaving_out("comments, and `.file`"),
        figure("compiles whose list has the functions of `clang -S`", ": lists"),
        figure("functions that have the same machine steps when traced alone", ": alone "),
    ])
}

fn judge(
    engine: &LlvmEngine,
    test: &TestFile,
    request: &Request,
    assembly: &str,
) -> Result<Vec<Case>> {
    let trace = |functions| -> Result<Trace> {
        let (scope, origin) = (Scope { functions, depth: Depth::Steps }, Origin::default());
        let explored =
            engine.explore_part(request, &scope, None, &origin, &|_| None, &Cancel::default())?;
        Ok(explored.exploration.trace)
    };
    let comment = assembly.split_once(" -- Begin function ").context("no function")?.0;
    let comment = comment.rsplit(char::is_whitespace).next().unwrap_or_default();
    let expected = functions_in(assembly);
    let ends = |trace: &Trace, name: &str, how: &str| {
        let last = find(trace, name).and_then(|function| function.steps.last());
        let ours = last.map_or("", |step| &trace.snapshots[step.after].text);
        let [llvm, ours] = [&expected[name], ours].map(|text| code(text, comment));
        Case::same_text(format!("{}: ends {name}{how}", test.name), &llvm, &ours)
    };

    let all = trace(Functions::All)?;
    let mut cases: Vec<_> = expected.keys().map(|name| ends(&all, name, "")).collect();

    let mut listed = trace(Functions::Listed)?.functions;
    listed.retain(|function| function.definition.as_ref().is_some_and(|it| it.emitted));
    listed.sort_by(|a, b| a.name.cmp(&b.name));
    let ours: Vec<_> = listed.iter().map(|function| function.name.as_str()).collect();
    let llvm = Vec::from_iter(expected.keys().copied());
    cases.push(Case::same_text(
        format!("{}: lists", test.name),
        &llvm.join("\n"),
        &ours.join("\n"),
    ));

    let longest = expected.iter().max_by_key(|(_, text)| text.len()).context("no function")?.0;
    let alone = trace(Functions::Symbol(longest.to_string()))?;
    cases.push(ends(&alone, longest, ", traced alone"));
    let [among_all, alone] = [&all, &alone].map(|trace| machine_steps(trace, longest));
    cases.push(Case::same_text(format!("{}: alone {longest}", test.name), &among_all, &alone));
    Ok(cases)
}

fn find<'t>(trace: &'t Trace, name: &str) -> Option<&'t FunctionTrace> {
    trace.functions.iter().find(|function| function.name == name)
}

/// Each without the directives above its first label.
fn functions_in(assembly: &str) -> BTreeMap<&str, String> {
    let (mut functions, mut lines) = (BTreeMap::new(), assembly.lines());
    while let Some((_, name)) = lines.find_map(|line| line.split_once(" -- Begin function ")) {
        let own = lines.by_ref().take_while(|line| !line.ends_with(" -- End function"));
        let body: Vec<_> = own.skip_while(|line| line.starts_with(['\t', ' '])).collect();
        functions.insert(name, body.join("\n"));
    }
    functions
}

/// Comments hold the names of blocks, which a trace asks clang to keep.
fn code(text: &str, comment: &str) -> String {
    let marker = format!("{comment} ");
    let lines = text.lines().map(|line| line.split(&marker).next().unwrap_or(line).trim());
    let counts =
        |line: &&str| !line.is_empty() && !line.starts_with(".file") && !line.starts_with(comment);
    lines.filter(counts).collect::<Vec<_>>().join("\n")
}

/// With all functions, LLVM reports every pass. With one, the engine infers those that it does not.
fn machine_steps(trace: &Trace, name: &str) -> String {
    let steps = find(trace, name).into_iter().flat_map(|function| &function.steps);
    let steps = steps.filter(|step| trace.snapshots[step.after].language == Language::MachineDump);
    steps.map(|step| format!("{} {}\n", step.pass.id, step.changed())).collect()
}
