//! What a triple and a list of features say about a RISC-V processor.

use passlens_isa::{Architecture, Constants, PhysReg, Probe, Subtarget, Triple};

use super::RiscV;

fn is_64_bit(triple: Triple) -> bool {
    triple.0.starts_with("riscv64")
}

impl Architecture for RiscV {
    fn name(&self) -> &'static str {
        "RISCV"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        is_64_bit(triple) || triple.0.starts_with("riscv32")
    }

    fn probe(&self) -> Probe {
        Probe {
            triple: "riscv64",
            cpu: "generic-rv64",
            features: "+f,+d,+v",
            constants: Constants::Registers,
            wants_mnemonics: true,
        }
    }

    fn pointer_bits(&self, triple: Triple, _address_space: u32) -> u32 {
        if is_64_bit(triple) { 64 } else { 32 }
    }

    fn default_cpu(&self, triple: Triple) -> &'static str {
        if is_64_bit(triple) { "generic-rv64" } else { "generic-rv32" }
    }

    fn reserves(&self, subtarget: &Subtarget, reg: PhysReg) -> bool {
        let name = reg.name().strip_suffix("_h");
        let Some(number) = name.and_then(|name| name.strip_prefix('x')) else { return false };
        (reg.encoding() >= 16 && subtarget.has("e"))
            || subtarget.features().any(|it| it.strip_prefix("reserve-x") == Some(number))
    }
}
