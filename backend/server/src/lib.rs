//! The HTTP server: corpus, search, links and API.
//!
//! `corpus`, `search` and `links` do the work. `api` and `pages` present it, as JSON and
//! as HTML, and `http` stands in front of both with the guards and limits.

mod api;
mod app;
mod args;
mod corpus;
mod digest;
mod engines;
mod http;
mod limits;
mod links;
mod pages;
mod search;
mod serve;

pub use args::ServeArgs;
pub use search::{SearchArgs, search};
pub use serve::serve;
