//! Reuses or inverts the last constant mask instead of moving another into the mask register.

use std::collections::BTreeSet;

use crate::arm::{class, op};
use passlens_base::trace::Reason;
use passlens_isa::op::COPY;
use passlens_mir::{At, BlockId, Function, InstId, VReg};

use super::{is_mask, rules, vpnot};
use crate::arm::instructions::vector;

/// A mask that is copied from an immediate in a general register.
#[derive(Clone, Copy)]
struct Constant {
    bits: u32,
    copy: InstId,
    source: VReg,
    load: InstId,
}

impl Constant {
    fn of(function: &Function, mask: VReg) -> Option<Self> {
        let copy = function.def_of(mask).filter(|&def| function[def].opcode == COPY)?;
        let source =
            Some(function[copy].reg_at(1)).filter(|&reg| !is_mask(function, reg))?.virt()?;
        let load = function.def_of(source)?;
        let is_immediate = matches!(function[load].opcode, op::t2MOVi | op::t2MOVi16);
        let bits = function[load].imm_at(1).filter(|_| is_immediate)? as u32;
        (bits != u32::MAX).then_some(Self { bits, copy, source, load })
    }

    /// The instructions that nothing needs once `mask` has lost a reader.
    fn leftovers(self, function: &Function, mask: VReg) -> Vec<InstId> {
        let is_shown = |reg| !function.debug_uses_of(reg).is_empty();
        if function.is_used(mask) || is_shown(mask) {
            return vec![];
        }
        let is_private = function.only_use_of(self.source).is_some() && !is_shown(self.source);
        [self.copy].into_iter().chain(is_private.then_some(self.load)).collect()
    }
}

pub fn reuse(function: &mut Function, block: BlockId) -> Vec<Reason> {
    let (mut reasons, mut dead) = (vec![], BTreeSet::new());
    let mut last: Option<(VReg, u32)> = None;
    for inst in function.insts(block).collect::<Vec<_>>() {
        let Some(predicate) = vector::predicate(&function[inst]) else { continue };
        let Some(mask) = function[inst].reg_at(predicate.mask).virt() else { continue };
        let Some(constant) = Constant::of(function, mask) else {
            last = None;
            continue;
        };
        let bits = constant.bits;
        let (new_mask, reason) = match last {
            Some((earlier, same)) if earlier != mask && same == bits => {
                function.clear_kill_flags(earlier);
                let message = format!(
                    "The mask `{bits:#06x}` is still in the mask register, and is used again."
                );
                (earlier, Reason::applied(&rules::SAME_CONSTANT, message))
            }
            Some((earlier, inverse)) if inverse == !bits & 0xffff => {
                function.clear_kill_flags(earlier);
                let inverted = function.new_vreg(class::VCCR);
                let made = vpnot(function, inst, inverted, earlier.into());
                let made = function.insert(At::Before(inst), made);
                let message = format!(
                    "The mask `{bits:#06x}` is the inverse of the last one, so a `VPNOT` makes it."
                );
                (inverted, Reason::applied(&rules::INVERSE_CONSTANT, message).about([made]))
            }
            _ => {
                last = Some((mask, bits));
                continue;
            }
        };
        function[inst]
            .reg_operand_mut(predicate.mask)
            .into_iter()
            .for_each(|it| it.set_reg(new_mask));
        let leftovers = constant.leftovers(function, mask);
        dead.extend(&leftovers);
        reasons.push(reason.about([inst]).about(leftovers));
        last = Some((new_mask, bits));
    }
    dead.into_iter().for_each(|inst| function.remove(inst));
    reasons
}
