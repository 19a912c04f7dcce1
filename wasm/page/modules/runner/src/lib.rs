//! The WebAssembly facade of the interpreter.
//!
//! It is a module of its own, so that the first diff need not wait for it to load, nor any diff for
//! a run to end. Each call brings an excerpt: the JSON of a Trace of one step.

mod session;

use passlens_exec::{Input, Moment, Side, Verdict, Watch};

use crate::session::{Session, Signature};

passlens_rpc::protocol! {
    Session, "../../../../../web/src/run/protocol.ts";

    verdict(excerpt: String) -> Verdict;
    signature(excerpt: String) -> Signature;
    watch(excerpt: String, input: Input) -> Watch;
    moment(excerpt: String, input: Input, side: Side, executed: u32, cell_bits: u32) -> Moment;
}

passlens_rpc::facade!(Session, dispatch::<true>, passlens_targets::install_for_running);
