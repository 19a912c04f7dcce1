//! RISC-V, in 32 and 64 bits.

mod architecture;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;

pub use names::{TARGET, class, reg, sub};
use passlens_mir::MirRules;
use passlens_syntax::listing::TargetSyntax;

use crate::{Backend, Toolkit};

pub struct RiscV;

impl Backend for RiscV {}
impl MirRules for RiscV {}
impl TargetSyntax for RiscV {}
impl Toolkit for RiscV {}
