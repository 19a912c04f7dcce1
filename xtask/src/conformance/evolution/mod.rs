//! Scalar evolution, against `opt -passes='print<scalar-evolution>'` and against the interpreter.
//!
//! Both sides' expressions are read back from their text, so nothing of the analysis takes part in
//! judging it.

mod claims;
mod formula;
mod languages;
mod runs;

use std::collections::HashMap;

use anyhow::Result;
use passlens_exec::Surroundings;

use super::{Case, Figure, Setting, Suite, TestFile, compiled, generated, judge_each};
use crate::oracle;
use claims::{Claim, Subject};
use runs::Findings;

pub const SUITES: &[Suite] = &[Suite { name: "scalar-evolution", run }];

const SAMPLE: usize = 20;
/// The bytes of a function that `--only` shows with each of its misses.
const LONGEST_SHOWN: usize = 4_000;
/// Each gives the loops another form: rotated or not, with counters of 32 or of 64 bits.
const BUILDS: [&str; 3] = [
    "--target=thumbv8.1m.main-none-eabihf -O1 -fno-unroll-loops",
    "--target=aarch64-none-elf -O1 -fno-unroll-loops",
    "--target=riscv32-none-elf -Oz -fwrapv",
];

/// A figure, for trip counts and again for recurrences.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    RightInRuns,
    AsLlvmWrites,
    EqualInRuns,
    EqualUnreached,
    KnownToo,
}

const QUESTIONS: [(Question, &str, &str); 5] = [
    (Question::RightInRuns, "that hold in the interpreter", "those that no defined run reaches"),
    (Question::AsLlvmWrites, "that are LLVM's expression", "wrap flags, and the order of operands"),
    (
        Question::EqualInRuns,
        "of another form, equal to LLVM's in each run",
        "those that LLVM lacks",
    ),
    (
        Question::EqualUnreached,
        "of another form that no run reaches, equal on seeded values",
        "the same",
    ),
    (Question::KnownToo, "of LLVM's that we know too", "types of over 64 bits"),
];

fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("", "ll")?;
    tests.retain(|test| test.is_current() && test.text.contains(" = phi "));
    let mut tests = setting.sample(tests, SAMPLE);
    tests.extend(compiled::below("CodeGen/Thumb2/LowOverheadLoops", setting)?);
    tests.extend(generated::from_grammar(setting, "counters", languages::COUNTERS, 200));
    let sources = generated::from_grammar(setting, "loops", languages::C_LOOPS, 150);
    for (source, flags) in sources.into_iter().zip(BUILDS.iter().cycle()) {
        tests.push(TestFile::made(source.name, compiled::ir_of_text(&source.text, flags)?));
    }
    let answers = std::sync::Mutex::new(HashMap::<_, Vec<Case>>::new());
    let panics = judge_each(&tests, |test| {
        let cases = judge(test, setting.only.is_some())?;
        let mut answers = answers.lock().expect("nothing panics while it holds the lock");
        cases.into_iter().for_each(|(key, case)| answers.entry(key).or_default().push(case));
        Ok(vec![Case::new(&test.name, Ok(()))])
    })?;
    let mut answers = answers.into_inner()?;
    let mut figures = vec![Figure::new("files that are analysed to their end", panics)];
    for kind in ["trip counts", "recurrences", "other values"] {
        for (question, words, left_out) in QUESTIONS {
            if kind != "other values" || question == Question::RightInRuns {
                let mut cases = answers.remove(&(kind, question)).unwrap_or_default();
                cases.sort_by(|a, b| a.name.cmp(&b.name));
                let is_rare = matches!(question, Question::EqualInRuns | Question::EqualUnreached);
                let least = if is_rare { 0 } else { 100 };
                let figure = Figure::new(format!("{kind} {words}"), cases);
                figures.push(figure.of_at_least(least).leaving_out(left_out));
            }
        }
    }
    Ok(figures)
}

type Answer = ((&'static str, Question), Case);

fn judge(test: &TestFile, shows_input: bool) -> Result<Vec<Answer>> {
    let (module, faults) = passlens_ir::read(&test.text);
    let args = ["-passes=print<scalar-evolution>", "-disable-output"];
    let printed = oracle::tool("opt")?.run(&args, &test.text)?;
    if printed.code != Some(0) || faults.iter().any(|fault| fault.is_error()) {
        return Ok(vec![]);
    }
    let surroundings = Surroundings::new(None, &test.text);
    let reports = printed.stderr.split("Classifying expressions for: ").skip(1);
    let mut answers = vec![];
    let analysed = module.functions.iter().filter(|it| !module.attributes_of(it).has("optnone"));
    for (function, report) in analysed.zip(reports) {
        let claims = claims::of(&module, function, report);
        let findings = runs::check(&surroundings, &module, function, &claims);
        let name = format!("{} @{}", test.name, function.name);
        let input = shows_input.then(|| passlens_ir::snapshot(&module, function).text);
        let input = input.filter(|text| text.len() <= LONGEST_SHOWN);
        for (claim, findings) in claims.list.iter().zip(findings) {
            for (question, outcome) in outcomes(claim, &findings) {
                let input = input.as_deref().unwrap_or("");
                let outcome = outcome.map_err(|why| format!("{}: {why}\n{input}", claim.name));
                answers.push(((kind_of(claim), question), Case::new(&name, outcome)));
            }
        }
    }
    Ok(answers)
}

fn kind_of(claim: &Claim) -> &'static str {
    let mut formulas = claim.ours.iter().chain(&claim.llvms);
    match claim.subject {
        Subject::Loop { .. } => "trip counts",
        Subject::Value { .. } if formulas.any(|it| it.has_recurrence()) => "recurrences",
        Subject::Value { .. } => "other values",
    }
}

fn outcomes(claim: &Claim, findings: &Findings) -> Vec<(Question, Result<(), String>)> {
    let mut outcomes = vec![];
    outcomes.extend(findings.in_runs.clone().map(|outcome| (Question::RightInRuns, outcome)));
    let is_count = matches!(claim.subject, Subject::Loop { .. });
    let [ours, llvms] = [&claim.ours, &claim.llvms]
        .map(|formula| formula.as_ref().filter(|it| is_count || it.has_recurrence()));
    let Some(llvms) = llvms else { return outcomes };
    outcomes.push((Question::KnownToo, ours.map(drop).ok_or_else(|| format!("LLVM has {llvms}"))));
    match ours {
        Some(_) if claim.is_as_llvm_writes => outcomes.push((Question::AsLlvmWrites, Ok(()))),
        Some(ours) => {
            let why = || format!("LLVM has {llvms}, we have {ours}");
            let question = if findings.in_runs.is_some() {
                Question::EqualInRuns
            } else {
                Question::EqualUnreached
            };
            outcomes.push((question, findings.equals_llvms.then_some(()).ok_or_else(why)));
        }
        None => {}
    }
    outcomes
}
