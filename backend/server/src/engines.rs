//! The engines that a request can choose: the built-in one, and each installed LLVM.

use std::net::{IpAddr, Ipv4Addr};

use axum::http::StatusCode;
use passlens_llvm::{Error, LlvmEngine};
use schemars::JsonSchema;
use serde::Serialize;

use crate::ServeArgs;
use crate::http::Problem;

pub const BUILT_IN: &str = "builtin";

pub struct Engines {
    llvm: LlvmEngine,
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
    pub fn new(args: &ServeArgs, listens_on: IpAddr) -> Result<Self, Error> {
        // A proxy brings other machines to a loopback address.
        let is_proxied = args.trust_proxy || !args.allow_host.is_empty();
        let reached_at = if is_proxied { Ipv4Addr::UNSPECIFIED.into() } else { listens_on };
        let llvm = LlvmEngine::new(&args.llvm)?;
        for found in llvm.versions() {
            match llvm.may_serve_on(reached_at) {
                Ok(()) => {
                    tracing::info!(title = found.title, confined = llvm.is_confined(), "engine")
                }
                Err(cause) => tracing::warn!(title = found.title, %cause, "engine not offered"),
            }
        }
        Ok(Self { llvm, reached_at })
    }

    pub fn list(&self) -> Vec<EngineInfo> {
        let built_in = EngineInfo {
            id: BUILT_IN.into(),
            title: "Built-in".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            tools: vec!["llc", "opt"],
        };
        let offered = self.llvm.may_serve_on(self.reached_at).map(|()| self.llvm.versions());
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
        self.llvm.may_serve_on(self.reached_at)?;
        Ok((&self.llvm, (id != "llvm").then(|| id.strip_prefix("llvm-").unwrap_or(id))))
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
