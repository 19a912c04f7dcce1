//! What hovers make of AArch64's encoded immediates, against the assembly that `llc` prints.

use anyhow::{Context, Result};
use passlens_targets::{aarch64, toolkit};

use crate::conformance::{Case, Figure, Setting};
use crate::oracle;

/// Every valid encoding of a mask for a register of this size.
fn masks(bits: u32) -> impl Iterator<Item = u32> {
    let sizes = (1..=bits.ilog2()).map(|power| 1u32 << power);
    sizes.flat_map(|size| {
        let marker = if size == 64 { 1 << 12 } else { 63 & !(2 * size - 1) };
        (0..size).flat_map(move |turn| (0..size - 1).map(move |ones| marker | turn << 6 | ones))
    })
}

/// The instructions, each with the decoder and the operand that it is for.
fn instructions() -> Vec<(String, &'static str, usize)> {
    let mut all = vec![];
    for (bits, reg, letter) in [(32, "$w0", 'W'), (64, "$x0", 'X')] {
        all.extend(
            masks(bits).map(|it| (format!("{reg} = EOR{letter}ri {reg}, {it}"), "logical", 2)),
        );
    }
    all.extend((0..256).map(|it| (format!("$d0 = FMOVDi {it}"), "float", 1)));
    all.extend((1..256).map(|it| (format!("$d0 = MOVID {it}"), "bytes", 1)));
    for (turn, top) in (1..32).flat_map(|turn| (0..32).map(move |top| (turn, top))) {
        all.push((format!("$w0 = UBFMWri $w0, {turn}, {top}"), "bitfield", 2));
        all.push((format!("$w0 = SBFMWri $w0, {turn}, {top}"), "bitfield", 2));
        all.push((format!("$w0 = BFMWri $w0, $w0, {turn}, {top}"), "bitfield", 3));
    }
    all
}

fn agrees(how: &str, ours: &str, assembly: &str) -> bool {
    let last = assembly.rsplit('#').next().unwrap_or_default();
    let hex = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
    match how {
        "float" => ours.parse::<f64>().is_ok_and(|ours| last.parse() == Ok(ours)),
        "bitfield" => assembly.replace("\tw0, w0,", "") == ours,
        _ => hex(ours).is_some() && hex(ours) == hex(last),
    }
}

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let all = instructions();
    let body: String = all.iter().map(|(text, ..)| format!("    {text}\n")).collect();
    let mir = format!("---\nname: f\nbody: |\n  bb.0:\n{body}...\n");
    let args =
        ["-mtriple=aarch64", "-x=mir", "-start-after=livedebugvalues", "-asm-verbose=0", "-o=-"];
    let assembly = oracle::tool("llc")?.run(&args, &mir)?.ok().context("llc failed")?;
    let lines = assembly.lines().filter_map(|line| line.strip_prefix('\t'));
    let lines = lines.filter(|line| !line.starts_with('.'));
    let (function, _) = passlens_mir::read_body(&format!("bb.0:\n{body}"), Some(aarch64::TARGET));
    let judge = |(((text, how, index), inst), line): ((&(String, &str, usize), _), &str)| {
        let ours = toolkit(aarch64::TARGET).decode(how, &function, &function[inst], *index);
        let is_right = ours.as_ref().is_some_and(|ours| agrees(how, ours, line));
        Case::new(text, is_right.then_some(()).ok_or(format!("llc prints `{line}`, we {ours:?}")))
    };
    let cases = all.iter().zip(function.all_insts()).zip(lines).map(judge).collect();
    Ok(vec![Figure::new("immediates decoded as llc prints them", cases).of_at_least(all.len())])
}
