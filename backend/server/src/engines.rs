//! The engines that a request can choose: the built-in one, and each installed LLVM.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::{Arc, OnceLock};
use std::thread;

use axum::http::StatusCode;
use passlens_llvm::{Error, LlvmArgs, LlvmEngine, LlvmInfo};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ServeArgs;
use crate::http::Problem;

pub const BUILT_IN: &str = "builtin";

pub struct Engines {
    args: LlvmArgs,
    llvm: OnceLock<LlvmEngine>,
    /// The address that decides who can reach the server.
    reached_at: IpAddr,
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
        let engines = Arc::new(Self { args: args.llvm.clone(), llvm, reached_at });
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

    /// The LLVM engine, and the version that `id` asks of it.
    pub fn llvm<'i>(&self, id: &'i str) -> Result<(&LlvmEngine, Option<&'i str>), Error> {
        Ok((self.offered()?, (id != "llvm").then(|| id.strip_prefix("llvm-").unwrap_or(id))))
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let message = format!("LLVM cannot run this: {error}.");
        match error {
            Error::Busy => Self::busy(),
            Error::Unconfined => Self::new(StatusCode::FORBIDDEN, "unconfined", message),
            Error::NotInstalled | Error::UnknownVersion(_) | Error::Unusable { .. } => {
                Self::new(StatusCode::NOT_FOUND, "no-engine", message)
            }
            // Nobody is left to read this one.
            Error::Cancelled => Self::bad_request(message),
        }
    }
}
