//! ARM and Thumb, with VFP, NEON and MVE.

mod alu;
mod blocks;
mod branches;
mod loops;
mod memory;
pub(super) mod multiply;
pub(super) mod mve;
mod neon;
pub(super) mod packing;
pub(super) mod parallel;
mod predication;
mod processor;
mod routines;
mod vfp;

use crate::arm::{Domain, Traits};
use passlens_mir::Inst;

use passlens_exec::machine::Semantics;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Set {
    Arm,
    Thumb1,
    Thumb2,
}

/// The name of an integer instruction, taken apart: `t2`, `LDRB` and `_POST`.
#[derive(Clone, Copy)]
struct Name<'a> {
    set: Set,
    stem: &'a str,
    form: &'a str,
}

impl<'a> Name<'a> {
    fn parse(name: &'a str) -> Self {
        let (set, rest) = match (name.strip_prefix("t2"), name.strip_prefix('t')) {
            (Some(rest), _) => (Set::Thumb2, rest),
            (_, Some(rest)) => (Set::Thumb1, rest),
            _ => (Set::Arm, name),
        };
        let length = rest.find(|c: char| c.is_lowercase() || c == '_').unwrap_or(rest.len());
        Self { set, stem: &rest[..length], form: &rest[length..] }
    }
}

fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    let (parts, domain) = (Name::parse(name), Traits::of(inst.opcode).domain());
    let pseudo = loops::decode(name).or_else(|| blocks::decode(name));
    if let Some(semantics) = pseudo.or_else(|| branches::decode(parts, inst)) {
        return Some(semantics);
    }
    match name.strip_prefix("MVE_") {
        Some(name) => mve::decode(name),
        None if name.starts_with("MQ") => mve::decode_pseudo(name),
        None if name.starts_with(['V', 'F']) || name.starts_with("NEON_") => {
            vfp::decode(name, inst, domain.contains(Domain::VFP))
                .or_else(|| neon::decode(name, inst))
        }
        None => alu::decode(parts)
            .or_else(|| memory::decode(parts))
            .or_else(|| multiply::decode(parts.stem))
            .or_else(|| packing::decode(parts.stem))
            .or_else(|| parallel::decode(parts.stem)),
    }
}
