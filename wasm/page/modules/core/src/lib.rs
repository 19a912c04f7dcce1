//! The WebAssembly facade of the core library.

use passlens_rpc::{answer, to_json};
use passlens_session::{Session, dispatch};
use passlens_targets::{install_for_mir, install_for_views};

passlens_rpc::facade!(Session, dispatch::<true>, install_for_views, install_for_mir);

#[wasm_bindgen]
impl Facade {
    pub fn feed_log(&mut self, bytes: &[u8]) {
        self.0.feed_log(bytes);
    }

    /// Opens what was fed under the number `trace`, and answers as `explore` does.
    pub fn finish_log(&mut self, trace: u32) -> String {
        answer(to_json(&self.0.finish_log(trace)))
    }
}
