//! The reasons for the vectoriser's tail mask and for `hardware-loops`, against what clang does.

use anyhow::{Context, Result};
use passlens_base::trace::{FunctionTrace, Outcome, Reason, Trace};
use passlens_engine::{Pick, Request};
use passlens_llvm::{Cancel, LlvmEngine, Origin};
use passlens_view::timelines;

use super::engine;
use crate::conformance::compiled::CORTEX_M55;
use crate::conformance::{Case, Figure, Setting, TestFile};

const SOURCE: &str = "testdata/c/tail-masks.c";
const MASK: &str = "mve.mask.";
const COUNTER: &str = "mve.hardware-loop.";

/// Flags, and the rule that they give the function `plain`.
const FLAGS: [(&str, &str); 4] = [
    ("-Os", "mve.mask.size"),
    ("-O2 -mllvm -tail-predication=disabled", "mve.mask.flag"),
    ("-O2 -mllvm -prefer-predicate-over-epilogue=scalar-epilogue", "mve.mask.flag"),
    ("-O2 -mllvm -disable-arm-loloops", "mve.hardware-loop.switched-off"),
];

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let (engine, source) = (engine()?, TestFile::own(SOURCE)?.text);
    let whole = trace(&engine, &source, "-O2")?;
    let mut named = vec![];
    for (name, wanted) in expectations(&source) {
        let function = whole.functions.iter().find(|function| function.name == name);
        let function = function.with_context(|| format!("no function `{name}`"))?;
        let result = shows(function, wanted).and_then(|()| timeline_tells(&whole, function));
        named.push(Case::new(format!("{name}: {wanted}"), result));
    }
    let plain = &source[..source.find("\n}\n").context("no function")? + 3];
    for (flags, wanted) in FLAGS {
        named.push(Case::new(flags, shows(&trace(&engine, plain, flags)?.functions[0], wanted)));
    }

    let predictions = |family: &str, is_taken: bool| -> Vec<Case> {
        let functions = whole.functions.iter();
        let all = functions.flat_map(|it| reasons(it).map(move |reason| (&it.name, reason)));
        all.filter(|(_, reason)| reason.rule.starts_with(family) && did(reason) == Some(is_taken))
            .map(|(name, reason)| {
                let is_right = !reason.rule.ends_with(".unknown");
                Case::new(name, is_right.then_some(()).ok_or(reason.message.clone()))
            })
            .collect()
    };
    let scalar = "loops that stay scalar, and those of intrinsics";
    Ok(vec![
        Figure::new("loops get the rule that their comment names", named).of_at_least(35),
        Figure::new("masked loops are predicted", predictions(MASK, true)).leaving_out(scalar),
        Figure::new("unmasked loops are predicted", predictions(MASK, false)).leaving_out(scalar),
        Figure::new("hardware loops are predicted", predictions(COUNTER, true)),
        Figure::new("loops without a counter are predicted", predictions(COUNTER, false)),
    ])
}

fn trace(engine: &LlvmEngine, source: &str, flags: &str) -> Result<Trace> {
    let pick = Pick::Command { line: format!("clang {CORTEX_M55} {flags}") };
    let request = Request { name: "tail-masks.c".into(), source: source.into(), pick };
    let explored =
        engine.explore(&request, None, &Origin::default(), &|_| None, &Cancel::default());
    Ok(explored?.exploration.trace)
}

/// Each function's name, with each `RULE` or `RULE: WORDS` of the comment above it.
fn expectations(source: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = source.lines().zip(source.lines().skip(1));
    lines.filter(|(comment, _)| comment.starts_with("// mve.")).flat_map(|(comment, head)| {
        let head = head.rsplit_once(")) ").map_or(head, |(_, rest)| rest);
        let name = head.split('(').next().and_then(|it| it.rsplit([' ', '*']).next());
        comment[3..].split("; ").map(move |wanted| (name.unwrap_or(head), wanted))
    })
}

fn reasons(function: &FunctionTrace) -> impl Iterator<Item = &Reason> {
    let all = function.steps.iter().flat_map(|step| &step.reasons);
    all.filter(|reason| reason.rule.starts_with(MASK) || reason.rule.starts_with(COUNTER))
}

/// `None` for a loop of intrinsics, of which nothing is predicted.
fn did(reason: &Reason) -> Option<bool> {
    match reason.rule.strip_prefix(MASK) {
        Some("own" | "intrinsics" | "tail-after") => None,
        Some("no-tail") => Some(false),
        _ => Some(reason.outcome == Outcome::Applied),
    }
}

fn shows(function: &FunctionTrace, wanted: &str) -> Result<(), String> {
    let (rule, words) = wanted.split_once(": ").unwrap_or((wanted, ""));
    let fits = |it: &Reason| it.rule == rule && it.message.contains(words) && !it.about.is_empty();
    let all: Vec<_> = reasons(function).map(|it| format!("{}: {}", it.rule, it.message)).collect();
    reasons(function).any(fits).then_some(()).ok_or(format!("{all:?}"))
}

/// Why a tail is not masked is what the timeline sums up.
fn timeline_tells(trace: &Trace, function: &FunctionTrace) -> Result<(), String> {
    let is_unmasked = |it: &&Reason| it.rule.starts_with(MASK) && did(it) != Some(true);
    let reason = reasons(function).filter(is_unmasked).find(|it| it.rule != "mve.mask.own");
    let summaries: Vec<_> = timelines(trace, function).into_iter().map(|it| it.summary).collect();
    let is_told = |reason: &Reason| summaries.iter().any(|it| it.ends_with(&reason.message));
    reason.is_none_or(is_told).then_some(()).ok_or(format!("{summaries:?}"))
}
