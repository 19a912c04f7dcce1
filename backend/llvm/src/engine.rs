//! The installations and the queue that all requests share.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::SystemTime;

use passlens_engine::{Engine, Exploration, Request, Siblings};
use passlens_lit::{Features, TestResult};

use crate::confine::{self, Limits};
use crate::install::{self, Installation, LlvmInfo, Stamp};
use crate::job::Job;
use crate::queue::{Cancel, Queue};
use crate::{LlvmArgs, Origin, Scope, clear_abandoned_folders};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{}` is no LLVM that can be used: {cause}", folder.display())]
    Unusable { folder: PathBuf, cause: String },
    #[error("no LLVM was found: put `llc` on PATH, or name its folder with `--llvm`")]
    NotInstalled,
    #[error(
        "C and C++ need clang and LLVM, and none was found: put `clang` and `llc` of one release \
         on PATH, or name their folder with `--llvm`. `./dev serve` installs them, with links in \
         ~/.cache/passlens/bin"
    )]
    NoClang,
    #[error("there is no LLVM `{0}` here")]
    UnknownVersion(String),
    #[error(
        "this machine has no Landlock to confine LLVM, so the engine serves loopback only; \
         `--llvm-unconfined` lifts that"
    )]
    Unconfined,
    #[error("too many requests are waiting for LLVM; try again in a moment")]
    Busy,
    #[error("the request was cancelled")]
    Cancelled,
}

pub struct LlvmEngine {
    installations: Vec<Installation>,
    limits: Limits,
    serves_everyone: bool,
    queue: Queue,
    path_stamp: Vec<Option<SystemTime>>,
}

#[derive(Debug)]
pub struct Explored {
    pub exploration: Exploration,
    /// False if it read an input or a header, or met a limit, so that it may not be cached.
    pub is_repeatable: bool,
}

impl LlvmEngine {
    /// Fails only for a folder that was named and cannot be used. There may be no LLVM at all.
    pub fn new(args: &LlvmArgs) -> Result<Self, Error> {
        Self::find(args, false)
    }

    /// For one command, which uses only the default LLVM. It may leave the others unfound.
    pub fn with_default(args: &LlvmArgs) -> Result<Self, Error> {
        Self::find(args, true)
    }

    fn find(args: &LlvmArgs, first_will_do: bool) -> Result<Self, Error> {
        clear_abandoned_folders();
        let limits = Limits::of(args);
        Ok(Self {
            path_stamp: install::path_stamp(),
            installations: install::find_all(args, &limits, first_will_do)?,
            limits,
            serves_everyone: confine::has_landlock() || args.llvm_unconfined,
            queue: Queue::new(args.llvm_jobs as usize, args.llvm_queue as usize),
        })
    }

    /// Whether programs have come or gone on PATH since, so that a new engine may find others.
    pub fn is_stale(&self) -> bool {
        self.path_stamp != install::path_stamp()
    }

    /// The first is the default.
    pub fn versions(&self) -> Vec<LlvmInfo> {
        self.installations.iter().map(|installation| installation.info.clone()).collect()
    }

    pub fn is_confined(&self) -> bool {
        confine::has_landlock()
    }

    /// Whether a server that listens on this address may offer the engine.
    pub fn may_serve_on(&self, address: IpAddr) -> Result<(), Error> {
        let is_allowed = self.serves_everyone || address.to_canonical().is_loopback();
        if is_allowed { Ok(()) } else { Err(Error::Unconfined) }
    }

    /// All that the page shows. `llvm` is an [`LlvmInfo::id`], or its major version.
    ///
    /// What is wrong with the input or its flags is in the Exploration, and is no error.
    pub fn explore(
        &self,
        request: &Request,
        llvm: Option<&str>,
        origin: &Origin,
        siblings: Siblings,
        cancel: &Cancel,
    ) -> Result<Explored, Error> {
        self.explore_part(request, &Scope::default(), llvm, origin, siblings, cancel)
    }

    /// As much of that as `scope` asks for.
    pub fn explore_part(
        &self,
        request: &Request,
        scope: &Scope,
        llvm: Option<&str>,
        origin: &Origin,
        siblings: Siblings,
        cancel: &Cancel,
    ) -> Result<Explored, Error> {
        self.with_job(llvm, origin, cancel, |job| {
            let job = job.within(scope);
            let exploration = <dyn Engine>::explore(&job, request, siblings);
            Explored { exploration, is_repeatable: job.is_repeatable() }
        })
    }

    /// The id of the LLVM that `llvm` names, and when its files last changed.
    pub fn identify(&self, llvm: Option<&str>) -> Result<(String, Option<SystemTime>), Error> {
        self.installation(llvm).map(|llvm| (llvm.info.id.clone(), llvm.built()))
    }

    pub fn stamp(&self, llvm: &str) -> Result<Stamp, Error> {
        self.installation(Some(llvm)).map(Installation::stamp)
    }

    /// What `REQUIRES` and `lit.local.cfg` see of an LLVM.
    pub fn features(&self, llvm: Option<&str>) -> Result<Features, Error> {
        self.installation(llvm).map(|llvm| llvm.features().clone())
    }

    /// Runs anyone's test, as the page does.
    pub fn run_test(
        &self,
        name: &str,
        source: &str,
        llvm: Option<&str>,
        siblings: Siblings,
        cancel: &Cancel,
    ) -> Result<TestResult, Error> {
        let run = |job: &Job| <dyn Engine>::run_test(job, name, source, siblings);
        self.with_job(llvm, &Origin::default(), cancel, run)
    }

    /// Waits for a turn, and lends one of the LLVMs for one request.
    pub fn with_job<T>(
        &self,
        llvm: Option<&str>,
        origin: &Origin,
        cancel: &Cancel,
        work: impl FnOnce(&Job) -> T,
    ) -> Result<T, Error> {
        let llvm = self.installation(llvm)?;
        let _turn = self.queue.wait_for_turn(cancel)?;
        let result = work(&Job::new(llvm, origin, &self.limits, cancel));
        if cancel.is_set() { Err(Error::Cancelled) } else { Ok(result) }
    }

    fn installation(&self, wanted: Option<&str>) -> Result<&Installation, Error> {
        let Some(wanted) = wanted else {
            return self.installations.first().ok_or(Error::NotInstalled);
        };
        let exact = self.installations.iter().find(|it| it.info.id == wanted);
        let by_major = || self.installations.iter().find(|it| it.major.to_string() == wanted);
        exact.or_else(by_major).ok_or_else(|| Error::UnknownVersion(wanted.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_landlock_only_loopback_is_served() {
        let engine =
            LlvmEngine { serves_everyone: false, ..LlvmEngine::new(&LlvmArgs::default()).unwrap() };
        let serves = |address: &str| engine.may_serve_on(address.parse().unwrap()).is_ok();
        assert_eq!(["127.0.0.1", "::1", "0.0.0.0", "::"].map(serves), [true, true, false, false]);
    }
}
