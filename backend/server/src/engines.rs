//! The engines that a request can choose: the built-in one, and each installed LLVM.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::StatusCode;
use passlens_engine::{Inputs, Request, Sibling};
use passlens_llvm::{Cancel, Error, Explored, LlvmArgs, LlvmEngine, LlvmInfo, Origin, Scope};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ServeArgs;
use crate::cache::{Cache, Key, Question};
use crate::corpus::CorpusFile;
use crate::digest::digest;
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::workers::lock;

pub const BUILT_IN: &str = "builtin";

pub struct Engines {
    args: LlvmArgs,
    llvm: Found,
    /// The address that decides who can reach the server.
    reached_at: IpAddr,
    /// An exported site has no LLVM, so its lists must not give an LLVM's verdicts.
    is_built_in_only: bool,
    cache: Mutex<Cache>,
}

/// The LLVMs that were found when PATH last changed. One may be installed while the server runs.
#[derive(Default)]
struct Found(Mutex<Option<Arc<LlvmEngine>>>);

impl Found {
    fn current(&self, args: &LlvmArgs) -> Result<Arc<LlvmEngine>, Error> {
        let mut known = lock(&self.0);
        match &*known {
            Some(engine) if !args.llvm.is_empty() || !engine.is_stale() => Ok(engine.clone()),
            _ => Ok(known.insert(LlvmEngine::new(args)?.into()).clone()),
        }
    }
}

/// The LLVM that a worker is to use, and on whose behalf.
#[derive(Serialize, Deserialize)]
pub struct Compiler {
    args: LlvmArgs,
    pub version: String,
    pub origin: Origin,
}

impl Compiler {
    /// A worker looks for the installations as the server did.
    pub fn engine(&self) -> Result<Arc<LlvmEngine>, Error> {
        static FOUND: Found = Found(Mutex::new(None));
        FOUND.current(&self.args)
    }

    pub fn with_job<T>(
        &self,
        cancel: &Cancel,
        work: impl FnOnce(&passlens_llvm::Job) -> T,
    ) -> Result<T, Error> {
        self.engine()?.with_job(Some(&self.version), &self.origin, cancel, work)
    }
}

/// One build of an installed LLVM.
#[derive(Debug, PartialEq, Eq)]
pub struct Build {
    /// As in [`EngineInfo`].
    pub engine: String,
    /// Changes when it is built anew.
    pub stamp: String,
}

/// The worker's part of a request to explore.
#[derive(Deserialize, JsonSchema)]
pub struct Posted {
    #[serde(flatten)]
    request: Request,
    /// The files that the RUN lines read. Any other is looked for beside `test`.
    #[serde(default)]
    inputs: Inputs,
}

