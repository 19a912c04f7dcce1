//! `passlens test --engine llvm` against lit, on two releases of LLVM.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use passlens_lit::Status;
use passlens_llvm::{Cancel, LlvmArgs, LlvmEngine, Plan, Selection, TestFile};
use rayon::prelude::*;

use super::shell::Verdicts;
use crate::conformance::setting::repository;
use crate::conformance::{Case, Figure, Setting};
use crate::oracle::{self, Tool};

/// It has the forms of `llvm/test` that the shared part of that lacks.
const OWN_SUITE: &str = "testdata/suite";
const EXTENSIONS: [&str; 6] = ["ll", "mir", "s", "test", "txt", "yaml"];

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = Vec::new();
    for extension in EXTENSIONS {
        tests.extend(setting.llvm_tests("", extension)?);
    }
    tests.retain(|test| test.is_current() && !test.name.contains("/Inputs/"));
    let tests = setting.sample(tests, 40);
    let root = tests.first().map(|test| test.path.to_string_lossy().replace(&test.name, ""));
    let names: Vec<_> = tests.iter().map(|test| test.name.as_str()).collect();

    let mut figures = Vec::new();
    for (release, llc) in
        [(22, oracle::tool("llc")?), (19, Tool::at("/usr/lib/llvm-19/bin/llc".into())?)]
    {
        let llvm = Llvm::new(release, llc.path)?;
        let mut cases = llvm.own_suite()?;
        if let Some(root) = &root {
            let verdicts = Verdicts::below(root.as_ref(), &names, &llvm.llc)?;
            cases.extend(llvm.compare(root.as_ref(), &names, &verdicts)?);
        }
        let (skipped, run): (Vec<_>, Vec<_>) = cases.into_iter().partition(|it| it.is_left_alone);
        figures.push(Figure::new(
            format!("LLVM {release}: tests that lit runs, with its verdict"),
            run,
        ));
        figures.push(Figure::new(
            format!("LLVM {release}: tests that are unsupported, as in lit"),
            skipped,
        ));
    }
    Ok(figures)
}

struct Llvm {
    release: u32,
    llc: PathBuf,
    engine: LlvmEngine,
}

impl Llvm {
    fn new(release: u32, llc: PathBuf) -> Result<Self> {
        let (llvm, llvm_jobs) = (vec![llc.with_file_name("")], rayon::current_num_threads() as u32);
        let args = LlvmArgs { llvm, llvm_jobs, llvm_seconds: 300, ..Default::default() };
        Ok(Self { release, llc, engine: LlvmEngine::new(&args)? })
    }

    /// Each side finds the tests by itself, so one that only one of them finds is a miss.
    fn own_suite(&self) -> Result<Vec<Case>> {
        let root = repository().join(OWN_SUITE);
        let verdicts = Verdicts::below(&root, &[""], &self.llc)?;
        let found =
            Selection::default().find(std::slice::from_ref(&root), &self.engine.features(None)?)?;
        let ours: BTreeSet<_> =
            found.iter().filter_map(|test| test.path.strip_prefix(&root).ok()?.to_str()).collect();
        let unfound = verdicts.names().filter(|name| !ours.contains(name));
        let mut cases: Vec<_> =
            unfound.map(|name| Case::new(name, Err("is not found".into()))).collect();
        cases.extend(self.compare(&root, &Vec::from_iter(ours), &verdicts)?);
        Ok(cases)
    }

    fn compare(&self, root: &Path, names: &[&str], verdicts: &Verdicts) -> Result<Vec<Case>> {
        let judge = |name: &&str| {
            let result = verdicts.agree(name, &self.status(&TestFile::new(root.join(name)))?);
            let case = Case::new(format!("{name} on {}", self.release), result);
            Ok(case.left_alone_if(verdicts.is_unsupported(name)))
        };
        names.par_iter().map(judge).collect()
    }

    fn status(&self, test: &TestFile) -> Result<Status> {
        let (origin, plan) = (test.origin(), Plan::default());
        let run = self
            .engine
            .with_job(None, &origin, &Cancel::default(), |job| job.run_file(test, &plan));
        Ok(run??.result.status)
    }
}
