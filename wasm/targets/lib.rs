//! The targets. Each is one folder, which implements [`Backend`], and one row of the registry.
//!
//! The crates above reach a target only through its traits, so a program starts with [`install`].

mod backend;
mod registry;
mod review;

pub use backend::{Backend, CodeGenerator, Preset, RegisterFile, Toolkit};
pub use registry::{install, install_for_mir, install_for_running, install_for_views, toolkit};
pub use review::{LoopPass, LoopStep, Review};

// The generated ids hold a target's place here, so `./dev tables` follows any change of order.
registry::rows! {
    lanai::Lanai,
    arm::Arm,
    hexagon::Hexagon,
    riscv::RiscV,
    aarch64::AArch64,
    x86::X86,
}
