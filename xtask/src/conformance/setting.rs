//! Where the tests are, and which of them a run takes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use crate::oracle::Missing;

/// Tests of this release and later ones expect what the oracle does.
const OLDEST_CURRENT_RELEASE: f32 = 21.0;

pub struct Setting {
    root: Option<PathBuf>,
    pub full: bool,
    pub only: Option<String>,
}

#[derive(Clone)]
pub struct TestFile {
    /// The path below the tests' root: `21/CodeGen/Lanai/select.ll`.
    pub name: String,
    pub path: PathBuf,
    /// The release that the test is from, where its folder says so.
    pub release: Option<f32>,
    pub text: String,
}

impl TestFile {
    pub fn is_current(&self) -> bool {
        self.release.is_none_or(|release| release >= OLDEST_CURRENT_RELEASE)
    }

    fn read(name: String, path: PathBuf, release: Option<f32>) -> Result<Self> {
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        Ok(Self { name, path, release, text })
    }
}

impl Setting {
    pub fn new(root: Option<PathBuf>, full: bool, only: Option<String>) -> Self {
        Self { root: root.and_then(|root| root.canonicalize().ok()), full, only }
    }

    pub fn of_fixtures(only: Option<String>) -> Self {
        Self::new(Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures")), true, only)
    }

    fn root(&self) -> Result<&Path, Missing> {
        self.root.as_deref().ok_or_else(|| Missing("no LLVM tests: give --tests llvm/test".into()))
    }

    /// The tests below `folder` (such as `CodeGen/Lanai`, or "" for all) in every release.
    pub fn tests(&self, folder: &str, extension: &str) -> Result<Vec<TestFile>> {
        let root = self.root()?;
        let mut tests = Vec::new();
        for (tree, release) in releases(root)? {
            for entry in WalkDir::new(tree.join(folder)).sort_by_file_name().into_iter().flatten() {
                let name = entry.path().strip_prefix(root)?.to_string_lossy().into_owned();
                if entry.path().extension().is_some_and(|e| e == extension) && self.wants(&name) {
                    tests.push(TestFile::read(name, entry.into_path(), release)?);
                }
            }
        }
        Ok(tests)
    }

    /// A file of the `acceptance` or `cases` folder that lies beside the tests.
    pub fn companion(&self, name: &str) -> Result<TestFile> {
        let path = self.root()?.with_file_name(name);
        if !path.is_file() {
            return Err(Missing(format!("no {name} beside the tests")).into());
        }
        TestFile::read(name.to_owned(), path, None)
    }

    /// A fixed, scattered choice of `count` tests; all of them under `--full` or `--only`.
    pub fn sample(&self, mut tests: Vec<TestFile>, count: usize) -> Vec<TestFile> {
        if !self.full && self.only.is_none() {
            tests.sort_by_cached_key(|test| xxh3_64(test.name.as_bytes()));
            tests.truncate(count);
            tests.sort_by(|a, b| a.name.cmp(&b.name));
        }
        tests
    }

    pub fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|only| name.contains(only))
    }
}

/// The subfolders that are named for a release, or else the root itself.
fn releases(root: &Path) -> Result<Vec<(PathBuf, Option<f32>)>> {
    let mut trees = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        if let Ok(release) = entry.file_name().to_string_lossy().parse::<f32>() {
            trees.push((entry.path(), Some(release)));
        }
    }
    trees.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(if trees.is_empty() { vec![(root.to_owned(), None)] } else { trees })
}
