//! The demanglers. A worker loads them when its own module first meets a mangled symbol.

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn demangle(symbol: &str) -> Option<String> {
    passlens_demangle::demangle(symbol)
}
