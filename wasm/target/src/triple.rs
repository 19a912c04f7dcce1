//! What a target triple says about the processor and the platform.

use crate::Target;
use crate::generated::targets::{ARM_VERSION_FEATURES, ARM_VERSIONS};
use crate::storage::Span;

const APPLE_SYSTEMS: [&str; 7] = ["darwin", "ios", "macos", "tvos", "watchos", "xros", "driverkit"];
const WINDOWS_SYSTEMS: [&str; 4] = ["windows", "win32", "mingw", "cygwin"];

#[derive(Clone, Copy)]
pub struct Triple<'a>(pub &'a str);

impl<'a> Triple<'a> {
    fn architecture(self) -> &'a str {
        self.0.split_once('-').map_or(self.0, |(architecture, _)| architecture)
    }

    pub fn target(self) -> Option<Target> {
        match self.architecture() {
            "lanai" => Some(Target::Lanai),
            "hexagon" => Some(Target::Hexagon),
            _ => self.arm_version().map(|_| Target::Arm),
        }
    }

    /// `v7em` for `thumbebv7em`, and empty for a bare `arm`.
    pub fn arm_version(self) -> Option<&'a str> {
        let architecture = self.architecture();
        if architecture.starts_with("xscale") {
            return Some("v5te");
        }
        let rest = architecture.strip_prefix("arm").or(architecture.strip_prefix("thumb"))?;
        let version = rest.strip_prefix("eb").or(rest.strip_suffix("eb")).unwrap_or(rest);
        (version.is_empty() || version.starts_with('v')).then_some(version)
    }

    /// The feature that stands for the ARM version: `armv7e-m`.
    pub fn arm_version_feature(self) -> Option<&'static str> {
        let all = Span(0, ARM_VERSIONS.ends.len() as u16);
        ARM_VERSIONS.find(all, self.arm_version()?).map(|id| ARM_VERSION_FEATURES.get(id))
    }

    pub fn is_thumb(self) -> bool {
        self.0.starts_with("thumb")
    }

    pub fn is_big_endian(self) -> bool {
        self.architecture().contains("eb") || self.target() == Some(Target::Lanai)
    }

    pub fn is_darwin(self) -> bool {
        self.names_any(&APPLE_SYSTEMS)
    }

    pub fn is_mach_o(self) -> bool {
        self.0.ends_with("macho") || (self.is_darwin() && !self.0.ends_with("elf"))
    }

    pub fn is_windows(self) -> bool {
        self.names_any(&WINDOWS_SYSTEMS)
    }

    /// Triples often leave out the vendor, so the system may be any later part.
    fn names_any(self, systems: &[&str]) -> bool {
        self.0.split('-').skip(1).any(|part| systems.iter().any(|name| part.starts_with(name)))
    }
}
