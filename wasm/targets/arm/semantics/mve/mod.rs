//! MVE. An instruction is known by its name, and predicated by [`super::predication`].

mod arithmetic;
mod chains;
mod memory;
mod moves;
mod predicates;
mod reductions;
pub mod scalar_shifts;

pub use arithmetic::complex_sum;

use super::memory::transfer;
use crate::arm::semantics::predication::ArmCpu;
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics, does};

/// `QRSHRUNs16th` has the stem `qrshrun`, one type, and the form `th`.
struct Name {
    stem: String,
    types: Vec<Lane>,
    /// All that is neither stem nor type.
    form: String,
    is_polynomial: bool,
}

impl Name {
    fn parse(name: &str) -> Self {
        let (stem, mut rest) =
            name.split_at(name.find(|c: char| !c.is_uppercase()).unwrap_or(name.len()));
        let (mut types, mut form) = (vec![], String::new());
        while let Some(start) = rest.find(char::is_numeric) {
            let end =
                rest[start..].find(|c: char| !c.is_numeric()).map_or(rest.len(), |n| start + n);
            let start = start - usize::from(rest[..start].ends_with(['s', 'u', 'i', 'f', 'p']));
            types.extend(Lane::parse(&rest[start..end]));
            form += &rest[..start];
            rest = &rest[end..];
        }
        let is_polynomial = name[stem.len()..].starts_with('p');
        Self { stem: stem.to_lowercase(), types, form: form + rest, is_polynomial }
    }

    fn lane(&self) -> Option<Lane> {
        self.types.last().copied()
    }

    /// For an instruction that works on the even lanes or on the odd ones, whether it is the odd.
    fn is_top(&self) -> bool {
        self.form.contains("th") || self.stem == "mullt"
    }
}

pub fn decode(name: &str) -> Option<Semantics> {
    let Some(name) = name.strip_prefix('V') else { return scalar_shifts::decode(name) };
    let parts = Name::parse(name);
    memory::decode(name)
        .or_else(|| predicates::decode(&parts))
        .or_else(|| chains::decode(&parts))
        .or_else(|| moves::decode(&parts))
        .or_else(|| reductions::decode(&parts))
        .or_else(|| arithmetic::decode(&parts))
}

/// These move all lanes, whatever the predicate.
pub fn decode_pseudo(name: &str) -> Option<Semantics> {
    let is_load = name.ends_with("Load");
    match name {
        "MQPRCopy" => does(|cpu| cpu.copy(0, 1)),
        _ => does(move |cpu| transfer(cpu, is_load, &[0], cpu.get(1))),
    }
}

/// Vectors, under the predicate of the current instruction.
pub trait Predicated {
    /// An input as a vector: a core register or an immediate fills every lane.
    fn vector(&self, index: usize, lane: Lane) -> Bits;
    fn is_active(&self, index: u32, lane: Lane) -> Bits;
    fn show_predicated(&mut self, lane: Lane);
    /// Writes the active bytes of the first output. The others come from the input tied to it.
    fn merge(&mut self, lane: Lane, result: Bits);
}

impl Predicated for Cpu<'_> {
    fn vector(&self, index: usize, lane: Lane) -> Bits {
        let bits = self.input(index);
        if self.width(self.input_at(index)) == 128 { bits } else { bits.splat(lane.bits) }
    }

    fn is_active(&self, index: u32, lane: Lane) -> Bits {
        self.arm().active.bit(index * lane.bits / 8)
    }

    fn show_predicated(&mut self, lane: Lane) {
        self.look = Some(Look { lane, active: Some(self.arm().active.value as u16) });
    }

    fn merge(&mut self, lane: Lane, result: Bits) {
        let tie = self.operands().ties.iter().find(|tie| tie.0 == 0);
        let old = self.get(tie.map_or(0, |tie| tie.1));
        self.show_predicated(lane);
        self.set(0, old.blend(byte_mask(self.arm().active), result));
        self.look = None;
    }
}

/// Widens each bit of a predicate to a byte.
fn byte_mask(predicate: Bits) -> Bits {
    predicate.rearranged(|bits| {
        (0..16).fold(0, |mask, bit| mask | ((bits >> bit & 1) * 255) << (bit * 8))
    })
}
