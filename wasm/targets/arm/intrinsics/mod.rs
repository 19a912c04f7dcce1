//! The semantics of ARM's intrinsics in IR, by family.

mod mve;
mod neon;
mod scalar;

use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::step::Step;

/// `None` for a name or for types that have no semantics here.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let name = name.strip_prefix("arm.")?;
    match name.split_once('.').unwrap_or(("", name)) {
        // The shared operations on lanes are for those that ARM has.
        _ if x.inputs.iter().any(|input| input.bits() > 64) || x.bits() > 64 => None,
        ("neon", name) => neon::run(name, x),
        ("mve", name) => scalar::shift(name, x).or_else(|| mve::run(name, x)),
        ("", name) => scalar::run(name, x),
        _ => None,
    }
}
