//! Intrinsics, by family. Each gives `None` for a name or for types that it has no semantics for.

mod arithmetic;
mod arm;
mod effects;
mod mve;
mod neon;
mod vectors;

use super::layout::Lanes;
use super::step::Step;

/// The name has neither `llvm.` nor types.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    match name.strip_prefix("arm.").map(|name| name.split_once('.').unwrap_or(("", name))) {
        // The shared operations on lanes are for those that ARM has.
        Some(_) if x.inputs.iter().any(|input| input.bits() > 64) || x.bits() > 64 => None,
        Some(("neon", name)) => neon::run(name, x),
        Some(("mve", name)) => mve::run(name, x),
        Some(("", name)) => arm::scalar(name, x),
        Some(_) => None,
        None => arithmetic::run(name, x)
            .or_else(|| vectors::run(name, x))
            .or_else(|| effects::run(name, x)),
    }
}
