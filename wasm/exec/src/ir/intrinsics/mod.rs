//! Intrinsics, by family. Each gives `None` for a name or for types that it has no semantics for.

mod constrained;
mod effects;
mod floats;
mod integers;
pub mod vectors;

pub(super) use constrained::decode as decode_constrained;
pub(super) use effects::{is_aware_of_undef, move_block};

use super::layout::{Class, Lanes};
use super::poison::{is_poison, poison_if};
use super::step::Step;
use crate::{Bits, processor};

/// The name has neither `llvm.` nor types.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let generic = match x.input(0).form.class {
        Class::Float(_) => floats::run(name, x),
        _ => integers::run(name, x),
    };
    generic
        .or_else(|| vectors::run(name, x))
        .or_else(|| effects::run(name, x))
        .or_else(|| of_a_target(name, x))
}

/// A test of a target's intrinsic need not name that target.
fn of_a_target(name: &str, x: &mut Step) -> Option<Lanes> {
    let has_poison = x.inputs.iter().flat_map(|it| it.lanes).any(|&lane| is_poison(lane));
    let lanes = processor::intrinsic(name, x)?;
    // A target's semantics may cut poison down to open bits.
    let may_be_cut = has_poison && !x.frame.is_second();
    x.has_undef = !x.frame.is_second();
    Some(lanes.into_iter().map(|lane| poison_if(may_be_cut && !lane.is_defined(), lane)).collect())
}

/// One lane of an operation that a reduction can have too.
pub(super) fn combine(name: &str, x: &Step, inputs: [Bits; 2]) -> Option<Bits> {
    match x.to.class {
        Class::Float(_) => floats::combine(name, x, inputs),
        _ => integers::combine(name, x, inputs),
    }
}

fn combine_each(name: &str, x: &Step) -> Option<Lanes> {
    combine(name, x, [Bits::ZERO; 2])?;
    x.each(|inputs| combine(name, x, inputs).unwrap_or(Bits::UNDEFINED))
}
