//! The engines that a request can choose: the built-in one, and each installed LLVM.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use axum::body::Bytes;
use axum::http::StatusCode;
use passlens_engine::Request;
use passlens_llvm::{Cancel, Error, Explored, LlvmArgs, LlvmEngine, LlvmInfo, Origin};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ServeArgs;
use crate::cache::{Cache, Key};
use crate::corpus::CorpusFile;
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::workers::lock;

pub const BUILT_IN: &str = "builtin";

pub struct Engines {
    args: LlvmArgs,
    llvm: OnceLock<LlvmEngine>,
    /// The address that decides who can reach the server.
    reached_at: IpAddr,
    cache: Mutex<Cache>,
}

#[derive(Serialize, JsonSchema)]
pub struct EngineInfo {
    /// `builtin`, or `llvm-` and the version.
    id: String,
    title: String,
    version: String,
    /// Of `llc`, `opt` and `clang`.
    tools: Vec<&'static str>,
}

impl Engines {
    pub fn new(args: &ServeArgs, listens_on: IpAddr) -> Result<Arc<Self>, Error> {
        // A proxy brings other machines to a loopback address.
        let is_proxied = args.trust_proxy || !args.allow_host.is_empty();
        let reached_at = if is_proxied { Ipv4Addr::UNSPECIFIED.into() } else { listens_on };
        let llvm = OnceLock::new();
        // A folder that was named must work, or the server does not start.
        if !args.llvm.llvm.is_empty() {
            llvm.set(LlvmEngine::new(&args.llvm)?).ok();
        }
        let engines =
            Arc::new(Self { args: args.llvm.clone(), llvm, reached_at, cache: Mutex::default() });
        let announced = engines.clone();
        thread::spawn(move || announced.announce());
        Ok(engines)
    }

    /// Blocks while each LLVM on PATH is asked for its version, which no page should wait for.
    fn found(&self) -> &LlvmEngine {
        let on_path = || LlvmEngine::new(&self.args).expect("only a named folder is an error");
        self.llvm.get_or_init(on_path)
    }

    fn announce(&self) {
        let confined = self.found().is_confined();
        for LlvmInfo { title, .. } in self.found().versions() {
            match self.offered() {
                Ok(_) => tracing::info!(title, confined, "engine"),
                Err(cause) => tracing::warn!(title, %cause, "engine not offered"),
            }
        }
    }

    fn offered(&self) -> Result<&LlvmEngine, Error> {
        self.found().may_serve_on(self.reached_at).map(|()| self.found())
    }

    pub fn list(&self) -> Vec<EngineInfo> {
        let built_in = EngineInfo {
            id: BUILT_IN.into(),
            title: "Built-in".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            tools: vec!["llc", "opt"],
        };
        let offered = self.offered().map(LlvmEngine::versions);
        let installed = offered.unwrap_or_default().into_iter().map(|llvm| EngineInfo {
            id: format!("llvm-{}", llvm.id),
            title: llvm.title,
            version: llvm.id,
            tools: ["llc", "opt"].into_iter().chain(llvm.has_clang.then_some("clang")).collect(),
        });
        [built_in].into_iter().chain(installed).collect()
    }

    /// What tells a request to the LLVM of this `id` from all others.
    pub fn key(&self, id: &str, request: &[u8]) -> Result<Key, Error> {
        let wanted = (id != "llvm").then(|| id.strip_prefix("llvm-").unwrap_or(id));
        let (version, built) = self.offered()?.identify(wanted)?;
        Ok(Key { version, built, request: request.into() })
    }

    pub fn job(&self, key: &Key, test: Option<CorpusFile>) -> Job {
        Job::ExploreWithLlvm { args: self.args.clone(), version: key.version.clone(), test }
    }

    pub fn recall(&self, key: &Key) -> Option<Bytes> {
        lock(&self.cache).get(key)
    }

    pub fn remember(&self, key: Key, answer: Bytes) {
        lock(&self.cache).insert(key, answer);
    }
}

/// The worker's part. It looks for the installations once, as the server did.
pub fn explore_with_llvm(
    args: &LlvmArgs,
    version: &str,
    test: Option<&CorpusFile>,
    request: &Request,
    cancel: &Cancel,
) -> Result<Output, Problem> {
    static ENGINE: OnceLock<LlvmEngine> = OnceLock::new();
    let engine = match ENGINE.get() {
        Some(engine) => engine,
        None => LlvmEngine::new(args).map(|engine| ENGINE.get_or_init(|| engine))?,
    };
    let siblings = |relative: &str| test?.sibling(relative);
    let Explored { exploration, is_repeatable } =
        engine.explore(request, Some(version), &Origin::default(), &siblings, cancel)?;
    Ok(Output { is_repeatable, ..Output::json(&exploration)? })
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let message = format!("LLVM cannot run this: {error}.");
        match error {
            Error::Busy => Self::busy(),
            Error::Unconfined => Self::new(StatusCode::FORBIDDEN, "unconfined", message),
            Error::NotInstalled
            | Error::NoClang
            | Error::UnknownVersion(_)
            | Error::Unusable { .. } => Self::new(StatusCode::NOT_FOUND, "no-engine", message),
            // Nobody is left to read this one.
            Error::Cancelled => Self::bad_request(message),
        }
    }
}
