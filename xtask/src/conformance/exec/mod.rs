//! The interpreter, against emulators and against the passes that it checks.

mod aarch64;
mod cases;
mod compiled;
mod edits;
mod lli;
mod operations;
mod passes;
mod qemu;
mod rewrites;
mod steps;
mod wrong;

pub use rewrites::alive2_pairs;

use super::Suite;

pub const SUITES: &[Suite] = &[
    Suite { name: "exec-cases", run: cases::run },
    Suite { name: "exec-passes", run: passes::run },
    Suite { name: "exec-edits", run: edits::run },
    Suite { name: "exec-qemu", run: qemu::run },
    Suite { name: "exec-lli", run: lli::run },
    Suite { name: "exec-rewrites", run: rewrites::run },
    Suite { name: "exec-lanai", run: compiled::lanai },
    Suite { name: "exec-intrinsics", run: compiled::intrinsics },
    Suite { name: "exec-pipeline", run: compiled::pipeline },
    Suite { name: "exec-steps", run: steps::run },
    Suite { name: "exec-aarch64-qemu", run: qemu::aarch64 },
    Suite { name: "exec-aarch64-steps", run: aarch64::steps },
    Suite { name: "exec-aarch64-edits", run: aarch64::edits },
];
