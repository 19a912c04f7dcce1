//! Where the tests are, and which of them a run takes.
//!
//! Our own tests are always there, filed as if they were part of `llvm/test`. LLVM's, when they are
//! named, add to them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::compiled;

/// Tests of this release and later ones expect what the oracle does.
const OLDEST_CURRENT_RELEASE: f32 = 21.0;

/// Ours, in the layout of `llvm/test`, with a folder for each release whose spelling they have.
const OWN_TESTS: &str = "testdata/lit";
/// Each folder of fixtures, and where `llvm/test` has their like.
const FIXTURES: [(&str, &str); 6] = [
    ("fixtures/codegen", "CodeGen/ARM"),
    ("fixtures/hexagon", "CodeGen/Hexagon"),
    ("fixtures/ir", "Transforms"),
    ("fixtures/lanai", "CodeGen/Lanai"),
    ("fixtures/mve", "CodeGen/Thumb2/LowOverheadLoops"),
    ("fixtures/neon", "CodeGen/ARM"),
];

pub struct Setting {
    llvm_root: Option<PathBuf>,
    pub full: bool,
    pub only: Option<String>,
}

#[derive(Clone)]
pub struct TestFile {
    /// The path below the root of LLVM's tests, or of the repository: `21/CodeGen/Lanai/select.ll`.
    pub name: String,
    pub path: PathBuf,
    /// The release that the test is from, where its folder says so.
    pub release: Option<f32>,
    pub text: String,
}

/// An old test of LLVM's that the product has to open, and one of ours in the same dialect.
#[derive(Clone, Copy)]
pub struct Acceptance {
    own: &'static str,
    llvms: &'static str,
}

impl Acceptance {
    pub const LANAI: Self = Self {
        own: "testdata/lit/3.9/CodeGen/Lanai/compares.mir",
        llvms: "acceptance/lanai-peephole-compare.mir",
    };
    pub const MVE: Self = Self {
        own: "testdata/lit/11/CodeGen/Thumb2/LowOverheadLoops/add-arrays.mir",
        llvms: "acceptance/mve-livereg-no-loop-def.mir",
    };
    pub const PASTED_MVE: Self = Self {
        own: "testdata/pasted/add-arrays.txt",
        llvms: "acceptance/pasted/mve-from-a-web-page.txt",
    };
    pub const NEON: Self = Self {
        own: "testdata/lit/3.9/CodeGen/ARM/blend-rows.ll",
        llvms: "acceptance/neon-find-edges.ll",
    };
}

impl TestFile {
    /// A file of the repository.
    pub fn own(name: &str) -> Result<Self> {
        Self::read(name.to_owned(), repository().join(name), None)
    }

    /// A text that is in no file.
    pub fn made(name: String, text: String) -> Self {
        Self { path: name.clone().into(), name, release: None, text }
    }

    pub fn is_current(&self) -> bool {
        self.release.is_none_or(|release| release >= OLDEST_CURRENT_RELEASE)
    }

    pub fn is_own(&self) -> bool {
        ["fixtures/", "testdata/"].iter().any(|folder| self.name.starts_with(folder))
    }

    pub fn is_compiled(&self) -> bool {
        self.name.starts_with(compiled::SOURCES)
    }

    /// LLVM's tools cannot run such a test.
    pub fn names_a_pass_of_ours(&self) -> bool {
        let passes = passlens_engine::describe(&self.name, &self.text).passes;
        passes.iter().any(|pass| pass.starts_with("lens-"))
    }

    fn read(name: String, path: PathBuf, release: Option<f32>) -> Result<Self> {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { name, path, release, text: String::from_utf8_lossy(&bytes).into_owned() })
    }
}

impl Setting {
    pub fn new(llvm_root: Option<PathBuf>, full: bool, only: Option<String>) -> Result<Self> {
        let found = |root: PathBuf| {
            root.canonicalize().with_context(|| format!("no tests in {}", root.display()))
        };
        Ok(Self { llvm_root: llvm_root.map(found).transpose()?, full, only })
    }

