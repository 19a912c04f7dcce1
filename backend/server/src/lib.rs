//! The HTTP server: corpus, search, links and API.
//!
//! `corpus`, `search` and `links` do the work. `api` and `pages` present it, as JSON and
//! as HTML, and `http` stands in front of both with the guards and limits. What has to make
//! sense of a user's text is one of the `jobs`, which `workers` do in processes of their own.

mod api;
mod app;
mod args;
mod cache;
mod comparisons;
mod corpus;
mod digest;
mod engines;
mod export;
mod http;
mod jobs;
mod limits;
mod links;
mod manual;
mod pages;
mod project;
mod search;
mod serve;
mod workers;

pub use args::ServeArgs;
pub use export::{ExportArgs, export};
pub use search::{SearchArgs, search};
pub use serve::serve;
pub use workers::{WorkerArgs, work};
