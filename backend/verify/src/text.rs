//! Findings as text: a summary, and then each counterexample.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use passlens_base::words;
use passlens_demangle::display;
use passlens_exec::{Counterexample, Verdict};

use crate::Finding;

/// A list names this many of its members.
const MOST_NAMED: usize = 3;

pub fn one_line(verdict: &Verdict) -> String {
    match verdict {
        Verdict::NoDifference { runs: 0, .. } => {
            "no difference: the first side is undefined on every input".into()
        }
        Verdict::NoDifference { runs, exhaustive, .. } => {
            let extent = if *exhaustive { ", on all its inputs" } else { "" };
            format!("no difference in {}{extent}", words::count(*runs as usize, "run"))
        }
        Verdict::Differs(found) => format!("counterexample, in {}", found.difference.subject),
        Verdict::Undecided { cause } => format!("could not decide: {cause}"),
        Verdict::CouldNotExecute { cause } => format!("could not execute: {cause}"),
    }
}

/// The guilty passes, the counts with the causes of what is open, and the counterexamples.
pub fn write_summary(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    // A function that no pass changed is run, but it is no step.
    let has_steps = findings.iter().any(|it| it.pass.is_some());
    let is_counted = |it: &&Finding| !has_steps || it.pass.is_some() || !it.is_cleared();
    let findings: Vec<&Finding> = findings.iter().filter(is_counted).collect();
    write_culprits(out, &findings)?;
    write_counts(out, &findings, if has_steps { "step" } else { "function" })?;
    write_causes(out, &findings)?;
    for finding in findings {
        if let Verdict::Differs(found) = &finding.verdict {
            writeln!(out, "\n{}: {}", place(finding), one_line(&finding.verdict))?;
            counterexample(found).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
        }
    }
    Ok(())
}

/// A line for each finding that is no counterexample.
pub fn write_steps(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    for (index, finding) in findings.iter().filter(|it| !it.is_wrong()).enumerate() {
        let gap = if index == 0 { "\n" } else { "" };
        write!(out, "{gap}{}: {}", place(finding), one_line(&finding.verdict))?;
        let Verdict::NoDifference { unreached, executed: [before, after], .. } = &finding.verdict
        else {
            writeln!(out)?;
            continue;
        };
        writeln!(out, " ({before} instructions before, {after} after)")?;
        for (side, blocks) in
            ["before", "after"].iter().zip(unreached).filter(|it| !it.1.is_empty())
        {
            writeln!(out, "  not reached {side}: {}", blocks.join(", "))?;
        }
    }
    Ok(())
}

fn write_culprits(out: &mut impl Write, findings: &[&Finding]) -> io::Result<()> {
    let mut culprits = BTreeMap::<_, Vec<String>>::new();
    for finding in findings.iter().filter(|it| it.is_wrong()) {
        culprits.entry(&finding.pass).or_default().push(display(&finding.function).to_string());
    }
    culprits.iter().try_for_each(|(pass, functions)| match pass {
        Some(pass) => writeln!(out, "Guilty: {pass}, in {}.", some_of(functions)),
        None => writeln!(out, "Wrong: {}.", some_of(functions)),
    })
}

fn write_counts(out: &mut impl Write, findings: &[&Finding], unit: &str) -> io::Result<()> {
    let count =
        |wanted: fn(&Verdict) -> bool| findings.iter().filter(|it| wanted(&it.verdict)).count();
    let cleared = count(|it| matches!(it, Verdict::NoDifference { .. }));
    let others = [
        (count(|it| matches!(it, Verdict::Differs(_))), "wrong"),
        (count(|it| matches!(it, Verdict::Undecided { .. })), "undecided"),
        (count(|it| matches!(it, Verdict::CouldNotExecute { .. })), "not executed"),
    ];
    let lead = if others[0].0 == 0 { "No counterexample. " } else { "" };
    write!(out, "{lead}{cleared} of {} cleared", words::count(findings.len(), unit))?;
    others
        .iter()
        .filter(|it| it.0 > 0)
        .try_for_each(|(count, word)| write!(out, ", {count} {word}"))?;
    writeln!(out, ".")
}

fn write_causes(out: &mut impl Write, findings: &[&Finding]) -> io::Result<()> {
    let mut causes = BTreeMap::<String, Vec<String>>::new();
    for finding in findings.iter().filter(|it| !it.is_wrong() && !it.is_cleared()) {
        causes.entry(one_line(&finding.verdict)).or_default().push(place(finding));
    }
    let mut causes = Vec::from_iter(causes);
    causes.sort_by_key(|(_, places)| Reverse(places.len()));
    causes.iter().try_for_each(|(cause, places)| {
        writeln!(out, "{:5}  {cause}\n       in {}", places.len(), some_of(places))
    })
}

/// The input, both results, and where the sides part.
pub(crate) fn counterexample(found: &Counterexample) -> Vec<String> {
    let Counterexample { parameters, input, difference, given, parting } = found;
    let arguments = parameters.iter().zip(&input.arguments);
    let mut lines: Vec<_> = arguments.map(|(name, value)| format!("{name} = {value}")).collect();
    lines.extend(given.iter().cloned());
    let fill = format!("{:?}", input.memory).to_lowercase();
    lines.push(format!("memory: {fill}, seed {}", input.seed));
    lines.push(format!("before: {}", difference.before));
    lines.push(format!("after:  {}", difference.after));
    lines.extend(difference.hint.clone());
    lines.extend(parting.iter().any(Option::is_some).then(|| "The sides part at".into()));
    for (side, parting) in ["before:", "after: "].iter().zip(&**parting) {
        lines.extend(parting.as_ref().map(|it| {
            let value = it.value.as_ref().map(|value| format!("  ; gives {value}"));
            format!("  {side} {}{}", it.text.trim(), value.unwrap_or_default())
        }));
    }
    lines
}

fn place(Finding { function, pass, .. }: &Finding) -> String {
    let pass = pass.as_ref().map(|pass| format!(": {pass}"));
    format!("{}{}", display(function), pass.unwrap_or_default())
}

fn some_of(names: &[String]) -> String {
    match names.split_at(names.len().min(MOST_NAMED)) {
        (named, []) => named.join(", "),
        (named, rest) => format!("{} and {} more", named.join(", "), rest.len()),
    }
}
