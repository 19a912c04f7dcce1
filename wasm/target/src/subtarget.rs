//! A processor with its features, as `-mtriple`, `-mcpu` and `-mattr` choose them.

use crate::generated::targets::{
    FEATURE_IMPLIES, FEATURE_NAMES, IMPLIED, MOST_FEATURES, PROCESSOR_IMPLIES, PROCESSOR_NAMES,
};
use crate::triple::Triple;
use crate::{PhysReg, Target, arm, hexagon, lanai};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subtarget {
    target: Target,
    triple: String,
    cpu: String,
    /// What `-target-abi` names.
    abi: Option<String>,
    /// By position among the target's features.
    enabled: [bool; MOST_FEATURES],
    unknown: Vec<String>,
}

impl Subtarget {
    /// `cpu` may be empty, and `features` is a list such as `+mve,-fp64`. `None` if the triple's
    /// target has no tables.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let target = Target::from_triple(triple)?;
        let mut subtarget = Self {
            target,
            triple: triple.to_owned(),
            abi: None,
            cpu: if cpu.is_empty() { default_cpu(target, Triple(triple)) } else { cpu }.to_owned(),
            enabled: [false; MOST_FEATURES],
            unknown: Vec::new(),
        };
        subtarget.enable_processor();
        if target == Target::Arm {
            subtarget.enable_arm_triple(Triple(triple));
        }
        features.split(',').filter(|flag| !flag.is_empty()).for_each(|flag| subtarget.apply(flag));
        Some(subtarget)
    }

    fn enable_processor(&mut self) {
        match PROCESSOR_NAMES.find(self.target.row().processors, &self.cpu) {
            Some(id) => self.enable_all(PROCESSOR_IMPLIES[usize::from(id)].of(&IMPLIED)),
            None => self.unknown.push(self.cpu.clone()),
        }
    }

    fn enable_arm_triple(&mut self, triple: Triple) {
        // A named processor brings its own architecture, whatever the triple says.
        let version = triple.arm_version_feature().filter(|_| self.cpu == "generic");
        let thumb = ["thumb-mode", "v4t"].into_iter().filter(|_| triple.is_thumb());
        for name in version.into_iter().chain(thumb).chain(triple.is_windows().then_some("noarm")) {
            self.enable_all(self.position(name).as_slice());
        }
    }

    fn apply(&mut self, flag: &str) {
        let name = flag.strip_prefix(['+', '-']).unwrap_or(flag);
        match self.position(&name.to_ascii_lowercase()) {
            Some(feature) if flag.starts_with('-') => self.disable(feature),
            Some(feature) => self.enable_all(&[feature]),
            None => self.unknown.push(flag.to_owned()),
        }
    }

    fn position(&self, name: &str) -> Option<u16> {
        let features = self.target.row().features;
        FEATURE_NAMES.find(features, name).map(|id| id - features.0)
    }

    fn implied_by(&self, feature: u16) -> &'static [u16] {
        self.target.row().features.of(&FEATURE_IMPLIES)[usize::from(feature)].of(&IMPLIED)
    }

    // An enabled feature has all that it implies enabled, so both walks can stop early.
    fn enable_all(&mut self, features: &[u16]) {
        for &feature in features {
            if !std::mem::replace(&mut self.enabled[usize::from(feature)], true) {
                self.enable_all(self.implied_by(feature));
            }
        }
    }

    fn disable(&mut self, feature: u16) {
        if std::mem::take(&mut self.enabled[usize::from(feature)]) {
            for other in 0..self.target.row().features.1 {
                if self.implied_by(other).contains(&feature) {
                    self.disable(other);
                }
            }
        }
    }

    #[must_use]
    pub fn with_abi(self, abi: Option<&str>) -> Self {
        Self { abi: abi.map(str::to_owned), ..self }
    }

    /// ARM's old calling convention, with a stack that is aligned to four bytes.
    pub fn is_apcs(&self) -> bool {
        let by_default = self.is_darwin() && !self.triple.contains("eabi") && !self.has("mclass");
        self.abi.as_ref().map_or(by_default, |abi| abi.starts_with("apcs"))
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn triple(&self) -> &str {
        &self.triple
    }

    pub fn cpu(&self) -> &str {
        &self.cpu
    }

    /// The processor and features that LLVM does not know. It warns of them, and ignores them.
    pub fn unknown_names(&self) -> &[String] {
        &self.unknown
    }

    /// Takes a feature by its `-mattr` name.
    pub fn has(&self, feature: &str) -> bool {
        debug_assert!(
            Target::ALL.iter().any(|t| FEATURE_NAMES.find(t.row().features, feature).is_some()),
            "no target has a feature `{feature}`"
        );
        self.position(feature).is_some_and(|position| self.enabled[usize::from(position)])
    }

    /// The enabled features, in alphabetical order.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let ids = self.target.row().features.ids().zip(self.enabled);
        ids.filter(|&(_, enabled)| enabled).map(|(id, _)| FEATURE_NAMES.get(id))
    }

    pub fn is_thumb(&self) -> bool {
        self.has("thumb-mode")
    }

    pub fn is_thumb2(&self) -> bool {
        self.is_thumb() && self.has("thumb2")
    }

    pub fn is_thumb1_only(&self) -> bool {
        self.is_thumb() && !self.has("thumb2")
    }

    pub fn is_big_endian(&self) -> bool {
        Triple(&self.triple).is_big_endian()
    }

    pub fn is_darwin(&self) -> bool {
        Triple(&self.triple).is_darwin()
    }

    pub fn is_mach_o(&self) -> bool {
        Triple(&self.triple).is_mach_o()
    }

    pub fn is_windows(&self) -> bool {
        Triple(&self.triple).is_windows()
    }

    /// The register that holds the frame's address in a function that needs one.
    pub fn frame_pointer(&self) -> PhysReg {
        let thumb_chain =
            || self.is_thumb() && !self.is_windows() && !self.has("aapcs-frame-chain");
        match self.target {
            Target::Arm if self.is_darwin() || thumb_chain() => arm::reg::R7,
            Target::Arm => arm::reg::R11,
            Target::Lanai => lanai::reg::FP,
            Target::Hexagon => hexagon::reg::R30,
        }
    }

    /// Whether every function reserves the register. A function may also reserve a frame pointer
    /// and a base pointer.
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        let mut parts = reg.sub_regs().iter().chain([&reg]);
        reg.is_always_reserved() || parts.any(|&part| self.reserves_by_feature(part))
    }

    fn reserves_by_feature(&self, reg: PhysReg) -> bool {
        match reg {
            arm::reg::R9 => self.has("reserve-r9") || (self.is_mach_o() && !self.has("v6")),
            hexagon::reg::R19 => self.has("reserved-r19"),
            _ => (arm::reg::D16..=arm::reg::D31).contains(&reg) && !self.has("d32"),
        }
    }
}

fn default_cpu(target: Target, triple: Triple) -> &'static str {
    match (target, triple.arm_version()) {
        (Target::Hexagon, _) => "hexagonv68",
        (Target::Arm, Some("v7s")) if triple.is_darwin() => "swift",
        (Target::Arm, Some("v7k")) if triple.is_darwin() => "cortex-a7",
        _ => "generic",
    }
}
