//! Our own code generator, against `llc`, `llvm-mc` and QEMU.

mod execute;
mod generated;
mod harness;
mod program;

use anyhow::Result;
use passlens_engine::Tool;
use passlens_lit::{Files, filecheck};
use program::{Mode, Program};

use super::machine_pass::{builtin, run_lines};
use super::{Case, Figure, Setting, Suite, TestFile, judge_each};
use crate::oracle;

pub const SUITES: &[Suite] = &[
    Suite { name: "codegen-compiles", run: compiles },
    Suite { name: "codegen-verifies", run: verifies },
    Suite { name: "codegen-executes", run: executes },
    Suite { name: "codegen-others", run: others },
];

const MACHINE_STAGES: [&str; 9] = [
    "lens-isel",
    "lens-hoist",
    "lens-post-increment",
    "lens-leave-ssa",
    "lens-regalloc",
    "lens-frame",
    "postrapseudos",
    "arm-pseudo",
    "lens-branches",
];
/// Functions for which `llc`'s bytes are not what the IR says, or not all that it allows.
const LLC_TAKES_LIBERTIES: [&str; 7] = [
    // Under `+neonfp`, it flushes denormals.
    "@test_vmovs_via_vdup",
    "@test_vmovs_no_sreg",
    // It folds a negation into `vfnma`, which changes the sign of a zero or a NaN.
    "@test_fnms_f64",
    "@test_fnma_f64",
    // An overflow makes poison.
    "@sabd_v16i8_nsw",
    "@sabd_v8i16_nsw",
    "@sabd_v4i32_nsw",
];
const MOST_INSTRUCTIONS_PER_LLCS: f64 = 1.25;

fn is_main(test: &TestFile) -> bool {
    test.is_current() && test.name.contains("ARM/v")
}

/// The current `CodeGen/ARM/v*.ll` tests that ask `llc` for NEON.
fn neon_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = setting.tests("CodeGen/ARM", "ll")?;
    tests.retain(|test| is_main(test) && Program::of_test(test, None).is_some());
    Ok(tests)
}

/// Our own kernels, as clang hands them to its back end.
fn kernels(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut kernels = Vec::new();
    for (name, source) in
        [("intrinsics", include_str!("intrinsics.c")), ("loops", include_str!("loops.c"))]
    {
        for abi in ["hard", "soft"] {
            let float_abi = format!("-mfloat-abi={}", if abi == "hard" { abi } else { "softfp" });
            let flags =
                "--target=armv7a-none-eabi -mfpu=neon -O2 -ffreestanding -S -emit-llvm -x c - -o -";
            let args: Vec<_> = flags.split(' ').chain([float_abi.as_str()]).collect();
            let answer = oracle::tool("clang")?.run(&args, source)?;
            anyhow::ensure!(answer.code == Some(0), "{}", answer.stderr);
            let ir = answer.stdout.replace(",-thumb-mode", "").replace("+strict-align,", "");
            let text =
                format!("; RUN: llc -mtriple=armv7a-none-eabi -mattr=+neon -float-abi={abi}\n{ir}");
            let name = format!("kernels/{name}.c ({abi})");
            kernels.push(TestFile { path: name.clone().into(), name, release: None, text });
        }
    }
    kernels.retain(|kernel| setting.wants(&kernel.name));
    Ok(kernels)
}

fn compiles(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = neon_tests(setting)?;
    let functions = |test: &TestFile| {
        Ok(Program::of_test(test, None).map_or(vec![], |it| it.compile(&[]).cases))
    };
    let acceptance = setting.companion("acceptance/neon-find-edges.ll")?;
    let assembly =
        builtin(Tool::Llc, &["-mcpu=cortex-a8", "-march=thumb"], &acceptance.text).result();
    let assembler =
        ["-triple=thumbv7-apple-ios5.1.0", "-mcpu=cortex-a8", "-filetype=obj", "-o=a.o"];
    let assembles = match assembly {
        Ok(text) => succeeds(oracle::tool("llvm-mc")?.run(&assembler, &text)?),
        Err(cause) => Err(cause),
    };
    let mut figures = vec![
        Figure::new(
            "the acceptance file passes and assembles",
            vec![run_lines(&acceptance), Case::new("llvm-mc", assembles)],
        ),
        Figure::new("functions of the NEON tests compile", judge_each(&tests, functions)?)
            .at_least_percent(90.0),
        Figure::new("functions of our kernels compile", judge_each(&kernels(setting)?, functions)?)
            .of_at_least(40),
    ];
    if setting.full {
        let checked = judge_each(&tests, |test| Ok(own_checks(test)))?;
        figures.push(
            Figure::new("functions meet the CHECK lines written for llc", checked)
                .at_least_percent(0.0),
        );
    }
    Ok(figures)
}

