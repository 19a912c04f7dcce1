//! A processor with its features, as `-mtriple`, `-mcpu` and `-mattr` choose them.

use std::sync::OnceLock;

use crate::{PhysReg, Target, Triple};

#[derive(Clone, Debug)]
pub struct Subtarget {
    target: Target,
    triple: String,
    cpu: String,
    /// What `-target-abi` names.
    abi: Option<String>,
    /// By position among the target's features.
    enabled: Vec<bool>,
    unknown: Vec<String>,
    /// By register, made by the first question.
    reserved: OnceLock<Vec<bool>>,
}

impl Subtarget {
    /// `cpu` may be empty, and `features` is a list such as `+mve,-fp64`. `None` if the triple's
    /// target has no tables.
    pub fn new(triple: &str, cpu: &str, features: &str) -> Option<Self> {
        let target = Target::from_triple(triple)?;
        let architecture = target.architecture();
        let mut subtarget = Self {
            target,
            triple: triple.to_owned(),
            abi: None,
            cpu: if cpu.is_empty() { architecture.default_cpu(Triple(triple)) } else { cpu }
                .to_owned(),
            enabled: vec![false; target.tables().features.len()],
            unknown: Vec::new(),
            reserved: OnceLock::new(),
        };
        subtarget.enable_processor();
        for name in architecture.features_of(Triple(triple), &subtarget.cpu) {
            subtarget.enable_all(subtarget.position(name).as_slice());
        }
        features.split(',').filter(|flag| !flag.is_empty()).for_each(|flag| subtarget.apply(flag));
        Some(subtarget)
    }

    fn enable_processor(&mut self) {
        let tables = self.target.tables();
        match tables.processor_names.find(&self.cpu) {
            Some(index) => {
                self.enable_all(tables.processors[usize::from(index)].of(&tables.numbers))
            }
            None => self.unknown.push(self.cpu.clone()),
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
        self.target.tables().feature_names.find(name)
    }

    fn implied_by(&self, feature: u16) -> &'static [u16] {
        let tables = self.target.tables();
        tables.features[usize::from(feature)].of(&tables.numbers)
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
            for other in 0..self.enabled.len() as u16 {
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

    pub fn abi(&self) -> Option<&str> {
        self.abi.as_deref()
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
        debug_assert!(self.position(feature).is_some(), "the target has no feature `{feature}`");
        self.position(feature).is_some_and(|position| self.enabled[usize::from(position)])
    }

    /// The enabled features, in alphabetical order.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        let (names, all) = (&self.target.tables().feature_names, self.enabled.iter().enumerate());
        all.filter(|(_, enabled)| **enabled).map(|(index, _)| names.get(index))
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

    /// Whether every function reserves the register. A function may also reserve a frame pointer
    /// and a base pointer.
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        let all = self.reserved.get_or_init(|| {
            let (architecture, regs) = (self.target.architecture(), || self.target.regs());
            let mut reserved: Vec<_> = regs().map(PhysReg::is_always_reserved).collect();
            for part in regs().filter(|&part| architecture.reserves(self, part)) {
                part.super_regs().iter().chain([&part]).for_each(|it| reserved[it.index()] = true);
            }
            reserved
        });
        reg.target() == Some(self.target) && all[reg.index()]
    }

    /// Of a pointer in the default address space.
    pub fn pointer_bits(&self) -> u32 {
        self.target.architecture().pointer_bits(Triple(&self.triple), 0)
    }
}
