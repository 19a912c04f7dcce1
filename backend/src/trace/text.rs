//! A Trace for the terminal.

use std::collections::HashMap;
use std::io::{Result, Write};

use passlens_base::trace::{
    InstId, Outcome, PassName, Reason, RuleStatus, Step, StepStatus, Trace,
};
use passlens_demangle::{display, in_text};
use passlens_engine::Exploration;
use passlens_view::{Diff, DiffOptions, check_size};

pub fn list(out: &mut impl Write, trace: &Trace) -> Result<()> {
    for function in &trace.functions {
        for step in &function.steps {
            list_row(out, &function.name, &step.pass, step.changed())?;
        }
    }
    Ok(())
}

pub fn list_row(
    out: &mut impl Write,
    function: &str,
    pass: &PassName,
    changed: bool,
) -> Result<()> {
    writeln!(out, "{}\t{}\t{}", function.replace(['\t', '\n'], " "), pass.id, change(changed))
}

fn change(changed: bool) -> &'static str {
    if changed { "changed" } else { "unchanged" }
}

/// Each step that has something to tell, with its diff and reasons.
pub fn story(out: &mut impl Write, exploration: &Exploration) -> Result<()> {
    let trace = &exploration.trace;
    if let Some(command) = &exploration.command {
        writeln!(out, "$ {command}")?;
    }
    for function in &trace.functions {
        let is_quiet = |step: &Step| {
            !step.changed() && step.reasons.is_empty() && step.status == StepStatus::Ran
        };
        let name = display(&function.name);
        if function.steps.is_empty() {
            writeln!(out, "\n== {name}: there is no pass to show")?;
        } else if function.steps.iter().all(is_quiet) {
            writeln!(out, "\n== {name}: no pass changed it")?;
        }
        for step in function.steps.iter().filter(|step| !is_quiet(step)) {
            write!(out, "\n== {name}: {}: ", step.pass.id)?;
            write_step(out, trace, step)?;
        }
    }
    Ok(())
}

fn write_step(out: &mut impl Write, trace: &Trace, step: &Step) -> Result<()> {
    match &step.status {
        StepStatus::Ran if !step.changed() && step.gap().is_some() => writeln!(out, "unknown")?,
        StepStatus::Ran => writeln!(out, "{}", change(step.changed()))?,
        StepStatus::Refused { cause } => writeln!(out, "refused: {cause}")?,
        StepStatus::Failed { cause } => writeln!(out, "failed: {cause}")?,
    }
    let sides = [&trace.snapshots[step.before], &trace.snapshots[step.after]];
    if let Err(cause) = check_size(sides) {
        writeln!(out, "{cause}")?;
    } else if step.changed() {
        let options = DiffOptions { compact: false, readable: true, ..DiffOptions::default() };
        write!(out, "{}", Diff::new(sides[0], sides[1], options).to_text())?;
    }
    let lines = sides.iter().flat_map(|side| side.instructions.iter().zip(side.text.lines()));
    let mut texts = HashMap::new();
    for (id, line) in lines.filter_map(|(id, line)| Some(((*id)?, line.trim()))) {
        texts.entry(id).or_insert(line);
    }
    let subject = |about: &[InstId]| texts.get(about.first()?).copied();
    step.reasons.iter().try_for_each(|reason| write_reason(out, reason, &subject))
}

fn write_reason<'a>(
    out: &mut impl Write,
    reason: &Reason,
    subject: &impl Fn(&[InstId]) -> Option<&'a str>,
) -> Result<()> {
    let outcome = match reason.outcome {
        Outcome::Applied => "applied",
        Outcome::Declined => "declined",
        Outcome::Warning => "warning",
    };
    writeln!(out, "{outcome} [{}] {}", reason.rule, in_text(&reason.message))?;
    write_details(out, "    ", subject(&reason.about), reason.remedy.as_deref())?;
    for check in reason.checklist.iter().filter(|check| check.status == RuleStatus::Failed) {
        writeln!(out, "    failed [{}] {}", check.rule, in_text(&check.message))?;
        write_details(out, "        ", subject(&check.about), check.remedy.as_deref())?;
    }
    Ok(())
}

fn write_details(
    out: &mut impl Write,
    margin: &str,
    instruction: Option<&str>,
    remedy: Option<&str>,
) -> Result<()> {
    instruction.iter().try_for_each(|text| writeln!(out, "{margin}at: {}", in_text(text)))?;
    remedy.iter().try_for_each(|text| writeln!(out, "{margin}to change it: {text}"))
}
