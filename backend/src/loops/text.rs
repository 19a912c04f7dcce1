//! A report for the terminal, in the form of a compiler's diagnostics.

use std::collections::BTreeMap;
use std::io::{Result, Write};

use passlens_base::words;
use passlens_demangle::{display, in_text};
use passlens_loops::{Cause, Cost, Fix, Row, Verdict, Width};

use super::Report;

const LONGEST_BAR: usize = 30;

pub fn loops(out: &mut impl Write, report: &Report) -> Result<()> {
    // Copies with one cause and the same fixes share their details.
    let is_alike = |a: &Row, b: &Row| {
        let titles = |row: &Row| row.fixes.iter().map(|it| it.title.clone()).collect::<Vec<_>>();
        (&a.file, a.line, a.column, &a.cause, titles(a))
            == (&b.file, b.line, b.column, &b.cause, titles(b))
    };
    for alike in report.loops.chunk_by(is_alike) {
        alike.iter().try_for_each(|it| heading(out, it))?;
        details(out, &alike[0])?;
    }
    if report.loops.is_empty() && !report.failures.is_empty() {
        Ok(())
    } else {
        summary(out, &report.loops)
    }
}

/// What belongs on standard error, also beside JSON.
pub fn troubles(out: &mut impl Write, report: &Report) -> Result<()> {
    for notice in &report.notices {
        writeln!(out, "passlens: note: {}", notice.message)?;
    }
    for failed in &report.failures {
        writeln!(out, "{}{}: error: {}", failed.messages, failed.file, failed.cause)?;
    }
    for it in &report.worse {
        let function = display(&it.function);
        let now = if it.verdict == it.was { "missed".into() } else { it.verdict.to_string() };
        writeln!(
            out,
            "{}:{}: error: the loop in `{function}` was {}, and is now {now}",
            it.file, it.line, it.was
        )?;
    }
    Ok(())
}

fn verdict(verdict: Verdict, width: Option<Width>) -> String {
    width.map_or(verdict.to_string(), |width| format!("{verdict}, {width} wide"))
}

fn sentence(Cause { pass, rule, reason }: &Cause) -> String {
    format!("{} [{pass}, {rule}]", in_text(reason))
}

fn place(row: &Row) -> String {
    format!("{}:{}:{}", row.file, row.line, row.column)
}

fn heading(out: &mut impl Write, row: &Row) -> Result<()> {
    let place = place(row);
    let severity = if row.missed { "warning" } else { "remark" };
    let serves = row.serves.as_ref().map_or(String::new(), |it| format!(" ({it})"));
    let (function, verdict) = (display(&row.function), verdict(row.verdict, row.width));
    writeln!(
        out,
        "{place}: {severity}: loop in `{function}`{serves} is {verdict}: {}",
        sentence(&row.cause)
    )
}

fn details(out: &mut impl Write, row: &Row) -> Result<()> {
    let place = place(row);
    if row.missed {
        let shown: String =
            row.source.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        writeln!(out, "{:5} | {shown}\n      | {:>2$}", row.line, "^", row.column as usize)?;
    }
    for note in &row.notes {
        writeln!(out, "{place}: note: {}", sentence(note))?;
    }
    for dropped in row.dropped.iter().filter(|_| row.fixes.is_empty()) {
        writeln!(out, "{place}: note: tried: {}: {}", dropped.title, dropped.why)?;
    }
    row.fixes.iter().try_for_each(|it| fix(out, &place, it))
}

fn fix(out: &mut impl Write, place: &str, fix: &Fix) -> Result<()> {
    writeln!(
        out,
        "{place}: note: fix: {}. The loop is then {}.",
        fix.title,
        verdict(fix.verdict, fix.width)
    )?;
    if let Some(assumes) = &fix.assumes {
        writeln!(out, "  assumes: {assumes}")?;
    }
    let cost = |it: &Cost| {
        let Cost { instructions, elements, cycles_per_element: cycles, bytes, .. } = it;
        format!(
            "{instructions} instructions for {elements}, about {cycles:.2} \
             cycles each, {bytes} bytes"
        )
    };
    writeln!(out, "  before:  {}", cost(&fix.before))?;
    writeln!(out, "  after:   {} (llvm-mca's estimate for {})", cost(&fix.after), fix.after.model)?;
    writeln!(out, "  checked: {}", fix.check)?;
    write!(out, "{}", fix.patch.as_deref().unwrap_or_default())
}

fn summary(out: &mut impl Write, rows: &[Row]) -> Result<()> {
    let verdicts = [Verdict::TailPredicated, Verdict::Vectorised, Verdict::Scalar, Verdict::Gone];
    let counts =
        verdicts.map(|verdict| (rows.iter().filter(|it| it.verdict == verdict).count(), verdict));
    let counts: Vec<String> =
        counts.iter().filter(|it| it.0 > 0).map(|(count, it)| format!("{count} {it}")).collect();
    let missed: Vec<&Row> = rows.iter().filter(|it| it.missed).collect();
    let fixed = missed.iter().filter(|it| !it.fixes.is_empty()).count();
    match rows.len() {
        0 => writeln!(out, "No loops.")?,
        all => writeln!(
            out,
            "\n{}: {}. {} missed, {fixed} with a fix.",
            words::count(all, "loop"),
            counts.join(", "),
            missed.len()
        )?,
    }
    let mut causes: BTreeMap<&str, usize> = BTreeMap::new();
    missed.iter().for_each(|it| *causes.entry(&it.cause.rule).or_default() += 1);
    let mut causes: Vec<_> = causes.into_iter().collect();
    causes.sort_by_key(|it| std::cmp::Reverse(it.1));
    let most = causes.first().map_or(1, |it| it.1).max(LONGEST_BAR);
    for (rule, count) in causes.iter().filter(|_| missed.len() > 1) {
        writeln!(
            out,
            "{count:6} {:LONGEST_BAR$} {rule}",
            "#".repeat((count * LONGEST_BAR).div_ceil(most))
        )?;
    }
    Ok(())
}
