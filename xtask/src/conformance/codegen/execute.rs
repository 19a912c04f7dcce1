//! Runs our code and `llc`'s on the same inputs under QEMU, and compares what they write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use passlens_ir::Function;
use tempfile::TempDir;

use super::harness;
use super::program::{Program, assembly_of};
use crate::conformance::Case;
use crate::oracle::{self, Tool};

/// What one call changed, by offset; `None` if it trapped.
type Trial = Option<BTreeMap<u32, u8>>;
/// The trials of each function.
type Results = Vec<Vec<Trial>>;

pub struct Runner {
    folder: TempDir,
    qemu: Tool,
}

#[derive(Default)]
pub struct Comparison {
    pub cases: Vec<Case>,
    /// Our instructions over `llc`'s, for each function that we compile.
    pub size_ratios: Vec<f64>,
}

fn text(path: &Path) -> String {
    path.display().to_string()
}

fn instruction_count(assembly: &str) -> f64 {
    let is_instruction = |line: &&str| {
        line.strip_prefix('\t')
            .is_some_and(|rest| !rest.starts_with(['.', '@']) || rest.starts_with(".inst"))
    };
    assembly.lines().filter(is_instruction).count().max(1) as f64
}

impl Runner {
    pub fn new() -> Result<Self> {
        let runner = Self { qemu: oracle::on_path("qemu-arm")?, folder: tempfile::tempdir()? };
        let flags = "--target=armv7a-none-eabi -mfpu=neon -mfloat-abi=softfp -O1 -ffreestanding -c -x c - -o";
        let args: Vec<_> =
            flags.split(' ').map(str::to_owned).chain([text(&runner.main())]).collect();
        let answer = oracle::tool("clang")?.run_uncached(&args, include_str!("main.c"))?;
        ensure!(answer.code == Some(0), "{}", answer.stderr);
        Ok(runner)
    }

    fn main(&self) -> PathBuf {
        self.folder.path().join("main.o")
    }

    pub fn compare(&self, program: &Program) -> Result<Comparison> {
        let llc = |ir: &str| -> Result<String> {
            let answer = oracle::tool("llc")?.run(&program.flags, ir)?;
            ensure!(answer.code == Some(0), "{}: {}", program.name, answer.stderr);
            Ok(answer.stdout)
        };
        let Ok(theirs) = llc(&program.ir) else { return Ok(Comparison::default()) };
        let ours = program.compile(&[]).output;
        let (module, _) = passlens_ir::read(&program.ir);
        let sizes = |function: &Function| {
            let [ours, theirs] =
                [&ours, &theirs].map(|all| assembly_of(all, &function.name).map(instruction_count));
            Some(ours? / theirs?)
        };
        let functions: Vec<_> = module
            .functions
            .iter()
            .filter(|f| sizes(f).is_some() && harness::is_callable(&module, f))
            .collect();
        let mut comparison = Comparison {
            size_ratios: module.functions.iter().filter_map(sizes).collect(),
            cases: vec![],
        };

        let folder = tempfile::tempdir()?;
        let callers = folder.path().join("callers.o");
        assemble(program, &llc(&harness::callers(&program.ir, &module, &functions))?, &callers)?;
        let run = |assembly: &str| self.run(program, assembly, &callers);
        let (expected, found) = (run(&theirs)?, run(&ours));
        let found = match found {
            Ok(found) => found,
            Err(fault) => {
                comparison.cases.push(Case::new(&program.name, Err(format!("{fault:#}"))));
                return Ok(comparison);
            }
        };
        let choices = if expected == found {
            vec![]
        } else {
            vec![
                run(&llc(&harness::with_choice(&module, false))?)?,
                run(&llc(&harness::with_choice(&module, true))?)?,
            ]
        };
        for (index, function) in functions.iter().enumerate() {
            if expected[index].iter().all(Option::is_none) {
                continue;
            }
            let undefined: BTreeSet<_> = choices
                .iter()
                .flat_map(|choice| differences(&expected[index], &choice[index]))
                .collect();
            let wrong = differences(&expected[index], &found[index])
                .into_iter()
                .find(|at| !undefined.contains(at));
            let result = wrong.map_or(Ok(()), |at| {
                let [ours, theirs] =
                    [&ours, &theirs].map(|all| assembly_of(all, &function.name).unwrap_or(""));
                Err(format!("byte {at:#x} differs\n--- LLVM{theirs}\n--- passlens{ours}"))
            });
            comparison
                .cases
                .push(Case::new(format!("{} @{}", program.name, function.name), result));
        }
        Ok(comparison)
    }

    fn run(&self, program: &Program, assembly: &str, callers: &Path) -> Result<Results> {
        let (object, executable) =
            (callers.with_file_name("code.o"), callers.with_file_name("program"));
        assemble(program, assembly, &object)?;
        // A call of a missing routine traps, and its trial does not count.
        let flags =
            ["--unresolved-symbols=ignore-all", "--noinhibit-exec", "-o"].map(str::to_owned);
        let files = [&executable, &self.main(), callers, &object].map(text);
        let linked = oracle::tool("ld.lld")?.run_uncached(&[&flags[..], &files].concat(), "")?;
        ensure!(linked.code == Some(0), "{}: {}", program.name, linked.stderr);
        let output = self.qemu.run_uncached(&["-cpu", "max", &text(&executable)], "")?.ok();
        let functions = output.with_context(|| format!("{}: the program crashed", program.name))?;
        Ok(functions.lines().map(|line| line.split_terminator(';').map(trial).collect()).collect())
    }
}

fn assemble(program: &Program, assembly: &str, object: &Path) -> Result<()> {
    let machine =
        program.flags.iter().filter(|flag| flag.starts_with("-mattr") || flag.starts_with("-mcpu"));
    let own = [
        format!("-triple={}", program.triple),
        "-filetype=obj".into(),
        format!("-o={}", text(object)),
    ];
    let args: Vec<_> = own.into_iter().chain(machine.cloned()).collect();
    // The linker would refuse to mix the float conventions, which `main.c` never uses.
    let code: Vec<_> =
        assembly.lines().filter(|line| !line.starts_with("\t.eabi_attribute")).collect();
    let answer = oracle::tool("llvm-mc")?.run_uncached(&args, &(code.join("\n") + "\n"))?;
    ensure!(answer.code == Some(0), "{}: {}", program.name, answer.stderr);
    Ok(())
}

/// `!`, or six hex digits for each changed byte: its offset, then its value.
fn trial(text: &str) -> Trial {
    let change = |digits: &[u8]| {
        u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().map(|n| (n >> 8, n as u8))
    };
    text.as_bytes().chunks(6).map(change).collect()
}

/// The offsets at which the two differ in some trial that `expected` completed.
fn differences(expected: &[Trial], found: &[Trial]) -> BTreeSet<u32> {
    let in_trial = |(expected, found): (&Trial, &Trial)| match (expected, found) {
        (Some(a), Some(b)) => {
            a.keys().chain(b.keys()).copied().filter(|at| a.get(at) != b.get(at)).collect()
        }
        (Some(_), None) => vec![u32::MAX],
        (None, _) => vec![],
    };
    expected.iter().zip(found).flat_map(in_trial).collect()
}
