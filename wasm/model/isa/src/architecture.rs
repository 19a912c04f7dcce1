//! What a target says of itself beyond its tables, and where the targets are found.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::tables::Tables;
use crate::{PhysReg, Subtarget, Triple};

/// Besides the generic opcodes, which have the first place.
const MOST_TARGETS: usize = 15;

pub trait Architecture: Sync {
    /// As LLVM names its back end: `ARM`.
    fn name(&self) -> &'static str;

    fn is_named_by(&self, triple: Triple) -> bool;

    fn probe(&self) -> Probe;

    /// Of a pointer in this address space.
    fn pointer_bits(&self, _triple: Triple, _address_space: u32) -> u32 {
        32
    }

    /// The processor when `-mcpu` names none.
    fn default_cpu(&self, _triple: Triple) -> &'static str {
        "generic"
    }

    /// The features that the triple turns on, beyond the processor's.
    fn features_of(&self, _triple: Triple, _cpu: &str) -> Vec<&'static str> {
        vec![]
    }

    /// The feature that a `-relocation-model` turns on.
    fn feature_of_relocation_model(&self, _model: &str) -> Option<&'static str> {
        None
    }

    /// LLVM's `AllowRegisterRenaming`. Without it, `renamable` means nothing on any opcode.
    fn renames_registers(&self) -> bool {
        true
    }

    /// Whether this subtarget reserves a register that others may allocate.
    fn reserves(&self, _subtarget: &Subtarget, _reg: PhysReg) -> bool {
        false
    }
}

/// The subtarget that `./dev tables` asks LLVM about. It should have every register, and reserve
/// none for a frame pointer or a platform.
pub struct Probe {
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
    /// What `names.rs` has constants for.
    pub constants: Constants,
    pub wants_mnemonics: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    /// With their classes and parts. Ten thousand more for the opcodes would slow the build.
    Registers,
    RegistersAndOpcodes,
}

/// Gives the bytes of a target's tables, by its place in the registry.
pub type TableSource = fn(usize) -> Cow<'static, [u8]>;

static INSTALLED: OnceLock<(&[&dyn Architecture], TableSource)> = OnceLock::new();
static LOADED: [OnceLock<Tables>; MOST_TARGETS + 1] = [const { OnceLock::new() }; _];

/// Only the first call counts.
pub fn install(architectures: &'static [&'static dyn Architecture], source: TableSource) {
    assert!(architectures.len() <= MOST_TARGETS);
    INSTALLED.get_or_init(|| (architectures, source));
}

pub(crate) fn installed() -> (&'static [&'static dyn Architecture], TableSource) {
    *INSTALLED.get().expect("a program starts with `passlens_targets::install`")
}

pub(crate) fn is_loaded(number: u32) -> bool {
    LOADED[number as usize].get().is_some()
}

/// Those of the target with this number, or for 0 the generic ones. `None` for a foreign number.
#[inline]
pub(crate) fn tables(number: u32) -> Option<&'static Tables> {
    Some(LOADED.get(number as usize)?.get_or_init(|| match (number as usize).checked_sub(1) {
        None => Tables::decode(include_bytes!("tables.bin")),
        Some(place) => Tables::decode(&installed().1(place)),
    }))
}
