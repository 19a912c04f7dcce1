//! Runs the functions that the exact passes change in LLVM's tests, before and after.

use anyhow::Result;
use passlens_engine::{Invocation, Pick, Request, Tool, explore, run_tool};
use passlens_exec::{Effort, Surroundings, Verdict, check_steps};
use passlens_trace::{Outcome, Step, Trace};

use crate::conformance::lanai::without_fall_through;
use crate::conformance::machine_pass::{input_of, llc_commands};
use crate::conformance::neon::is_neon_test;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

/// Tests, and the passes whose inputs their IR gives.
pub struct Family {
    pub name: &'static str,
    pub tests: Vec<TestFile>,
    passes: &'static [&'static str],
}

pub fn families(setting: &Setting, sample: usize) -> Result<[Family; 3]> {
    let tests = |folder| -> Result<Vec<TestFile>> {
        let ir = setting.tests(folder, "ll")?.into_iter().filter(TestFile::is_current);
        Ok(ir.chain(setting.tests(folder, "mir")?).collect())
    };
    let mut neon = tests("CodeGen/ARM")?;
    neon.retain(|test| is_neon_test(test) && test.name.ends_with(".ll"));
    let family =
        |name, tests, passes| Family { name, tests: setting.sample(tests, sample), passes };
    Ok([
        family(
            "LowOverheadLoops",
            tests("CodeGen/Thumb2/LowOverheadLoops")?,
            &["arm-mve-vpt-opts", "arm-mve-vpt", "arm-low-overhead-loops"],
        ),
        family("Lanai", tests("CodeGen/Lanai")?, &["peephole-opt", "lanai-mem-alu-combiner"]),
        family("NEON", neon, &["postrapseudos", "arm-pseudo"]),
    ])
}

impl Family {
    pub fn traces(&self, test: &TestFile) -> Result<Vec<Trace>> {
        if test.name.ends_with(".mir") {
            let request =
                Request { name: "test.mir".into(), source: test.text.clone(), pick: Pick::Auto };
            return Ok(vec![explore(&request).trace]);
        }
        let Some(call) = llc_commands(test).into_iter().next() else { return Ok(vec![]) };
        let (flags, mut traces) = (call.machine_flags(), vec![]);
        let mut steering = flags.clone();
        steering.extend(call.value("tail-predication").map(|it| format!("-tail-predication={it}")));
        for pass in self.passes {
            let Some(mir) = input_of(pass, &steering, &test.text)? else { continue };
            let call =
                Invocation::new(Tool::Llc, &[&flags[..], &[format!("-run-pass={pass}")]].concat());
            traces.push(run_tool(&call, &without_fall_through(&mir), true).trace);
        }
        Ok(traces)
    }
}

const EXECUTED: &str = "executed ";

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut figures = vec![];
    for family in families(setting, 12)? {
        let cases = judge_each(&family.tests, |test| {
            Ok(family.traces(test)?.iter().flat_map(|trace| judge(&test.name, trace)).collect())
        })?;
        let (executed, alarms) =
            cases.into_iter().partition(|case: &Case| case.name.starts_with(EXECUTED));
        let what = format!("{}: changed functions that can be executed", family.name);
        figures.push(Figure::new(what, executed).at_least_percent(90.0));
        figures.push(Figure::new(
            format!("{}: those without an unexplained alarm", family.name),
            alarms,
        ));
    }
    Ok(figures)
}

fn judge(test: &str, trace: &Trace) -> Vec<Case> {
    let (surroundings, mut cases) = (Surroundings::of(trace), vec![]);
    for function in &trace.functions {
        for checked in check_steps(&surroundings, trace, function, Effort::default()) {
            let step = &function.steps[checked.step];
            let name = format!("{test} @{} {}", function.name, step.pass.id);
            let (executed, alarm) = match checked.verdict {
                Verdict::CouldNotExecute { cause } => (Err(cause), None),
                Verdict::NoDifference { .. } => (Ok(()), Some(Ok(()))),
                Verdict::Differs(found) if warns(step) || found.difference.hint.is_some() => {
                    println!(
                        "  real: {name}: {}",
                        found.difference.hint.as_deref().unwrap_or("the pass warns of it")
                    );
                    (Ok(()), Some(Ok(())))
                }
                Verdict::Differs(found) => {
                    let [before, after] =
                        [step.before, step.after].map(|id| &trace.snapshots[id].text);
                    let (input, difference) = (found.input, found.difference);
                    (Ok(()), Some(Err(format!("{difference:?} for {input:?}\n{before}\n{after}"))))
                }
            };
            cases.push(Case::new(format!("{EXECUTED}{name}"), executed));
            cases.extend(alarm.map(|alarm| Case::new(name, alarm)));
        }
    }
    cases
}

/// The pass itself says that it follows LLVM into a fault.
fn warns(step: &Step) -> bool {
    step.reasons.iter().any(|reason| reason.outcome == Outcome::Warning)
}
