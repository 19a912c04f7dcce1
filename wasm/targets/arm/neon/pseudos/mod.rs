//! `arm-pseudo`: pseudos that hid a constraint from the register allocator become real.
//!
//! A `vld3` needs three consecutive registers, so until allocation it defines one tuple. Other
//! pseudos keep a sequence in one piece, so that no spill can come between its instructions.
//!
//! ```text
//! before                          after
//! $r0 = MOVi32imm 0x12345678      $r0 = MOVi16 0x5678
//!                                 $r0 = MOVTi16 $r0, 0x1234
//! ```
//!
//! The pass is one walk. For each instruction:
//!
//! 1. `expand` picks the module for its opcode, if it is a pseudo.
//! 2. That module writes the real instructions before it, with its flags and implicit operands.
//! 3. `expand_all` removes the pseudo, and records the reason.

mod address;
mod call;
mod conditional;
mod constant;
mod exchange;
mod live_ins;
pub mod rules;
mod scalar;
mod secure;
mod select;
mod shape;
mod structure;
mod transfer;

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_mir::Function;
use passlens_pass::Context;

use crate::arm::neon::expansion::{Expansion, Outcome, expand_all};

pub fn run(function: &mut Function, context: &mut Context) -> Outcome<()> {
    let mut addresses = address::Addresses::default();
    expand_all(function, context, |x| expand(x, &mut addresses))
}

fn expand(x: &mut Expansion, addresses: &mut address::Addresses) -> Outcome<Option<Reason>> {
    let opcode = x.pseudo.opcode;
    if let Some(shape) = shape::Shape::of(opcode) {
        return structure::expand(x, &shape).map(Some);
    } else if let Some(real) = conditional::real_move(opcode) {
        return conditional::expand(x, real).map(Some);
    }
    let reason = match opcode {
        op::VTBL3Pseudo => transfer::table(x, op::VTBL3, 3),
        op::VTBL4Pseudo => transfer::table(x, op::VTBL4, 4),
        op::VTBX3Pseudo => transfer::table(x, op::VTBX3, 3),
        op::VTBX4Pseudo => transfer::table(x, op::VTBX4, 4),
        op::VLDMQIA => transfer::load_quad(x),
        op::VSTMQIA => transfer::store_quad(x),
        op::MQQPRLoad | op::MQQPRStore => transfer::mve_tuple(x, 4),
        op::MQQQQPRLoad | op::MQQQQPRStore => transfer::mve_tuple(x, 8),
        op::VBSPd => select::expand(x, [op::VBITd, op::VBIFd, op::VBSLd, op::VORRd]),
        op::VBSPq => select::expand(x, [op::VBITq, op::VBIFq, op::VBSLq, op::VORRq]),
        op::MOVi32imm | op::MOVCCi32imm | op::t2MOVi32imm | op::t2MOVCCi32imm => constant::word(x),
        op::tMOVi32imm => constant::bytewise(x),
        op::tLEApcrelJT if x.function.jump_tables.kind != "inline" => constant::bytewise(x),
        op::MOV_ga_pcrel | op::MOV_ga_pcrel_ldr | op::t2MOV_ga_pcrel => addresses.by_moves(x),
        op::LDRLIT_ga_abs
        | op::LDRLIT_ga_pcrel
        | op::LDRLIT_ga_pcrel_ldr
        | op::tLDRLIT_ga_abs
        | op::tLDRLIT_ga_pcrel
        | op::t2LDRLIT_ga_pcrel => addresses.by_literal(x),
        op::tLDRpci_pic => address::pooled(x, op::tLDRpci),
        op::t2LDRpci_pic => address::pooled(x, op::t2LDRpci),
        op::TCRETURNdi | op::TCRETURNri | op::TCRETURNrinotr12 => call::tail(x),
        op::TPsoft | op::tTPsoft => call::thread_pointer(x, addresses),
        op::LSRs1 | op::ASRs1 | op::RRX => scalar::shift_by_one(x),
        op::SUBS_PC_LR => scalar::exception_return(x),
        op::LOADDUAL | op::STOREDUAL => scalar::pair(x),
        op::CMP_SWAP_8
        | op::CMP_SWAP_16
        | op::CMP_SWAP_32
        | op::CMP_SWAP_64
        | op::tCMP_SWAP_8
        | op::tCMP_SWAP_16
        | op::tCMP_SWAP_32 => exchange::expand(x),
        op::tBXNS_RET => secure::leave(x),
        op::tBLXNS_CALL => secure::call(x),
        op::BL_PUSHLR | op::tBL_PUSHLR => call::profiler(x),
        op::t2CALL_BTI => call::returning_twice(x),
        op::Int_eh_sjlj_dispatchsetup => call::long_jump_landing(x),
        _ => return Ok(None),
    };
    reason.map(Some)
}
