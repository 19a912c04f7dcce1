//! One file of a corpus, and what is known of it so far.

use std::cmp::Ordering;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use passlens_engine::Description;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engines::{Build, title_of};

/// A version of a file. The indexer fills in its cells; a changed file gets a new `Test`.
#[derive(Debug, Default)]
pub struct Test {
    /// Starts with the name of the corpus.
    pub path: Box<str>,
    /// Changes when the file does, or a `lit.local.cfg` above it.
    pub stamp: i64,
    pub(super) description: OnceLock<Description>,
    pub(super) built_in: OnceLock<Tried>,
    /// The server's default LLVM. Another, or a new build of it, also gets a new `Test`.
    pub(super) llvm: Option<Arc<Build>>,
    pub(super) on_llvm: OnceLock<Status>,
    /// Its row in the index, once that is committed.
    pub(super) row: OnceLock<i64>,
    /// Its status depends on other files too.
    pub(super) reads_siblings: AtomicBool,
    /// It is slow, and waits for its second try.
    pub(super) has_stepped_aside: AtomicBool,
}

impl Test {
    pub fn description(&self) -> Option<&Description> {
        self.description.get()
    }

    /// On the engine that the explorer opens it with.
    pub fn status(&self) -> &Status {
        self.statuses()[0].unwrap_or(&Status::PENDING)
    }

    pub fn other_status(&self) -> Option<&Status> {
        self.statuses()[1]
    }

    fn statuses(&self) -> [Option<&Status>; 2] {
        let Some(Tried { status, on_llvm }) = self.built_in.get() else { return [None; 2] };
        let both = [Some(status), self.on_llvm.get()];
        let opens_on_llvm = self.llvm.is_some() && *on_llvm == Some(LlvmRun::Instead);
        if opens_on_llvm { [both[1], both[0]] } else { both }
    }

    pub(super) fn awaits_llvm(&self) -> Option<LlvmRun> {
        self.built_in.get()?.on_llvm.filter(|_| self.llvm.is_some() && self.on_llvm.get().is_none())
    }

    /// For a file that no engine runs.
    pub(super) fn mark(&self, status: Status) {
        self.built_in.get_or_init(|| status.into());
    }

    /// The same file, with all that is known of it but its status on LLVM.
    pub(super) fn for_llvm(&self, llvm: Option<Arc<Build>>) -> Self {
        Self {
            path: self.path.clone(),
            stamp: self.stamp,
            description: self.description.clone(),
            built_in: self.built_in.clone(),
            llvm,
            row: self.row.clone(),
            reads_siblings: self.reads_siblings.load(Relaxed).into(),
            ..Self::default()
        }
    }

    pub fn info(&self) -> TestInfo {
        TestInfo {
            path: self.path.to_string(),
            description: self.description().cloned().unwrap_or_default(),
            status: self.status().clone(),
            other_status: self.other_status().cloned(),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TestInfo {
    pub path: String,
    pub description: Description,
    /// On the engine that the explorer opens it with.
    pub status: Status,
    /// On the other one, once that is known.
    #[serde(rename = "otherStatus", skip_serializing_if = "Option::is_none")]
    pub other_status: Option<Status>,
}

/// What the built-in engine made of a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tried {
    pub status: Status,
    /// `None` for a file without RUN lines.
    pub on_llvm: Option<LlvmRun>,
}

/// What a test's status on LLVM is to that on the built-in engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LlvmRun {
    Instead,
    Besides,
}

impl From<Status> for Tried {
    fn from(status: Status) -> Self {
        Self { status, on_llvm: None }
    }
}

/// How a test fares on one engine.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub kind: StatusKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// The engine's id. Left out where none has run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub engine: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum StatusKind {
    Pass,
    Fail,
    Unsupported,
    /// Binary, or not to be opened.
    Unreadable,
    /// A project's C or C++, which is no test.
    Source,
    /// Not run yet.
    #[default]
    Pending,
}

impl StatusKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Unsupported => "unsupported",
            Self::Unreadable => "unreadable",
            Self::Source => "source",
            Self::Pending => "pending",
        }
    }
}

impl Status {
    pub const SOURCE: Self = Self { kind: StatusKind::Source, cause: None, engine: None };
    const PENDING: Self = Self { kind: StatusKind::Pending, cause: None, engine: None };

    pub fn on(self, engine: &str) -> Self {
        Self { engine: Some(engine.into()), ..self }
    }

    pub fn engine_title(&self) -> Option<String> {
        self.engine.as_deref().map(title_of)
    }

    /// Every test's cause stays in memory, so only its start is kept.
    pub fn because(kind: StatusKind, cause: &str) -> Self {
        let kept = &cause[..cause.floor_char_boundary(240)];
        let cause = if kept.len() < cause.len() { format!("{kept}…") } else { kept.to_owned() };
        Self { kind, cause: Some(cause), engine: None }
    }
}

impl From<passlens_lit::Status> for Status {
    fn from(status: passlens_lit::Status) -> Self {
        match status {
            passlens_lit::Status::Pass => Self { kind: StatusKind::Pass, ..Self::PENDING },
            passlens_lit::Status::Fail { cause } => Self::because(StatusKind::Fail, &cause),
            passlens_lit::Status::Unsupported { cause } => {
                Self::because(StatusKind::Unsupported, &cause)
            }
        }
    }
}

/// Numbers of tests, by status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Totals {
    pub pass: usize,
    pub fail: usize,
    pub unsupported: usize,
    pub unreadable: usize,
    /// Left out where there is none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub source: usize,
    pub pending: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Totals {
    pub fn add(&mut self, kind: StatusKind, count: usize) {
        *match kind {
            StatusKind::Pass => &mut self.pass,
            StatusKind::Fail => &mut self.fail,
            StatusKind::Unsupported => &mut self.unsupported,
            StatusKind::Unreadable => &mut self.unreadable,
            StatusKind::Source => &mut self.source,
            StatusKind::Pending => &mut self.pending,
        } += count;
    }

    /// The statuses that any test has.
    pub fn parts(&self) -> Vec<(StatusKind, usize)> {
        let parts = [
            (StatusKind::Pass, self.pass),
            (StatusKind::Fail, self.fail),
            (StatusKind::Unsupported, self.unsupported),
            (StatusKind::Unreadable, self.unreadable),
            (StatusKind::Source, self.source),
            (StatusKind::Pending, self.pending),
        ];
        parts.into_iter().filter(|(_, count)| *count > 0).collect()
    }

    pub fn all(&self) -> usize {
        self.pass + self.fail + self.unsupported + self.unreadable + self.source + self.pending
    }
}

/// The folder and the name of a path.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// A folder's own files come first, then each of its folders with all that lies below it.
pub fn path_order(a: &str, b: &str) -> Ordering {
    let ((folder_a, name_a), (folder_b, name_b)) = (split(a), split(b));
    if folder_a == folder_b {
        return name_a.cmp(name_b);
    }
    folder_a.split('/').cmp(folder_b.split('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_lies_in_a_folder_stays_together() {
        let mut paths = ["c/a-b/x", "c/a/b/x", "c/z", "c/a/z", "c/a.ll"];
        paths.sort_by(|a, b| path_order(a, b));
        assert_eq!(paths, ["c/a.ll", "c/z", "c/a/z", "c/a/b/x", "c/a-b/x"]);
    }
}
