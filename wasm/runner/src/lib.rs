//! The WebAssembly facade of the interpreter.
//!
//! It is a module of its own, so that the first diff need not wait for it to load, nor any diff for
//! a run to end. Each call brings an excerpt: the JSON of a Trace of one step.

mod session;

use passlens_exec::{Input, Moment, Side, Verdict, Watch};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::session::{Session, Signature};

passlens_rpc::protocol! {
    Session, "../../../web/src/run/protocol.ts";

    verdict(excerpt: String) -> Verdict;
    signature(excerpt: String) -> Signature;
    watch(excerpt: String, input: Input) -> Watch;
    moment(excerpt: String, input: Input, side: Side, executed: u32, cell_bits: u32) -> Moment;
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Runner(Session);

#[wasm_bindgen]
impl Runner {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self::default()
    }

    pub fn call(&mut self, method: &str, params: &str) -> String {
        passlens_rpc::answer(dispatch(&mut self.0, method, params))
    }
}
