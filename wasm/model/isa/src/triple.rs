//! What a target triple says about the processor and the platform.

const APPLE_SYSTEMS: [&str; 7] = ["darwin", "ios", "macos", "tvos", "watchos", "xros", "driverkit"];
const WINDOWS_SYSTEMS: [&str; 4] = ["windows", "win32", "mingw", "cygwin"];

#[derive(Clone, Copy)]
pub struct Triple<'a>(pub &'a str);

impl<'a> Triple<'a> {
    pub fn architecture(self) -> &'a str {
        self.0.split_once('-').map_or(self.0, |(architecture, _)| architecture)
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
    pub fn names_any(self, systems: &[&str]) -> bool {
        self.0.split('-').skip(1).any(|part| systems.iter().any(|name| part.starts_with(name)))
    }
}
