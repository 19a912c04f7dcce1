//! The findings of `passlens verify`, as text.

use std::io::{self, Write};

use passlens_exec::{Counterexample, Verdict};
use serde::Serialize;

#[derive(Serialize)]
pub struct Finding {
    function: String,
    /// `None` for two files, or if no pass changed the function.
    pass: Option<String>,
    pub verdict: Verdict,
}

impl Finding {
    pub fn new(function: &str, pass: Option<&str>, verdict: Verdict) -> Self {
        Self { function: function.into(), pass: pass.map(Into::into), verdict }
    }
}

pub fn write(out: &mut impl Write, findings: &[Finding]) -> io::Result<()> {
    for Finding { function, pass, verdict } in findings {
        write!(out, "{}: ", passlens_demangle::display(function))?;
        pass.iter().try_for_each(|pass| write!(out, "{pass}: "))?;
        match verdict {
            Verdict::NoDifference { runs, unreached, executed: [before, after], .. } => {
                writeln!(
                    out,
                    "no difference in {runs} runs ({before} instructions before, {after} after)"
                )?;
                for (side, blocks) in
                    ["before", "after"].iter().zip(unreached).filter(|it| !it.1.is_empty())
                {
                    writeln!(out, "  not reached {side}: {}", blocks.join(", "))?;
                }
            }
            Verdict::Differs(counterexample) => write_counterexample(out, counterexample)?,
            Verdict::Undecided { cause } => writeln!(out, "could not decide: {cause}")?,
            Verdict::CouldNotExecute { cause } => writeln!(out, "could not execute: {cause}")?,
        }
    }
    Ok(())
}

fn write_counterexample(out: &mut impl Write, found: &Counterexample) -> io::Result<()> {
    let Counterexample { parameters, input, difference, .. } = found;
    writeln!(out, "counterexample, in {}", difference.subject)?;
    for (name, value) in parameters.iter().zip(&input.arguments) {
        writeln!(out, "  {name} = {value}")?;
    }
    let fill = format!("{:?}", input.memory).to_lowercase();
    writeln!(out, "  memory: {fill}, seed {}", input.seed)?;
    writeln!(out, "  before: {}", difference.before)?;
    writeln!(out, "  after:  {}", difference.after)?;
    difference.hint.iter().try_for_each(|hint| writeln!(out, "  {hint}"))
}
