//! x86, in its 32-bit and 64-bit modes.

mod architecture;
mod intrinsics;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;

pub use names::{TARGET, class, reg, sub};
use passlens_exec::Intrinsics;
use passlens_mir::MirRules;
use passlens_syntax::listing::TargetSyntax;

use crate::{Backend, Toolkit};

pub struct X86;

impl Backend for X86 {
    const INTRINSICS: Option<Intrinsics> = Some(intrinsics::run);
}

impl MirRules for X86 {}
impl TargetSyntax for X86 {}
impl Toolkit for X86 {}
