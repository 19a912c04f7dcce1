//! What the name of a NEON load or store pseudo says about it.
//!
//! `VLD3q8oddPseudo_UPD` loads structures of 3 elements of 8 bits into the odd halves of Q
//! registers, and updates its address.

use passlens_isa::Opcode;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    Each,
    /// One structure, in the lane that an operand names.
    One,
    /// One structure, repeated in every lane.
    Repeated,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Shape {
    pub real: Opcode,
    pub is_load: bool,
    pub lanes: Lanes,
    pub element_bits: u32,
    /// The D registers that are accessed are `count` of the tuple's, from `first` in such steps.
    pub first: usize,
    pub step: usize,
    pub count: usize,
    /// Whether the real instruction has an operand for each, and not just for the first.
    pub lists_all: bool,
    pub updates_address: bool,
    pub has_increment: bool,
    /// Whether a load fills only part of the tuple, and so has the rest as an input.
    pub keeps_rest: bool,
}

impl Shape {
    pub fn of(opcode: Opcode) -> Option<Self> {
        let name = opcode.name();
        let is_load = name.starts_with("VLD");
        let (stem, update) =
            name.strip_prefix(if is_load { "VLD" } else { "VST" })?.split_once("Pseudo")?;
        let (elements, stem) = stem.split_at_checked(1)?;
        let (kind, stem) = stem.split_at(stem.find(['d', 'q'])?);
        let (width, stem) = stem.split_at(1);
        let (bits, part) = stem.split_at(stem.bytes().take_while(u8::is_ascii_digit).count());
        let (elements, is_quad) = (elements.parse().ok()?, width == "q");
        let lanes = match kind {
            "LN" => Lanes::One,
            "DUP" => Lanes::Repeated,
            _ => Lanes::Each,
        };

        let lists_all = lanes == Lanes::One || elements > 2;
        let is_spaced = is_quad && (lanes != Lanes::Each || elements > 2);
        let (real_stem, count) = match (elements, lanes) {
            (1, Lanes::One) => (format!("d{bits}"), 1),
            (1, _) if part.ends_with('T') => (format!("d{bits}T"), 3),
            (1, _) => (format!("d{bits}Q"), 4),
            (2, Lanes::Repeated) => (format!("d{bits}x2"), 2),
            (2, Lanes::Each) => (format!("q{bits}"), 4),
            _ => (format!("{width}{bits}"), elements),
        };
        let real_update = match update {
            "_UPD" if !lists_all => "wb_fixed".into(),
            _ => update.replace("WB", "wb"),
        };
        let real = format!("{}{elements}{kind}{real_stem}{real_update}", &name[..3]);
        Some(Self {
            real: crate::arm::TARGET.opcode(&real)?,
            is_load,
            lanes,
            element_bits: bits.parse().ok()?,
            first: match part {
                "odd" | "Odd" => 1,
                "HighT" | "HighQ" => count,
                _ => 0,
            },
            step: if is_spaced { 2 } else { 1 },
            count,
            lists_all,
            updates_address: !update.is_empty(),
            has_increment: matches!(update, "_UPD" | "WB_register"),
            keeps_rest: is_spaced || (is_quad && elements == 1),
        })
    }

    /// The real instruction may imply an increment that the pseudo spells as `$noreg`.
    pub fn real_has_increment(&self) -> bool {
        self.has_increment && !self.real.name().ends_with("wb_fixed")
    }
}

#[cfg(test)]
mod tests {
    use crate::arm::op;

    use super::*;

    #[test]
    fn every_structure_pseudo_has_a_shape() {
        crate::install();
        for opcode in crate::arm::TARGET.opcodes() {
            let name = opcode.name();
            let is_access = name.starts_with("VLD") || name.starts_with("VST");
            assert_eq!(Shape::of(opcode).is_some(), is_access && name.contains("Pseudo"), "{name}");
        }
    }

    #[test]
    fn the_odd_half_of_a_triple() {
        crate::install();
        let shape = Shape::of(op::VLD3q8oddPseudo_UPD).unwrap();
        assert_eq!((shape.real, shape.first, shape.step, shape.count), (op::VLD3q8_UPD, 1, 2, 3));
        assert!(shape.keeps_rest && shape.real_has_increment());
    }
}
