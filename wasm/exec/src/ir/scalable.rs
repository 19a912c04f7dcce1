//! Scalable vectors are run with `vscale` 1, which makes each a vector of its least length.

use std::borrow::Cow;

use passlens_ir::Function;

use super::decode::Decoder;
use super::unit::Unit;

const SCALABLE: &str = "<vscale x ";

pub fn is_used_in(text: &str) -> bool {
    text.contains(SCALABLE) || text.contains("@llvm.vscale")
}

/// The same text, with the types that they then have.
pub fn fixed(text: &str) -> Cow<'_, str> {
    if text.contains(SCALABLE) { text.replace(SCALABLE, "<").into() } else { text.into() }
}

/// Refuses a function whose `vscale_range` starts higher.
pub fn check(unit: &Unit, function: &Function, text: &str) -> Result<(), String> {
    if !is_used_in(text) {
        return Ok(());
    }
    let range = Decoder::new(unit, &unit.module, function)
        .attributes()
        .find_map(|it| it.details("vscale_range"));
    match range.filter(|it| !it.starts_with("1,")) {
        Some(range) => Err(format!("scalable vectors under `vscale_range({range})`")),
        None => Ok(()),
    }
}
