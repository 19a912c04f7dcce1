//! The verifier gives llc's verdict: on the tests, and after one flag or instruction is spoiled.

use anyhow::Result;
use fastrand::Rng;
use passlens_engine::{Invocation, Tool};

use super::reading::{made_inputs, none_args};
use super::{first_llc, read};
use crate::conformance::machine_pass::builtin;
use crate::conformance::{Case, Figure, Setting, judge_each};
use crate::oracle;

const UNREAD: &str = "targets without tables, and files that our reader refuses";

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let written = judge_each(&setting.sample(setting.tests("", "mir")?, 120), |test| {
        Ok(verdict(&test.name, &test.text, first_llc(test).as_ref(), true)?.into_iter().collect())
    })?;
    let made = made_inputs(setting, |name, mir, call| {
        let spoiled = verdict(&format!("{name}, spoiled"), &spoil(mir), Some(call), true)?;
        Ok(verdict(name, mir, Some(call), true)?.into_iter().chain(spoiled).collect())
    })?;
    let spoiled = made_inputs(setting, |name, mir, call| {
        Ok(verdict(name, &spoil(mir), Some(call), false)?.into_iter().collect())
    })?;
    Ok(vec![
        Figure::new("MIR tests that llc accepts, accepted", written).leaving_out(UNREAD),
        Figure::new("files made by -stop-before that llc accepts, accepted", made)
            .leaving_out(UNREAD),
        Figure::new("spoiled files that llc's verifier refuses, refused", spoiled)
            .leaving_out(UNREAD),
    ])
}

/// Marks one use as `killed`, or removes one instruction.
pub fn spoil(mir: &str) -> String {
    let mut rng = Rng::with_seed(mir.len() as u64);
    let start = mir.find("\nbody:").unwrap_or(0);
    let places = |needle| mir[start..].match_indices(needle).map(|(at, _)| start + at).collect();
    let is_kill = rng.bool();
    let places: Vec<usize> = places(if is_kill { ", implicit $" } else { " = " });
    let Some(&at) = rng.choice(&places) else { return mir.to_owned() };
    if is_kill {
        return format!("{}{}", &mir[..at], mir[at..].replacen("implicit", "implicit killed", 1));
    }
    let (before, after) = (mir[..at].rfind('\n').unwrap_or(0), mir[at..].find('\n').unwrap_or(0));
    format!("{}{}", &mir[..before], &mir[at + after..])
}

/// A case if llc's verifier `accepts` the file, or refuses it, as asked.
pub fn verdict(
    name: &str,
    mir: &str,
    call: Option<&Invocation>,
    accepts: bool,
) -> Result<Option<Case>> {
    if !read(mir, call).is_ok_and(|file| file.target.is_some()) {
        return Ok(None);
    }
    let llvm = oracle::tool("llc")?.run(&none_args(call), mir)?;
    let is_refused = llvm.stderr.contains("Bad machine code");
    if !(if accepts { llvm.code == Some(0) } else { is_refused }) {
        return Ok(None);
    }
    let mut args = none_args(call);
    args.push("-verify-machineinstrs".into());
    let errors = super::first_error(&builtin(Tool::Llc, &args, mir).diagnostics);
    let fault = || llvm.stderr.lines().find(|line| line.contains("Bad machine code"));
    Ok(Some(Case::new(
        name,
        match errors {
            Ok(()) if !accepts => Err(fault().unwrap_or_default().to_owned()),
            Err(_) if !accepts => Ok(()),
            errors => errors,
        },
    )))
}
