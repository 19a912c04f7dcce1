//! Both FileChecks on generated directives, at full verbosity, so that every capture is compared.

use std::io::Write;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;

use super::{compare, figures};
use crate::conformance::{Case, Figure, Setting};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let seeds = 0..if setting.takes_all() { 5000 } else { 300 };
    let named = seeds.into_par_iter().map(|seed| (format!("seed {seed}."), seed));
    let cases =
        named.filter(|(name, _)| setting.wants(name)).map(|(name, seed)| judge(&name, seed));
    Ok(figures(
        "generated patterns",
        cases.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect(),
    ))
}

fn judge(name: &str, seed: u64) -> Result<Vec<Case>> {
    let random = &mut Rng::with_seed(seed);
    let mut checks = tempfile::NamedTempFile::new()?;
    writeln!(checks, "CHECK: [[A:{}]]{{{{{}}}}}", regex(random, 2), regex(random, 1))?;
    for index in 0..random.usize(1..4) {
        let suffix = pick(random, &["", "", "-NEXT", "-SAME", "-DAG", "-DAG", "-NOT", "-COUNT-2"]);
        let pieces: String =
            (0..random.usize(1..4)).map(|at| piece(random, &format!("{index}{at}"))).collect();
        writeln!(checks, "CHECK{suffix}: {pieces}")?;
    }
    let letters = ["a", "a", "b", "b", "ab", "1", "12", "B", " ", "\t", "\n"];
    let input: String = (0..60).map(|_| pick(random, &letters)).collect();
    let option =
        pick(random, &["-v", "-v", "-ignore-case", "-strict-whitespace", "-implicit-check-not=BB"]);
    let dump = pick(random, &["-dump-input=always", "-dump-input=never"]);
    compare(
        name,
        &["-vv", option, dump, &checks.path().to_string_lossy()].map(String::from),
        &input,
    )
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn piece(random: &mut Rng, id: &str) -> String {
    match random.u8(..6) {
        0 | 1 => format!("{{{{{}}}}}", regex(random, 2)),
        2 => format!("[[V{id}:{}]]", regex(random, 1)),
        3 => format!("[[W{id}:[ab]+]]{{{{.*}}}}[[W{id}]]"),
        4 => format!("[[#{}N{id}:]]", pick(random, &["", "%x,", "%.2d,"])),
        _ => pick(random, &["a", "b a", "[[A]]", "[[#@LINE-1]]"]).into(),
    }
}

fn regex(random: &mut Rng, depth: u32) -> String {
    let item = |random: &mut Rng| {
        let atom = match random.u8(..4) {
            0 if depth > 0 => format!("({})", regex(random, depth - 1)),
            _ => {
                pick(random, &["a", "b", "ab", ".", "[ab]", "[^a]", "[[:space:]]", "[0-9]"]).into()
            }
        };
        atom + pick(random, &["", "", "", "*", "+", "?", "{1,2}()"])
    };
    let branch = |random: &mut Rng| {
        let (start, end) =
            (pick(random, &["", "", "", "", "^"]), pick(random, &["", "", "", "", "$"]));
        let items: String = (0..random.usize(1..3)).map(|_| item(random)).collect();
        format!("{start}{items}{end}")
    };
    (0..random.usize(1..3)).map(|_| branch(random)).collect::<Vec<_>>().join("|")
}
