//! The verdicts that LLVM's `lit` gives when it runs tests in a real shell.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use passlens_lit::Status;
use serde::Deserialize;

use crate::conformance::{Case, TestFile};
use crate::oracle;

/// One run of lit has to stay within the oracle's time limit.
const BATCH: usize = 60;

/// lit's result codes, by the tests' names.
pub struct Verdicts(BTreeMap<String, String>);

#[derive(Deserialize)]
struct Results {
    tests: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    code: String,
}

impl Verdicts {
    pub fn of(tests: &[TestFile]) -> Result<Self> {
        let of_one_root = tests.chunk_by(|a, b| a.is_own() == b.is_own());
        let batches = of_one_root.map(Self::of_batch).collect::<Result<Vec<_>>>()?;
        Ok(Self(batches.into_iter().flat_map(|batch| batch.0).collect()))
    }

    fn of_batch(tests: &[TestFile]) -> Result<Self> {
        let root = tests[0].path.to_string_lossy().replace(&tests[0].name, "");
        let names: Vec<_> = tests.iter().map(|test| test.name.as_str()).collect();
        Self::below(root.as_ref(), &names, &oracle::tool("llc")?.path)
    }

    /// `names` are files or folders below `root`.
    pub fn below(root: &Path, names: &[&str], llc: &Path) -> Result<Self> {
        let (lit, mut all) = (oracle::tool("lit")?, BTreeMap::new());
        for batch in names.chunks(BATCH) {
            let folder = tempfile::tempdir()?;
            let mut args = lit_arguments(folder.path(), root, llc)?;
            args.push("--output=results.json".into());
            args.extend(batch.iter().map(|name| folder.path().join(name).display().to_string()));
            let answer = lit.run_in(folder.path(), &args, "")?;
            let json =
                fs::read(folder.path().join("results.json")).with_context(|| answer.stderr)?;
            let entries = serde_json::from_slice::<Results>(&json)?.tests.into_iter();
            all.extend(entries.map(|entry| (entry.name.replacen("all :: ", "", 1), entry.code)));
        }
        Ok(Self(all))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn is_unsupported(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|code| code == "UNSUPPORTED")
    }

    pub fn compare(&self, test: &TestFile, ours: &Status) -> Case {
        Case::new(&test.name, self.agree(&test.name, ours))
    }

    pub fn agree(&self, name: &str, ours: &Status) -> Result<(), String> {
        let theirs = self.0.get(name).map_or("nothing", String::as_str);
        let agree = matches!(
            (theirs, ours),
            ("PASS" | "XFAIL", Status::Pass)
                | ("FAIL" | "XPASS", Status::Fail { .. })
                | ("UNSUPPORTED" | "UNRESOLVED", Status::Unsupported { .. })
        );
        agree.then_some(()).ok_or(format!("lit says {theirs}, we say {ours:?}"))
    }
}

/// Makes `scratch` stand for the suite at `root`, whose tests lit then runs with this `llc`.
pub fn lit_arguments(scratch: &Path, root: &Path, llc: &Path) -> Result<Vec<String>> {
    fs::write(scratch.join("lit.cfg"), include_str!("lit.cfg"))?;
    let [bin, helpers] = [llc, &oracle::tool("FileCheck")?.path].map(|it| it.with_file_name(""));
    let parameters = [("tests", root), ("bin", &bin), ("helpers", &helpers)];
    let defined = parameters.map(|(name, path)| format!("-D{name}={}", path.display()));
    Ok([&defined[..], &["--quiet".into()]].concat())
}
