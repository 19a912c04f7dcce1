//! `llvm.experimental.constrained.*`: floating point under a rounding mode, which is an input.
//!
//! The exceptions that it raises are not followed.

use std::cmp::Ordering;

use passlens_ir::{BinaryOp, CastOp, FloatPredicate};

use crate::Bits;
use crate::ir::floats::Format;
use crate::ir::instruction::{Semantics, does};
use crate::ir::layout::Lanes;
use crate::ir::poison::POISON;
use crate::ir::step::Step;

/// In the order of [`MODES`], after the nearest.
const NAMES: [&str; 4] = ["round.tonearest", "round.downward", "round.upward", "round.towardzero"];
const MODES: [&str; 3] = ["rounds downwards", "rounds upwards", "rounds towards zero"];

/// `name` is such as `fadd`, and `texts` are the arguments that are metadata.
pub fn decode(name: &str, texts: &[&str]) -> Semantics {
    let stated = texts.iter().find(|it| it.starts_with("round.")).copied();
    let assumed = stated.and_then(|stated| NAMES.iter().position(|&it| it == stated));
    let (rounds, name) = (stated.is_some(), name.to_owned());
    let is_known = assumed.is_some() || stated.is_none_or(|it| it == "round.dynamic");
    let predicate = texts.first().and_then(|it| FloatPredicate::parse(it));
    does(move |x| {
        is_known.then_some(())?;
        x.inputs.retain(|input| !input.lanes.is_empty());
        let mode = match rounds && !x.frame.is_flat() {
            true => x.frame.scene().deed((0, &"the processor".into()), &MODES, 2),
            false => 0,
        };
        // The mode that it states is only an assumption.
        if assumed.is_some_and(|assumed| assumed != mode as usize) {
            return Some(x.result.filled_with(POISON));
        }
        let op = BinaryOp::parse(&name);
        if let Some(op) = op.filter(|&op| mode != 0 && op != BinaryOp::FRem) {
            return directed(x, op, mode);
        }
        let lanes = match (op, CastOp::parse(&name), predicate) {
            (Some(op), ..) => x.float_binary(op),
            (_, Some(op), _) => x.cast(op),
            (.., Some(predicate)) => x.compare_floats(predicate),
            _ => super::run(&name, x),
        }?;
        x.frame.has_rounded.set(x.frame.has_rounded.get() || mode != 0);
        Some(lanes.into_iter().map(|lane| x.opened_if(mode != 0, lane)).collect())
    })
}

fn directed(x: &Step, op: BinaryOp, mode: u32) -> Option<Lanes> {
    let format = Format::of(x.to)?;
    x.each(|inputs: [Bits; 2]| {
        x.float(inputs, |[a, b]| {
            let b = if op == BinaryOp::FSub { -b } else { b };
            let (nearest, error) = match op {
                BinaryOp::FMul => (a * b, a.mul_add(b, -(a * b))),
                BinaryOp::FDiv => (a / b, (-(a / b)).mul_add(b, a) * b.signum()),
                _ if a + b == 0.0 && mode == 1 => return -(-a - b),
                _ => (a + b, (a - (a + b - (a + b - a))) + (b - (a + b - a))),
            };
            let rounded = format.value(format.round(nearest));
            let overflows = rounded.is_infinite() && a.is_finite() && b.is_finite() && b != 0.0;
            let excess = match nearest.partial_cmp(&rounded) {
                _ if overflows => 0.0.partial_cmp(&rounded),
                Some(Ordering::Equal) => error.partial_cmp(&0.0),
                other => other,
            };
            let wanted = if mode == 1 || mode == 3 && rounded > 0.0 {
                Ordering::Less
            } else {
                Ordering::Greater
            };
            if excess != Some(wanted) || mode == 3 && rounded == 0.0 {
                return rounded;
            }
            let grows = (wanted == Ordering::Greater) == rounded.is_sign_positive();
            format.value(format.round(rounded).saturating_add_signed(if grows { 1 } else { -1 }))
        })
    })
}
