//! The real `passlens serve`, over real connections.
#![cfg(feature = "server")]

mod api;
mod corpus;
mod guards;
mod hosting;
mod limits;
mod links;
mod llvm;
mod markup;
mod project;
mod replicas;
mod ripgrep;
mod search;
mod statuses;
mod support;
