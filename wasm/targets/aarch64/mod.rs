//! AArch64.

mod architecture;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod intrinsics;
mod semantics;

pub use names::{TARGET, class, reg, sub};
use passlens_mir::MirRules;
use passlens_syntax::listing::TargetSyntax;

use crate::{Backend, Toolkit};

pub struct AArch64;

impl Backend for AArch64 {
    const PROCESSOR: Option<&'static dyn passlens_exec::Processor> = Some(&Self);
}

impl MirRules for AArch64 {}
impl TargetSyntax for AArch64 {}
impl Toolkit for AArch64 {}
