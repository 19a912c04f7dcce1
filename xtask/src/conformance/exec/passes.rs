//! Runs the functions that the exact passes change in the tests, before and after.

use anyhow::Result;
use passlens_base::trace::{Outcome, Snapshot, Step, Trace};
use passlens_engine::{Invocation, Pick, Request, Tool, explore, run_tool};
use passlens_exec::{Effort, Surroundings, Verdict, check_steps};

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

/// Running every step of every function of a C file takes minutes, so a sample leaves those out.
pub fn is_quick(setting: &Setting, test: &TestFile) -> bool {
    setting.takes_all() || !test.is_compiled()
}

pub fn families(setting: &Setting, sample: usize) -> Result<[Family; 3]> {
    let tests = |folder| -> Result<Vec<TestFile>> {
        let ir = setting
            .ir(folder)?
            .into_iter()
            .filter(|test| test.is_current() && is_quick(setting, test));
        Ok(ir.chain(setting.tests(folder, "mir")?).collect())
    };
    let mut neon = tests("CodeGen/ARM")?;
    neon.retain(|test| is_neon_test(test) && !test.name.ends_with(".mir"));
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

/// Ends the name of a case that says whether a pair could be executed.
const EXECUTED: &str = " (executed)";

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut all = vec![];
    for family in families(setting, 12)? {
        let cases = judge_each(&family.tests, |test| {
            let traces = family.traces(test)?;
            Ok(traces.iter().flat_map(|it| judge(&test.name, it, Effort::default())).collect())
        })?;
        all.extend(figures(family.name, cases));
    }
    Ok(all)
}

/// Of the cases of [`cases_of`].
pub fn figures(name: &str, cases: Vec<Case>) -> [Figure; 2] {
    let (executed, alarms) = cases.into_iter().partition(|case| case.name.ends_with(EXECUTED));
    [
        Figure::new(format!("{name}: changed functions that can be executed"), executed)
            .leaving_out("functions that the step leaves alone"),
        Figure::new(format!("{name}: those without an unexplained alarm"), alarms)
            .leaving_out("those that cannot be executed"),
    ]
}

pub fn judge(test: &str, trace: &Trace, effort: Effort) -> Vec<Case> {
    let (surroundings, mut cases) = (Surroundings::of(trace), vec![]);
    for function in &trace.functions {
        for checked in check_steps(&surroundings, trace, function, effort) {
            let step = &function.steps[checked.step];
            let name = format!("{test} @{} {}", function.name, step.pass.id);
            let sides = [step.before, step.after].map(|id| &trace.snapshots[id]);
            cases.extend(cases_of(name, checked.verdict, warns(step), sides));
        }
    }
    cases
}

/// Whether a pair could be executed and, if so, whether it raised no alarm that nothing explains.
pub fn cases_of(name: String, verdict: Verdict, warns: bool, sides: [&Snapshot; 2]) -> Vec<Case> {
    let (executed, alarm) = match verdict {
        Verdict::CouldNotExecute { cause } | Verdict::Undecided { cause } => (Err(cause), None),
        Verdict::NoDifference { .. } => (Ok(()), Some(Ok(()))),
        Verdict::Differs(found) if warns || found.difference.hint.is_some() => {
            let cause = found.difference.hint.as_deref().unwrap_or("the pass warns of it");
            println!("  real: {name}: {cause}");
            (Ok(()), Some(Ok(())))
        }
        Verdict::Differs(found) => {
            let [before, after] = sides.map(|side| &side.text);
            let (input, difference) = (found.input, found.difference);
            (Ok(()), Some(Err(format!("{difference:?} for {input:?}\n{before}\n{after}"))))
        }
    };
    let executed = Case::new(format!("{name}{EXECUTED}"), executed);
    [executed].into_iter().chain(alarm.map(|alarm| Case::new(name, alarm))).collect()
}

/// The pass itself says that it follows LLVM into a fault.
fn warns(step: &Step) -> bool {
    step.reasons.iter().any(|reason| reason.outcome == Outcome::Warning)
}
