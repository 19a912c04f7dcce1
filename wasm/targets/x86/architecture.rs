//! What a triple and a list of features say about an x86 processor and its mode.

use passlens_isa::{Architecture, Constants, PhysReg, Probe, Subtarget, Triple};

use super::X86;

pub fn is_64_bit(triple: Triple) -> bool {
    triple.0.starts_with("x86_64") || triple.0.starts_with("amd64")
}

impl Architecture for X86 {
    fn name(&self) -> &'static str {
        "X86"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        let architecture = triple.architecture().as_bytes();
        is_64_bit(triple) || matches!(architecture, b"x86" | [b'i', b'3'..=b'9', b'8', b'6'])
    }

    fn probe(&self) -> Probe {
        Probe {
            triple: "x86_64-linux-gnu",
            cpu: "x86-64",
            features: "+avx512f,+egpr",
            constants: Constants::Registers,
            wants_mnemonics: true,
        }
    }

    fn pointer_bits(&self, triple: Triple, address_space: u32) -> u32 {
        match address_space {
            // Microsoft's `__ptr32`, signed and unsigned, and `__ptr64`.
            270 | 271 => 32,
            272 => 64,
            _ if is_64_bit(triple) && !triple.0.ends_with("x32") => 64,
            _ => 32,
        }
    }

    fn features_of(&self, triple: Triple, _cpu: &str) -> Vec<&'static str> {
        if is_64_bit(triple) { vec!["64bit-mode", "sse2"] } else { vec!["32bit-mode"] }
    }

    fn reserves(&self, subtarget: &Subtarget, reg: PhysReg) -> bool {
        let is_vector = match reg.name().as_bytes() {
            [b'x', b'm', b'm', ..] => true,
            [b'r', b'0'..=b'9', .., b'b'] => false,
            _ => return false,
        };
        match reg.encoding() {
            0..8 => false,
            _ if !subtarget.has("64bit-mode") => true,
            8..16 => false,
            _ => !subtarget.has(if is_vector { "avx512f" } else { "egpr" }),
        }
    }
}
