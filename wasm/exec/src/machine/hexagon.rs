//! Hexagon's scalar instructions.

use passlens_mir::Inst;

use super::Semantics;

pub fn decode(_: &str, _: &Inst) -> Option<Semantics> {
    None
}
