//! The WebAssembly facade of the core library.
//!
//! Traces stay in here, and the page asks for the little of them that it shows. Calls and answers
//! are JSON; `protocol.rs` lists them all, and `web/src/core/protocol.ts` is generated from it.
//! Columns count characters, not UTF-16 units.

mod protocol;
mod session;
mod summary;

use passlens_dump::LogReader;
use passlens_rpc::{answer, to_json};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::session::Session;

#[wasm_bindgen]
#[derive(Default)]
pub struct Core {
    session: Session,
    log: LogReader,
}

#[wasm_bindgen]
impl Core {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        // A bare trap would say only "unreachable".
        std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
        Self::default()
    }

    /// Answers `{"ok": RESULT}` or `{"error": MESSAGE}`.
    pub fn call(&mut self, method: &str, params: &str) -> String {
        answer(protocol::dispatch(&mut self.session, method, params))
    }

    pub fn feed_log(&mut self, bytes: &[u8]) {
        self.log.feed(bytes);
    }

    /// Opens what was fed under the number `trace`, and answers as `explore` does.
    pub fn finish_log(&mut self, trace: u32) -> String {
        let log = std::mem::take(&mut self.log).finish();
        answer(to_json(&self.session.open_log(trace, log)))
    }
}
