//! AArch64, x86 and RISC-V: what `llc` makes of the IR tests and of our C, along its pipeline.

use anyhow::Result;
use rayon::prelude::*;

use super::live_ins::{self, Lists, Recomputer};
use super::reading::reprint;
use super::verifying::{spoil, verdict};
use crate::conformance::{Case, Figure, Setting, TestFile, compiled, judge_each};
use crate::oracle;

type Points = [&'static str; 5];

const REWRITER: &str = "virtregrewriter";
const USUAL: Points =
    ["finalize-isel", "register-coalescer", REWRITER, "prologepilog", "livedebugvalues"];
/// The first run of the rewriter is for vectors alone.
const RISC_V: Points = [USUAL[0], USUAL[1], "virtregrewriter,1", USUAL[3], USUAL[4]];
const GLOBAL_ISEL: Points =
    ["irtranslator", "legalizer", "regbankselect", "instruction-select", USUAL[4]];

struct Machine {
    triple: &'static str,
    clang: &'static str,
    llc: &'static str,
    points: Points,
}

#[rustfmt::skip]
const MACHINES: &[Machine] = &[
    Machine { triple: "aarch64-linux-gnu", clang: "-O3 -march=armv9-a -g", llc: "-mattr=+sve2", points: USUAL },
    Machine { triple: "arm64-apple-ios", clang: "-O2", llc: "-global-isel -global-isel-abort=0", points: GLOBAL_ISEL },
    Machine { triple: "x86_64-linux-gnu", clang: "-O3 -march=skylake-avx512", llc: "-mattr=+avx2", points: USUAL },
    Machine { triple: "i686-pc-windows-msvc", clang: "-O2", llc: "", points: USUAL },
    Machine { triple: "riscv64", clang: "-O3 -march=rv64gcv", llc: "-mattr=+m,+a,+d,+v", points: RISC_V },
    Machine { triple: "riscv32", clang: "-O1 -march=rv32imac_zdinx", llc: "-mattr=+m,+zdinx", points: RISC_V },
];

const SOURCES: [&str; 4] = ["overlaps.c", "scalar.c", "loops.c", "pressure.c"];
const SOURCES_IN_SAMPLE: usize = 2;
const UNREADABLE: &str = "files that llc cannot compile, or read back";

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let files = made(setting)?;
    let printed = judge_each(&files, |file| reprint(&file.name, &file.text, None))?;
    let judged = |accepts: bool| {
        judge_each(&files, |file| {
            let text = if accepts { file.text.clone() } else { spoil(&file.text) };
            Ok(Vec::from_iter(verdict(&file.name, &text, None, accepts)?))
        })
    };
    let live = |lists: Lists| -> Result<Vec<Case>> {
        let is_fresh = |file: &TestFile| file.name.contains(REWRITER);
        judge_each(&files, |file| match is_fresh(file) == (lists == Lists::Fresh) {
            true => Ok(live_ins::against_lists(&file.name, &file.text, lists)),
            false => Ok(vec![]),
        })
    };
    let recomputer = Recomputer::build()?;
    let recomputed = judge_each(&files, |file| recomputer.judge(&file.name, &file.text))?;
    Ok(vec![
        Figure::new("functions printed as llc prints them", printed)
            .leaving_out(UNREADABLE)
            .of_at_least(200),
        Figure::new("files that llc accepts, accepted", judged(true)?).leaving_out(UNREADABLE),
        Figure::new("spoiled files that llc's verifier refuses, refused", judged(false)?),
        Figure::new("blocks whose live registers are those that LLVM computes", recomputed)
            .leaving_out("functions with virtual registers, and files that LLVM cannot read back")
            .of_at_least(100),
        Figure::new(
            "blocks after the rewriter whose live registers are LLVM's",
            live(Lists::Fresh)?,
        )
        .leaving_out("entries and landing pads, where LLVM also lists what is never read")
        .of_at_least(100),
        Figure::new("later blocks whose live registers are among LLVM's", live(Lists::Stale)?),
    ])
}

/// Our C at every point, and each test of the sample at one point on each machine.
fn made(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = setting.tests("CodeGen", "ll")?;
    tests.retain(|it| {
        it.is_current() && !["@llvm.arm.", "@llvm.hexagon."].iter().any(|own| it.text.contains(own))
    });
    let tests = setting.sample(tests, 5);
    let sources = if setting.takes_all() { &SOURCES } else { &SOURCES[..SOURCES_IN_SAMPLE] };
    let of_machine = |machine: &Machine| -> Result<Vec<TestFile>> {
        let mut files = vec![];
        for name in sources
            .iter()
            .map(|it| format!("{}{it}", compiled::SOURCES))
            .filter(|it| setting.wants(it))
        {
            let ir =
                compiled::ir_of(&name, &format!("--target={} {}", machine.triple, machine.clang))?;
            for point in machine.points {
                files.extend(machine.compile(&name, &ir, point)?);
            }
        }
        for test in &tests {
            let turn = test.text.len() + machine.triple.len();
            let points = machine.points.into_iter().cycle().skip(turn % machine.points.len());
            for point in points.take(if setting.takes_all() { machine.points.len() } else { 1 }) {
                files.extend(machine.compile(&test.name, &without_target(&test.text), point)?);
            }
        }
        Ok(files)
    };
    Ok(MACHINES.par_iter().map(of_machine).collect::<Result<Vec<_>>>()?.concat())
}

fn without_target(ir: &str) -> String {
    let lines = ir.lines().filter(|line| !line.starts_with("target "));
    let ir: String = lines.flat_map(|line| [line, "\n"]).collect();
    let conventions = ["arm_aapcs_vfpcc ", "arm_aapcscc ", "arm_apcscc "];
    conventions.iter().fold(ir.replace("\"target-", "\"former-"), |ir, it| ir.replace(it, ""))
}

impl Machine {
    fn compile(&self, name: &str, ir: &str, point: &str) -> Result<Option<TestFile>> {
        let line = format!("-mtriple={} {} -stop-after={point} -o -", self.triple, self.llc);
        let mir = oracle::tool("llc")?.run(&Vec::from_iter(line.split_whitespace()), ir)?.ok();
        Ok(mir.map(|mir| TestFile::made(format!("{name} ({} {point})", self.triple), mir)))
    }
}
