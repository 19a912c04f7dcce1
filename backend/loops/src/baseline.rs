//! Which loops are worse than in an earlier survey.
//!
//! Lines move, so a loop is known by its file, its function and the text of its first line. Loops
//! that agree in those are paired in order. One whose first line was edited is paired with one of
//! its function that nothing else accounts for.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use crate::{Row, Verdict};

/// What is read of a row of an earlier `--json`.
#[derive(Clone, Debug, Deserialize)]
pub struct Earlier {
    pub file: String,
    pub line: u32,
    pub function: String,
    pub verdict: Verdict,
    #[serde(default)]
    source: String,
    #[serde(default)]
    missed: bool,
}

#[derive(Deserialize)]
pub struct Baseline {
    loops: Vec<Earlier>,
}

type Sides<'a> = (Vec<&'a Earlier>, Vec<&'a Row>);

impl Baseline {
    pub fn shares_a_file_with(&self, rows: &[Row]) -> bool {
        let files: BTreeSet<&str> = self.loops.iter().map(|it| &*it.file).collect();
        files.is_empty() || rows.is_empty() || rows.iter().any(|row| files.contains(&*row.file))
    }

    /// A loop that is new, or that was removed, is not worse.
    pub fn worse<'a>(&'a self, rows: &'a [Row]) -> Vec<(&'a Earlier, &'a Row)> {
        let mut functions: BTreeMap<(&str, &str), Sides> = BTreeMap::new();
        self.loops
            .iter()
            .for_each(|it| functions.entry((&it.file, &it.function)).or_default().0.push(it));
        rows.iter()
            .for_each(|it| functions.entry((&it.file, &it.function)).or_default().1.push(it));
        functions.into_values().flat_map(|(old, new)| worse_in_function(old, new)).collect()
    }
}

fn worse_in_function<'a>(old: Vec<&'a Earlier>, new: Vec<&'a Row>) -> Vec<(&'a Earlier, &'a Row)> {
    let key = |source: &str| source.split_whitespace().collect::<String>();
    let mut groups: BTreeMap<String, Sides> = BTreeMap::new();
    old.into_iter().for_each(|it| groups.entry(key(&it.source)).or_default().0.push(it));
    new.into_iter().for_each(|it| groups.entry(key(&it.source)).or_default().1.push(it));
    let (mut worse, mut edited) = (vec![], (vec![], vec![]));
    for (old, new) in groups.into_values() {
        if old.is_empty() || new.is_empty() {
            edited.0.extend(old);
            edited.1.extend(new);
        } else {
            worse.extend(worse_in_group(old, new));
        }
    }
    edited.0.sort_by_key(|it| it.line);
    edited.1.sort_by_key(|it| it.line);
    worse.extend(worse_in_group(edited.0, edited.1));
    worse
}

fn worse_in_group<'a>(
    mut old: Vec<&'a Earlier>,
    mut new: Vec<&'a Row>,
) -> Vec<(&'a Earlier, &'a Row)> {
    let was = |it: &Earlier| it.verdict.rank(it.missed);
    let is = |it: &Row| it.verdict.rank(it.missed);
    // Where loops came or went, their order says nothing. Those that kept a rank are set aside.
    if old.len() != new.len() {
        old.sort_by_key(|it| std::cmp::Reverse(was(it)));
        old.retain(|earlier| {
            let as_good = new.iter().enumerate().filter(|it| is(it.1) >= was(earlier));
            as_good.min_by_key(|it| is(it.1)).map(|it| it.0).map(|at| new.remove(at)).is_none()
        });
    }
    // A loop that became a call, or vector code, is not worse than any loop. A scalar loop is not
    // worse than one that was gone, unless a better verdict was missed.
    let is_worse = |(earlier, row): &(&Earlier, &Row)| {
        is(row) < was(earlier)
            && (row.missed || row.verdict != Verdict::Gone && earlier.verdict != Verdict::Gone)
    };
    old.into_iter().zip(new).filter(is_worse).collect()
}
