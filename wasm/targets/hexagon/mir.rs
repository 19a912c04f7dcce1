//! Hexagon's MIR beyond its tables, and how it changed since LLVM 3.9.

use passlens_isa::Opcode;
use passlens_mir::{Addition, Change, Filler, Inst, MirRules};

use super::reg::{D15, R29, R30};
use super::{Hexagon, op};

const RENAMED: &[(&str, u8, Opcode)] = &[
    ("JMPret", 4, op::PS_jmpret),
    ("TFR_PdTrue", 4, op::PS_true),
    ("TFR_PdFalse", 4, op::PS_false),
    ("TFR_FI", 4, op::PS_fi),
    ("TCRETURNi", 4, op::PS_tailcall_i),
    ("CALLv3nr", 4, op::PS_call_nr),
];

impl MirRules for Hexagon {
    fn know_old_releases(&self) -> bool {
        true
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        match inst.opcode {
            op::J2_jump => Some(false),
            op::J2_jumpt | op::J2_jumpf => Some(true),
            _ => None,
        }
    }

    fn renamed_opcodes(&self) -> &'static [(&'static str, u8, Opcode)] {
        RENAMED
    }

    fn retired_opcodes(&self) -> &'static [(&'static str, u8)] {
        &[("PS_vloadrwu_ai", 10), ("PS_vstorerwu_ai", 10)]
    }

    fn renamed_part(&self, name: &str) -> Option<&'static str> {
        Some(match name.trim_end_matches("128b") {
            "subreg_loreg" => "isub_lo",
            "subreg_hireg" => "isub_hi",
            "vectorregs" => "hvxvr",
            "vecdblregs" => "hvxwr",
            "vecpredregs" => "hvxqr",
            _ => return None,
        })
    }

    fn addition(&self, opcode: Opcode) -> Option<Addition> {
        use Filler::{Def, Use, Zero};
        let (change, position, fillers): (_, _, &[Filler]) = match opcode {
            op::ADJCALLSTACKDOWN => (Change::CallFrameOperand, 1, &[Zero]),
            op::S2_allocframe => (Change::FrameOperands, 0, &[Def(R29), Use(R29)]),
            op::L4_return | op::L2_deallocframe => {
                (Change::FrameOperands, 0, &[Def(D15), Use(R30)])
            }
            _ => return None,
        };
        Some(Addition { change, position, fillers })
    }
}
