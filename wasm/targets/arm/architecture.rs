//! What a triple and a list of features say about an ARM processor and its platform.

use passlens_isa::{Architecture, Constants, PhysReg, Probe, Subtarget, Triple};

use super::{Arm, TARGET, reg};

impl Architecture for Arm {
    fn name(&self) -> &'static str {
        "ARM"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        version(triple).is_some()
    }

    fn probe(&self) -> Probe {
        Probe {
            triple: "armv8a-none-eabi",
            cpu: "generic",
            features: "+neon,+d32",
            constants: Constants::RegistersAndOpcodes,
            wants_mnemonics: true,
        }
    }

    fn default_cpu(&self, triple: Triple) -> &'static str {
        match version(triple) {
            Some("v7s") if triple.is_darwin() => "swift",
            Some("v7k") if triple.is_darwin() => "cortex-a7",
            _ => "generic",
        }
    }

    fn features_of(&self, triple: Triple, cpu: &str) -> Vec<&'static str> {
        // A named processor brings its own architecture, whatever the triple says.
        let version = version(triple).filter(|_| cpu == "generic");
        let version = version.and_then(|version| TARGET.feature_of_version(version));
        let thumb = ["thumb-mode", "v4t"].into_iter().filter(|_| triple.0.starts_with("thumb"));
        version.into_iter().chain(thumb).chain(triple.is_windows().then_some("noarm")).collect()
    }

    /// `rwpi` keeps the address of all data in `r9`.
    fn feature_of_relocation_model(&self, model: &str) -> Option<&'static str> {
        model.ends_with("rwpi").then_some("reserve-r9")
    }

    fn reserves(&self, subtarget: &Subtarget, reg: PhysReg) -> bool {
        match reg {
            reg::R9 => subtarget.has("reserve-r9") || subtarget.is_mach_o() && !subtarget.has("v6"),
            _ => (reg::D16..=reg::D31).contains(&reg) && !subtarget.has("d32"),
        }
    }
}

/// `v7em` for `thumbebv7em`, and empty for a bare `arm`.
fn version(triple: Triple<'_>) -> Option<&str> {
    let architecture = triple.architecture();
    if architecture.starts_with("xscale") {
        return Some("v5te");
    }
    let rest = architecture.strip_prefix("arm").or(architecture.strip_prefix("thumb"))?;
    let version = rest.strip_prefix("eb").or(rest.strip_suffix("eb")).unwrap_or(rest);
    (version.is_empty() || version.starts_with('v')).then_some(version)
}

pub trait ArmSubtarget {
    fn is_thumb(&self) -> bool;
    fn is_thumb2(&self) -> bool;
    fn is_thumb1_only(&self) -> bool;
    fn is_big_endian(&self) -> bool;
    /// The old calling convention, with a stack that is aligned to four bytes.
    fn is_apcs(&self) -> bool;
    /// The register that holds the frame's address in a function that needs one.
    fn frame_pointer(&self) -> PhysReg;
}

impl ArmSubtarget for Subtarget {
    fn is_thumb(&self) -> bool {
        self.has("thumb-mode")
    }

    fn is_thumb2(&self) -> bool {
        self.is_thumb() && self.has("thumb2")
    }

    fn is_thumb1_only(&self) -> bool {
        self.is_thumb() && !self.has("thumb2")
    }

    fn is_big_endian(&self) -> bool {
        Triple(self.triple()).architecture().contains("eb")
    }

    fn is_apcs(&self) -> bool {
        let by_default = self.is_darwin() && !self.triple().contains("eabi") && !self.has("mclass");
        self.abi().map_or(by_default, |abi| abi.starts_with("apcs"))
    }

    fn frame_pointer(&self) -> PhysReg {
        let thumb_chain =
            || self.is_thumb() && !self.is_windows() && !self.has("aapcs-frame-chain");
        if self.is_darwin() || thumb_chain() { reg::R7 } else { reg::R11 }
    }
}
