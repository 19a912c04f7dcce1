//! The verdicts that LLVM's `lit` gives when it runs tests in a real shell.

use std::collections::BTreeMap;
use std::{env, fs};

use anyhow::{Context, Result};
use passlens_lit::{Features, Status};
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
        let batches = of_one_root.flat_map(|tests| tests.chunks(BATCH)).map(Self::of_batch);
        let batches = batches.collect::<Result<Vec<_>>>()?;
        Ok(Self(batches.into_iter().flat_map(|batch| batch.0).collect()))
    }

    fn of_batch(tests: &[TestFile]) -> Result<Self> {
        let (first, lit) = (&tests[0], oracle::tool("lit")?);
        let root = first.path.to_string_lossy().replace(&first.name, "");
        let folder = tempfile::tempdir()?;
        let within = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
        fs::write(within("lit.cfg"), configuration(&root, &within(""))?)?;
        let mut args = vec!["--quiet".into(), "--output".into(), within("results.json")];
        args.extend(tests.iter().map(|test| within(&test.name)));
        let answer = lit.run_uncached(&args, "")?;
        let json = fs::read(within("results.json")).with_context(|| answer.stderr)?;
        let entries = serde_json::from_slice::<Results>(&json)?.tests.into_iter();
        Ok(Self(entries.map(|entry| (entry.name.replacen("all :: ", "", 1), entry.code)).collect()))
    }

    pub fn compare(&self, test: &TestFile, ours: &Status) -> Case {
        let theirs = self.0.get(&test.name).map_or("nothing", String::as_str);
        let agree = matches!(
            (theirs, ours),
            ("PASS" | "XFAIL", Status::Pass)
                | ("FAIL" | "XPASS", Status::Fail { .. })
                | ("UNSUPPORTED" | "UNRESOLVED", Status::Unsupported { .. })
        );
        Case::new(
            &test.name,
            agree.then_some(()).ok_or(format!("lit says {theirs}, we say {ours:?}")),
        )
    }
}

/// JSON's strings and lists are Python's too.
fn configuration(tests: &str, scratch: &str) -> Result<String> {
    let path = format!("{}:{}", env::var("PASSLENS_ORACLE")?, env::var("PATH")?);
    let values = serde_json::json!([tests, scratch, path, Features::default().0]);
    Ok(format!(
        "import lit.formats\n\
         config.test_source_root, config.test_exec_root, path, features = {values}\n\
         config.name = 'all'\n\
         config.suffixes = ['.txt', '.ll', '.mir']\n\
         config.test_format = lit.formats.ShTest(execute_external=True)\n\
         config.environment.update(PATH=path, LC_ALL='C', LLVM_DISABLE_SYMBOLIZATION='1')\n\
         config.available_features.update(features)\n\
         config.substitutions.append(('%ProtectFileCheckOutput', 'env -u FILECHECK_OPTS'))\n"
    ))
}