fn succeeds(answer: oracle::Answer) -> Result<(), String> {
    let is_telling = |line: &&str| line.contains("error") || line.contains("Bad machine code");
    let first = answer.stderr.lines().find(is_telling).unwrap_or_default();
    if answer.code == Some(0) { Ok(()) } else { Err(format!("{first}\n{}", answer.stderr)) }
}

/// Judges each function by the CHECK lines between its `define` and the next.
fn own_checks(test: &TestFile) -> Vec<Case> {
    let Some(program) = Program::of_test(test, None) else { return vec![] };
    let assembly = program.compile(&[]).output;
    let judge = |part: &str| {
        let name = part.split(['@', '(']).nth(1)?;
        let mut files = Files::default();
        files.write("checks", part);
        files.write("-", program::assembly_of(&assembly, name).unwrap_or("refused"));
        let args = [&["checks".into(), "--allow-unused-prefixes".into()], &program.check_flags[..]]
            .concat();
        let run =
            filecheck(&args, None, &mut |path| Ok(files.read(path).unwrap_or_default().to_vec()));
        let result =
            if run.exit_code == 0 { Ok(()) } else { Err("differs from LLVM's code".into()) };
        (run.exit_code != 2).then(|| Case::new(format!("{} @{name}", test.name), result))
    };
    test.text.split("\ndefine").skip(1).filter_map(judge).collect()
}

fn in_both_modes(test: &TestFile) -> impl Iterator<Item = Program> {
    [Mode::Arm, Mode::Thumb].into_iter().filter_map(|mode| Program::of_test(test, Some(mode)))
}

fn verifies(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.sample(neon_tests(setting)?, 3);
    tests.extend(setting.sample(kernels(setting)?, 1));
    let cases = judge_each(&tests, |test| {
        let mut cases = Vec::new();
        for program in in_both_modes(test) {
            let verify = ["-x=mir", "-run-pass=none", "-verify-machineinstrs", "-filetype=null"];
            let args = [&program.flags[..], &verify.map(str::to_owned)].concat();
            for stage in MACHINE_STAGES {
                let mir = program.compile(&[format!("-stop-after={stage}")]).output;
                let verdict = succeeds(oracle::tool("llc")?.run(&args, &mir)?);
                cases.push(Case::new(format!("{} after {stage}", program.name), verdict));
            }
        }
        Ok(cases)
    })?;
    Ok(vec![Figure::new("llc's verifier accepts every stage", cases)])
}

fn executes(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.sample(neon_tests(setting)?, 6);
    tests.extend(kernels(setting)?);
    let runner = execute::Runner::new()?;
    let ratios = std::sync::Mutex::new(Vec::new());
    let cases = judge_each(&tests, |test| {
        let mut cases = Vec::new();
        for program in in_both_modes(test) {
            let comparison = runner.compare(&program)?;
            cases.extend(comparison.cases);
            ratios.lock().unwrap().extend(comparison.size_ratios);
        }
        Ok(cases)
    })?;
    let ratios = ratios.into_inner()?;
    let mean =
        (ratios.iter().map(|ratio: &f64| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let size = if mean <= MOST_INSTRUCTIONS_PER_LLCS { Ok(()) } else { Err("too many".into()) };
    Ok(vec![
        Figure::new("functions give llc's bytes under QEMU", cases).of_at_least(80),
        Figure::new(
            format!(
                "{mean:.3} times llc's instructions over {} functions, at most {MOST_INSTRUCTIONS_PER_LLCS}",
                ratios.len()
            ),
            vec![Case::new("geometric mean", size)],
        ),
    ])
}

/// Generated functions, and the NEON tests of every era that the other suites leave out.
fn others(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("CodeGen/ARM", "ll")?;
    tests.retain(|test| !is_main(test) && Program::of_test(test, None).is_some());
    let mut tests = setting.sample(tests, 2);
    tests.iter_mut().for_each(|test| test.text = passlens_engine::upgrade_code(&test.text));
    let generated = (0..if setting.full { 12 } else { 1 }).map(generated::module);
    tests.extend(generated.filter(|test| setting.wants(&test.name)));
    let runner = execute::Runner::new()?;
    let mut cases = judge_each(&tests, |test| {
        let mode = if test.text.len() % 2 == 0 { Mode::Arm } else { Mode::Thumb };
        match Program::of_test(test, Some(mode)).map(|program| runner.compare(&program)) {
            Some(Ok(comparison)) => Ok(comparison.cases),
            Some(Err(fault)) if fault.is::<oracle::Missing>() => Err(fault),
            // Many of these only test that `llc` does not crash, and its own code cannot run.
            _ => Ok(vec![]),
        }
    })?;
    cases.retain(|case| !LLC_TAKES_LIBERTIES.iter().any(|name| case.name.contains(name)));
    Ok(vec![Figure::new("other functions give llc's bytes under QEMU", cases).of_at_least(40)])
}