    /// The tests below `folder` (such as `CodeGen/Lanai`, or "" for all): ours, then LLVM's.
    pub fn tests(&self, folder: &str, extension: &str) -> Result<Vec<TestFile>> {
        let mut tests = vec![];
        for (fixtures, _) in FIXTURES.iter().filter(|it| Path::new(it.1).starts_with(folder)) {
            tests.extend(self.files(
                repository(),
                &repository().join(fixtures),
                extension,
                None,
            )?);
        }
        for (tree, release) in releases(&repository().join(OWN_TESTS))? {
            tests.extend(self.files(repository(), &tree.join(folder), extension, release)?);
        }
        tests.extend(self.llvm_tests(folder, extension)?);
        Ok(tests)
    }

    /// Those of every release; none if no folder was named.
    pub fn llvm_tests(&self, folder: &str, extension: &str) -> Result<Vec<TestFile>> {
        let Some(root) = &self.llvm_root else { return Ok(vec![]) };
        let mut tests = vec![];
        for (tree, release) in releases(root)? {
            tests.extend(self.files(root, &tree.join(folder), extension, release)?);
        }
        Ok(tests)
    }

    pub fn fixtures(&self, extension: &str) -> Result<Vec<TestFile>> {
        self.files(repository(), &repository().join("fixtures"), extension, None)
    }

    /// The IR tests below `folder`, and what clang makes of our C for that target.
    pub fn ir(&self, folder: &str) -> Result<Vec<TestFile>> {
        Ok([self.tests(folder, "ll")?, compiled::below(folder, self)?].concat())
    }

    /// A file or folder that lies beside LLVM's tests.
    pub fn beside(&self, name: &str) -> Option<PathBuf> {
        Some(self.llvm_root.as_ref()?.with_file_name(name)).filter(|path| path.exists())
    }

    /// Our own, then LLVM's if a folder `acceptance` lies beside its tests.
    pub fn acceptance(&self, Acceptance { own, llvms }: Acceptance) -> Result<Vec<TestFile>> {
        let llvms = self.beside(llvms).map(|path| TestFile::read(llvms.into(), path, None));
        [TestFile::own(own)].into_iter().chain(llvms).collect()
    }

    /// A fixed, scattered choice of `count` of our tests and `count` of LLVM's; all of them under
    /// `--full` or `--only`.
    pub fn sample(&self, tests: Vec<TestFile>, count: usize) -> Vec<TestFile> {
        if self.takes_all() {
            return tests;
        }
        let (own, others) = tests.into_iter().partition(TestFile::is_own);
        let choose = |mut tests: Vec<TestFile>| {
            tests.sort_by_cached_key(|test| xxh3_64(test.name.as_bytes()));
            tests.truncate(count);
            tests.sort_by(|a, b| a.name.cmp(&b.name));
            tests
        };
        [choose(own), choose(others)].concat()
    }

    pub fn takes_all(&self) -> bool {
        self.full || self.only.is_some()
    }

    pub fn wants(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|only| name.contains(only))
    }

    /// The files below `folder`, named by their path below `root`.
    fn files(
        &self,
        root: &Path,
        folder: &Path,
        extension: &str,
        release: Option<f32>,
    ) -> Result<Vec<TestFile>> {
        let mut tests = vec![];
        for entry in WalkDir::new(folder).sort_by_file_name().into_iter().flatten() {
            let name = entry.path().strip_prefix(root)?.to_string_lossy().into_owned();
            if entry.path().extension().is_some_and(|e| e == extension) && self.wants(&name) {
                tests.push(TestFile::read(name, entry.into_path(), release)?);
            }
        }
        Ok(tests)
    }
}

pub fn repository() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

/// The name that a current test has when the root is a plain `llvm/test`.
pub fn without_current_release(name: &str) -> &str {
    let is_current =
        |folder: &str| folder.parse().is_ok_and(|it: f32| it >= OLDEST_CURRENT_RELEASE);
    name.split_once('/').filter(|(folder, _)| is_current(folder)).map_or(name, |(_, rest)| rest)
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
