//! RISC-V, of which only the tables are known. They say which registers overlap, what a call
//! preserves and which instructions branch.

use passlens_isa::{Architecture, Probe, Triple};
use passlens_mir::MirRules;
use passlens_syntax::listing::TargetSyntax;

use crate::{Backend, Toolkit};

pub struct RiscV;

impl Backend for RiscV {}
impl MirRules for RiscV {}
impl TargetSyntax for RiscV {}
impl Toolkit for RiscV {}

impl Architecture for RiscV {
    fn name(&self) -> &'static str {
        "RISCV"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        matches!(triple.architecture(), "riscv32" | "riscv64")
    }

    fn probe(&self) -> Probe {
        Probe { triple: "riscv64", cpu: "generic-rv64", features: "+f,+d,+v", wants_names: false }
    }
}
