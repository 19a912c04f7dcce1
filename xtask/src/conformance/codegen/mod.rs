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
use super::{Acceptance, Case, Figure, Setting, Suite, TestFile, compiled, judge_each};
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
const NOT_RUN: &str =
    "functions that we refuse, that the harness cannot call, or where llc's code always traps";
const MOST_INSTRUCTIONS_PER_LLCS: f64 = 1.25;

fn is_main(test: &TestFile) -> bool {
    test.is_current() && (test.is_own() || test.name.contains("ARM/v"))
}

/// Our current tests and LLVM's `CodeGen/ARM/v*.ll` that ask `llc` for NEON.
fn neon_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = setting.tests("CodeGen/ARM", "ll")?;
    tests.retain(|test| is_main(test) && Program::of_test(test, None).is_some());
    Ok(tests)
}

/// Our own kernels, as clang hands them to its back end.
fn kernels(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut kernels = compiled::below("CodeGen/ARM", setting)?;
    kernels.retain(|kernel| Program::of_test(kernel, None).is_some());
    for kernel in &mut kernels {
        // Each is run in both modes, on buffers of any alignment.
        kernel.text = kernel.text.replace(",-thumb-mode", "").replace("+strict-align,", "");
    }
    Ok(kernels)
}

fn compiles(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = neon_tests(setting)?;
    let functions = |test: &TestFile| {
        Ok(Program::of_test(test, None).map_or(vec![], |it| it.compile(&[]).cases))
    };
    let acceptance = judge_each(&setting.acceptance(Acceptance::NEON)?, passes_and_assembles)?;
    let checked = judge_each(&setting.sample(tests.clone(), 6), |test| Ok(own_checks(test)))?;
    Ok(vec![
        Figure::new("acceptance files pass and assemble", acceptance),
        Figure::new("functions of the NEON tests compile", judge_each(&tests, functions)?),
        Figure::new("functions of our kernels compile", judge_each(&kernels(setting)?, functions)?)
            .of_at_least(40),
        Figure::new("functions meet the CHECK lines written for llc", checked)
            .of_at_least(0)
            .leaving_out("our own tests, and functions without CHECK lines"),
    ])
}

fn passes_and_assembles(test: &TestFile) -> Result<Vec<Case>> {
    let assembly = builtin(Tool::Llc, &["-mcpu=cortex-a8", "-march=thumb"], &test.text).result();
    let assembler =
        ["-triple=thumbv7-apple-ios5.1.0", "-mcpu=cortex-a8", "-filetype=obj", "-o=a.o"];
    let assembles = match assembly {
        Ok(text) => succeeds(oracle::tool("llvm-mc")?.run(&assembler, &text)?),
        Err(cause) => Err(cause),
    };
    Ok(vec![run_lines(test), Case::new(format!("{} in llvm-mc", test.name), assembles)])
}

fn succeeds(answer: oracle::Answer) -> Result<(), String> {
    let is_telling = |line: &&str| line.contains("error") || line.contains("Bad machine code");
    let first = answer.stderr.lines().find(is_telling).unwrap_or_default();
    if answer.code == Some(0) { Ok(()) } else { Err(format!("{first}\n{}", answer.stderr)) }
}

/// Judges each function by the CHECK lines between its `define` and the next.
fn own_checks(test: &TestFile) -> Vec<Case> {
    let Some(program) = Program::of_test(test, None).filter(|_| !test.is_own()) else {
        return vec![];
    };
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
            let mut previous = String::new();
            for stage in MACHINE_STAGES {
                let mir = program.compile(&[format!("-stop-after={stage}")]).output;
                if mir == previous {
                    continue;
                }
                let verdict = succeeds(oracle::tool("llc")?.run(&args, &mir)?);
                previous = mir;
                cases.push(Case::new(format!("{} after {stage}", program.name), verdict));
            }
        }
        Ok(cases)
    })?;
    Ok(vec![
        Figure::new("llc's verifier accepts every stage", cases)
            .leaving_out("stages that change nothing in a file"),
    ])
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
        Figure::new("functions give llc's bytes under QEMU", cases)
            .of_at_least(80)
            .leaving_out(NOT_RUN),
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
    let cases = judge_each(&tests, |test| {
        let mode = if test.text.len() % 2 == 0 { Mode::Arm } else { Mode::Thumb };
        match Program::of_test(test, Some(mode)).map(|program| runner.compare(&program)) {
            Some(Ok(comparison)) => Ok(comparison.cases),
            Some(Err(fault)) if fault.is::<oracle::Missing>() => Err(fault),
            // Many of these only test that `llc` does not crash, and its own code cannot run.
            _ => Ok(vec![]),
        }
    })?;
    Ok(vec![
        Figure::new("other functions give llc's bytes under QEMU", cases)
            .of_at_least(40)
            .leaving_out(NOT_RUN),
    ])
}
