//! The fixtures with small random edits, against llc. They reach corners that no compiler does.

use std::collections::BTreeSet;

use anyhow::Result;
use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_64;

use super::OPTIONS;
use crate::conformance::machine_pass::{compare, llc_commands};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

/// For each function: by default, and under `--full`.
const MUTANTS: [u64; 2] = [4, 60];
/// Each is replaced by another of its row.
const WORDS: &[&[&str]] = &[
    &["$q0", "$q1", "$q2"],
    &["$r0", "$r1", "$r2", "$r3", "$r12", "$lr"],
    &["%2", "%3", "%4", "%5"],
    &["0, $noreg, renamable $lr", "1, $vpr, renamable $lr", "1, renamable $vpr, renamable $lr"],
    &["1, $vpr", "2, $vpr", "1, renamable $vpr"],
    &["MVE_VCTP8", "MVE_VCTP16", "MVE_VCTP32"],
    &["MVE_VADDi32", "MVE_VORN", "MVE_VMULLBs16", "MVE_VQDMULHi32"],
    &[", 4, 14", ", 8, 14"],
    &["killed ", ""],
];

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let count = MUTANTS[usize::from(setting.takes_all())];
    let mut fixtures = setting.fixtures("mir")?;
    fixtures.retain(|fixture| fixture.name.starts_with("fixtures/mve/"));
    let cases = judge_each(&fixtures, |fixture| judge(fixture, count))?;
    Ok(Figure::of_pass("the MVE passes on edited fixtures", cases, 100).into())
}

/// A mutant that llc rejects, or crashes on, is no case.
fn judge(fixture: &TestFile, count: u64) -> Result<Vec<Case>> {
    let Some(command) = llc_commands(fixture).pop() else { return Ok(vec![]) };
    let (pass, flags) = (command.named_passes().concat(), command.machine_flags());
    let mut documents = fixture.text.split("\n---\n");
    let module = documents.next().unwrap_or_default();
    let mut cases = vec![];
    for function in documents.filter_map(|document| Some(document.split_once("\n...")?.0)) {
        // Without the other functions' definitions, which would be left without a body.
        let own =
            format!("@{}(", function.lines().next().unwrap_or("").trim_start_matches("name: "));
        let module = module.lines().filter(|line| !line.contains("define") || line.contains(&own));
        let module = module.collect::<Vec<_>>().join("\n");
        for number in 0..count {
            let mut rng = Rng::with_seed(xxh3_64(function.as_bytes()) ^ number);
            let mutant = mutate(function, &mut rng);
            if !is_ssa(&mutant) {
                continue;
            }
            let option = OPTIONS.get(rng.usize(..3 * OPTIONS.len())).map(|&it| it.to_owned());
            let flags: Vec<_> = flags.iter().cloned().chain(option).collect();
            let mir = format!("{module}\n---\n{mutant}\n...\n");
            let mut found = compare(&format!("{} #{number}", fixture.name), &pass, &flags, &mir)?;
            for miss in found.iter_mut().filter_map(|case| case.miss.as_mut()) {
                *miss += &format!("\n--- input\n{mutant}");
            }
            cases.extend(found);
        }
    }
    Ok(cases)
}

/// With two definitions of a virtual register, LLVM's result is an accident; we refuse.
fn is_ssa(function: &str) -> bool {
    let results = function.lines().filter_map(|line| line.split_once(" = "));
    let mut registers = results.flat_map(|(results, _)| results.split('%').skip(1));
    let mut seen = BTreeSet::new();
    registers.all(|register| seen.insert(register.split(':').next()))
}

fn mutate(function: &str, rng: &mut Rng) -> String {
    let mut lines: Vec<_> = function.lines().map(str::to_owned).collect();
    // Stale kill flags would make llc reject most edits.
    if rng.u8(..4) != 0 {
        lines.iter_mut().for_each(|line| *line = line.replace("killed ", ""));
    }
    let is_open = |line: &str| {
        let fixed = ["successors:", "liveins:", "frame-", "tB", "t2B", "t2IT", "PHI", "LoopEnd"];
        line.starts_with("    ") && !fixed.iter().any(|word| line.contains(word))
    };
    let open: Vec<_> = (0..lines.len()).filter(|&index| is_open(&lines[index])).collect();
    for _ in 0..rng.u8(1..4) {
        let place = rng.usize(..open.len());
        let (line, next) = (open[place], open[(place + 1) % open.len()]);
        match rng.u8(..8) {
            0 => lines[line].clear(),
            1 | 2 => lines.swap(line, next),
            3 => lines[line] = format!("{}\n{}", lines[open[rng.usize(..open.len())]], lines[line]),
            _ => lines[line] = reword(&lines[line], rng).unwrap_or_else(|| lines[line].clone()),
        }
    }
    lines.join("\n")
}

fn reword(line: &str, rng: &mut Rng) -> Option<String> {
    let words = WORDS.iter().flat_map(|row| row.iter().map(move |word| (row, *word)));
    let found = words.filter(|(_, word)| !word.is_empty()).flat_map(|(row, word)| {
        line.match_indices(word).map(move |(start, _)| (row, start..start + word.len()))
    });
    let (row, range) = rng.choice(found.collect::<Vec<_>>())?;
    let mut line = line.to_owned();
    line.replace_range(range, rng.choice(*row)?);
    Some(line)
}
