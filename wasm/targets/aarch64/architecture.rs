//! What a triple and a list of features say about an AArch64 processor and its platform.

use passlens_isa::{Architecture, Constants, PhysReg, Probe, Subtarget, Triple};

use super::AArch64;

impl Architecture for AArch64 {
    fn name(&self) -> &'static str {
        "AArch64"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        triple.0.starts_with("aarch64") || triple.0.starts_with("arm64")
    }

    fn probe(&self) -> Probe {
        Probe {
            triple: "aarch64-linux-gnu",
            cpu: "generic",
            features: "+sve2,+sme2",
            constants: Constants::Registers,
            wants_mnemonics: true,
        }
    }

    fn pointer_bits(&self, triple: Triple, address_space: u32) -> u32 {
        let is_narrow = match address_space {
            // Microsoft's `__ptr32`, signed and unsigned.
            270 | 271 => true,
            0 => triple.architecture().ends_with("_32") || triple.0.ends_with("ilp32"),
            _ => false,
        };
        if is_narrow { 32 } else { 64 }
    }

    fn reserves(&self, subtarget: &Subtarget, reg: PhysReg) -> bool {
        let (Some(number), triple) = (reg.name().strip_prefix('w'), Triple(subtarget.triple()))
        else {
            return false;
        };
        let by_platform = match reg.encoding() {
            13 | 14 | 23 | 24 | 28 => triple.architecture() == "arm64ec",
            18 => {
                triple.is_darwin()
                    || triple.is_windows()
                    || triple.names_any(&["android", "fuchsia", "ohos"])
            }
            29 => triple.is_darwin(),
            _ => false,
        };
        by_platform || subtarget.features().any(|it| it.strip_prefix("reserve-x") == Some(number))
    }
}
