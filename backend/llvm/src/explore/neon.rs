//! Debian's LLVM gives ARMv7 processors no NEON by default, so code that expects it fails there.

use passlens_engine::{Invocation, Notice};

use crate::install::Installation;

const SIGNS_OF_NEON: [&str; 6] = [" x i", " x float>", " x double>", "llvm.arm.neon", "qpr", "$q"];

pub fn notice(
    llvm: &Installation,
    call: &Invocation,
    triple: Option<&str>,
    source: &str,
) -> Option<Notice> {
    let architecture = triple?.split('-').next()?;
    let modes = ["armeb", "arm", "thumbeb", "thumb"];
    let version = modes.iter().find_map(|mode| architecture.strip_prefix(mode))?;
    let has_neon_upstream = match call.value("mcpu").filter(|cpu| *cpu != "generic") {
        Some(cpu) => is_armv7_with_neon(cpu),
        None => matches!(version, "v7" | "v7a" | "v7s" | "v7k" | "v7ve" | "v7l"),
    };
    let is_settled = call.list("mattr").any(|it| it.ends_with("neon")) || source.contains("+neon");
    let wants_neon = SIGNS_OF_NEON.iter().any(|sign| source.contains(sign));
    (has_neon_upstream && wants_neon && !is_settled && llvm.lacks_neon_default()).then(|| {
        let message = format!(
            "{} gives this processor no NEON, though stock LLVM does: Debian changes that default. \
             Add `-mattr=+neon`.",
            llvm.info.title
        );
        Notice::new("debian-neon", message)
    })
}

fn is_armv7_with_neon(cpu: &str) -> bool {
    let number = cpu.strip_prefix("cortex-a").and_then(|number| number.parse::<u32>().ok());
    number.is_some_and(|number| number <= 17) || matches!(cpu, "swift" | "krait")
}