impl Posted {
    fn siblings(&self, test: Option<&CorpusFile>) -> impl Fn(&str) -> Option<Sibling> {
        move |path| self.inputs.look_up(path, &|path| test?.sibling(path))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct EngineInfo {
    /// `builtin`, or `llvm-` and the version.
    pub id: String,
    pub title: String,
    version: String,
    /// Of `llc`, `opt` and `clang`.
    tools: Vec<&'static str>,
}

impl Engines {
    pub fn new(args: &ServeArgs, listens_on: IpAddr) -> Result<Arc<Self>, Error> {
        // A proxy brings other machines to a loopback address.
        let is_proxied = args.trust_proxy || !args.allow_host.is_empty();
        let reached_at = if is_proxied { Ipv4Addr::UNSPECIFIED.into() } else { listens_on };
        let llvm = Found::default();
        // A folder that was named must work, or the server does not start.
        if !args.llvm.llvm.is_empty() {
            llvm.current(&args.llvm)?;
        }
        let is_built_in_only = args.is_export;
        let engines = Arc::new(Self {
            args: args.llvm.clone(),
            llvm,
            reached_at,
            is_built_in_only,
            cache: Mutex::default(),
        });
        let announced = engines.clone();
        thread::spawn(move || announced.announce());
        Ok(engines)
    }

    /// Blocks while each LLVM on PATH is asked for its version, which no page should wait for.
    fn found(&self) -> Arc<LlvmEngine> {
        self.llvm.current(&self.args).expect("only a named folder is an error")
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

    fn offered(&self) -> Result<Arc<LlvmEngine>, Error> {
        if self.is_built_in_only {
            return Err(Error::NotInstalled);
        }
        self.found().may_serve_on(self.reached_at).map(|()| self.found())
    }

    pub fn list(&self) -> Vec<EngineInfo> {
        let built_in = EngineInfo {
            id: BUILT_IN.into(),
            title: title_of(BUILT_IN),
            version: env!("CARGO_PKG_VERSION").into(),
            tools: vec!["llc", "opt"],
        };
        let offered = self.offered().map(|engine| engine.versions());
        let installed = offered.unwrap_or_default().into_iter().map(|llvm| EngineInfo {
            id: format!("llvm-{}", llvm.id),
            title: llvm.title,
            version: llvm.id,
            tools: ["llc", "opt"].into_iter().chain(llvm.has_clang.then_some("clang")).collect(),
        });
        [built_in].into_iter().chain(installed).collect()
    }

    /// That of the LLVM which the explorer goes on to.
    pub fn default_build(&self) -> Option<Build> {
        let (version, built) = self.offered().ok()?.identify(None).ok()?;
        Some(Build { engine: format!("llvm-{version}"), stamp: format!("{version} {built:?}") })
    }

    /// `request` is the body that asks the LLVM of this `id`, and `stamp` that of its test.
    pub fn question(
        &self,
        id: &str,
        request: &[u8],
        stamp: i64,
        scope: Scope,
    ) -> Result<Question, Error> {
        let (version, built) = self.offered()?.identify(version_in(id))?;
        Ok(Question { trace: digest(&[request, &stamp.to_le_bytes()]), scope, version, built })
    }

    pub fn job(&self, question: &Question, test: Option<CorpusFile>, origin: Origin) -> Job {
        let Question { version, scope, .. } = question.clone();
        let compiler = Compiler { args: self.args.clone(), version, origin };
        Job::ExploreWithLlvm { compiler, scope, test }
    }

    /// Without an id, it is the first LLVM that has clang.
    pub fn compiler(&self, id: Option<&str>, origin: Origin) -> Result<Compiler, Error> {
        let engine = self.offered()?;
        let version = match id.and_then(version_in) {
            None => engine.versions().into_iter().find(|it| it.has_clang).ok_or(Error::NoClang)?.id,
            wanted => engine.identify(wanted)?.0,
        };
        Ok(Compiler { args: self.args.clone(), version, origin })
    }

    /// Without an id, it is the default LLVM.
    pub fn any_llvm(&self, id: Option<&str>, origin: Origin) -> Result<Compiler, Error> {
        let version = self.offered()?.identify(id.and_then(version_in))?.0;
        Ok(Compiler { args: self.args.clone(), version, origin })
    }

    pub fn title(&self, compiler: &Compiler) -> Result<String, Error> {
        Ok(self.offered()?.stamp(&compiler.version)?.title)
    }

    pub fn request_time(&self) -> Duration {
        self.args.request_time()
    }

    pub fn recall(&self, question: &Question) -> Option<Bytes> {
        lock(&self.cache).get(&Key::Answer(question.clone()))
    }

    pub fn remember(&self, question: Question, answer: Bytes) {
        lock(&self.cache).insert(Key::Answer(question), answer);
    }

    /// Gives the id of its trace.
    pub fn keep_request(&self, request: &[u8]) -> String {
        let id = digest(&[request]);
        // The body itself may keep a connection's whole buffer alive.
        lock(&self.cache).insert(Key::Request(id.clone()), Bytes::copy_from_slice(request));
        id
    }

    pub fn request(&self, id: &str) -> Option<Bytes> {
        lock(&self.cache).get(&Key::Request(id.into()))
    }
}

/// `None` is the default LLVM.
fn version_in(id: &str) -> Option<&str> {
    (id != "llvm").then(|| id.strip_prefix("llvm-").unwrap_or(id))
}

pub fn title_of(id: &str) -> String {
    id.strip_prefix("llvm-").map_or("Built-in".into(), |version| format!("LLVM {version}"))
}

/// The worker's part.
pub fn explore_built_in(test: Option<&CorpusFile>, posted: &Posted) -> Result<Output, Problem> {
    Output::json(&passlens_engine::BUILT_IN.explore(&posted.request, &posted.siblings(test)))
}

/// The worker's part.
pub fn explore_with_llvm(
    compiler: &Compiler,
    scope: &Scope,
    test: Option<&CorpusFile>,
    posted: &Posted,
    cancel: &Cancel,
) -> Result<Output, Problem> {
    let (engine, Compiler { version, origin, .. }) = (compiler.engine()?, compiler);
    let (request, siblings) = (&posted.request, posted.siblings(test));
    let Explored { exploration, is_repeatable } =
        engine.explore_part(request, scope, Some(version), origin, &siblings, cancel)?;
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
