//! Pairs of IR functions whose verdict is known: ours, and Alive2's if they lie beside LLVM's tests.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use passlens_engine::{Pick, Request, explore};
use passlens_exec::Verdict;
use passlens_verify::{Finding, Search, one_line};
use rayon::prelude::*;

use crate::conformance::{Case, Figure, Setting, TestFile};

const OWN: [&str; 5] = ["values", "floats", "memory", "calls", "promises"];
const ALIVE2: &str = "alive2-tests";
/// Without `--full`, one of Alive2's pairs in this many is taken.
const SAMPLE_STEP: usize = 4;

/// A line of `verdicts.tsv`.
pub struct Alive2Pair {
    pub name: String,
    pub is_right: bool,
    /// One with `@src` and `@tgt`, or two.
    pub files: Vec<PathBuf>,
}

pub fn alive2_pairs(setting: &Setting) -> Result<Vec<Alive2Pair>> {
    let Some(folder) = setting.beside(ALIVE2) else { return Ok(vec![]) };
    let pair = |line: &str| {
        let (verdict, names) = line.split_once('\t').context("a verdict without a file")?;
        let name = format!("{ALIVE2}/{}", names.split('\t').next().unwrap_or(names));
        let files = names.split('\t').map(|name| folder.join(name)).collect();
        Ok(Alive2Pair { name, is_right: verdict == "right", files })
    };
    fs::read_to_string(folder.join("verdicts.tsv"))?.lines().map(pair).collect()
}

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut own = vec![];
    for name in
        OWN.map(|it| format!("testdata/rewrites/{it}.ll")).iter().filter(|it| setting.wants(it))
    {
        for Finding { function, verdict, .. } in findings(&[TestFile::own(name)?.text]) {
            let is_met = match verdict {
                Verdict::NoDifference { .. } => function.starts_with("right"),
                Verdict::Differs(_) => function.starts_with("wrong"),
                Verdict::Undecided { .. } => function.starts_with("undecided"),
                Verdict::CouldNotExecute { .. } => false,
            };
            own.push(case(format!("{name} @{function}"), is_met, &verdict));
        }
    }
    let mut pairs = alive2_pairs(setting)?;
    pairs.retain(|it| setting.wants(&it.name));
    let step = if setting.takes_all() { 1 } else { SAMPLE_STEP };
    let judged: Vec<_> = pairs
        .par_iter()
        .step_by(step)
        .with_max_len(1)
        .map(|it| Ok((it, verdict_of(it)?)))
        .collect::<Result<_>>()?;
    let figure = |what, is_right: bool, is_met: fn(&Verdict) -> bool| {
        let chosen = judged.iter().filter(|it| it.0.is_right == is_right);
        let cases = chosen.map(|(pair, verdict)| case(pair.name.clone(), is_met(verdict), verdict));
        Figure::new(what, cases.collect()).of_at_least(0)
    };
    Ok(vec![
        Figure::new("our rewrites that get the verdict in their name", own).of_at_least(100),
        figure("Alive2's right rewrites that raise no alarm", true, |it| {
            !matches!(it, Verdict::Differs(_))
        }),
        figure("Alive2's right rewrites that are cleared", true, |it| {
            matches!(it, Verdict::NoDifference { .. })
        }),
        figure("Alive2's wrong rewrites that are caught", false, |it| {
            matches!(it, Verdict::Differs(_))
        }),
    ])
}

fn case(name: String, is_met: bool, verdict: &Verdict) -> Case {
    Case::new(
        name,
        if is_met { Ok(()) } else { Err(format!("{}\n{verdict:#?}", one_line(verdict))) },
    )
}

/// As `passlens verify` finds them in one file or in two.
fn findings(texts: &[String]) -> Vec<Finding> {
    let read = |text: &String, pick| {
        explore(&Request { name: "test.ll".into(), source: text.clone(), pick })
    };
    let as_it_is = || Pick::Command { line: "opt -S".into() };
    match texts {
        [before, after] => Search::default()
            .in_files(&read(before, as_it_is()).trace, &read(after, as_it_is()).trace),
        _ => Search::default().in_passes(&read(&texts[0], Pick::Auto)),
    }
}

/// The worst among its functions. A test may tell Alive2 to look at only some.
fn verdict_of(pair: &Alive2Pair) -> Result<Verdict> {
    let texts = pair.files.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let chosen: Vec<_> =
        texts[0].split_whitespace().filter_map(|it| it.strip_prefix("-func=")).collect();
    let mut findings = findings(&texts);
    findings.retain(|it| chosen.is_empty() || chosen.contains(&&*it.function));
    let worst = findings.into_iter().max_by_key(|it| (it.is_wrong(), !it.is_cleared()));
    Ok(worst.map_or(Verdict::CouldNotExecute { cause: "it has no pair".into() }, |it| it.verdict))
}
