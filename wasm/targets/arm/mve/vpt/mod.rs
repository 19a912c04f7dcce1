//! `arm-mve-vpt`: gathers predicated instructions into VPT blocks of up to four, and bundles them.
//!
//! An MVE instruction has no field for its predicate. A `VPST` before it says how many instructions
//! run under the mask, and a `VPT` also makes that mask with a compare.
//!
//! ```text
//! before                                after
//! $vpr = MVE_VCMPs32 $q0, $q1, 12       BUNDLE {
//!                                         MVE_VPTv4s32 8, $q0, $q1, 12
//! $q2 = MVE_VORR $q0, $q0, 1, $vpr        $q2 = MVE_VORR $q0, $q0, 1, $vpr
//!                                       }
//! ```
//!
//! From each predicated instruction that is in no block yet:
//!
//! 1. Take it and the predicated instructions that follow, up to four.
//! 2. Where a `VPNOT` comes next and those after it fit, take them as the other arm.
//! 3. Open the block with a `VPT` if the compare can move there, and otherwise with a `VPST`.
//! 4. Bundle the block, so that later passes keep it together.

pub mod rules;

use crate::arm::ArmSubtarget;
use crate::arm::{op, reg};
use passlens_base::trace::Reason;
use passlens_mir::{At, Function, InstId, Operand, RegFlags};
use passlens_pass::{Context, Refusal};

use crate::arm::instructions::vector::{self, Arm};
use crate::arm::instructions::{self, BlockMask};
use crate::arm::words::{counted, located, name, register};

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    if !context.subtarget.is_thumb2() || !context.subtarget.has("mve") {
        return Ok(());
    }
    instructions::refuse_malformed(function)?;
    instructions::refuse_virtual_registers(function)?;
    refuse_bundled(function)?;
    for block in function.blocks().to_vec() {
        let mut cursor = function.first_inst(block);
        while let Some(inst) = cursor {
            cursor = function.next_inst(inst);
            if is_predicated(function, inst) {
                cursor = form_block(function, inst, context);
            }
        }
    }
    Ok(())
}

fn is_predicated(function: &Function, inst: InstId) -> bool {
    vector::arm(&function[inst]) != Arm::None
}

fn refuse_bundled(function: &Function) -> Result<(), Refusal> {
    let is_bundled = |&it: &InstId| function.is_inside_bundle(it) && is_predicated(function, it);
    function.all_insts().find(is_bundled).map_or(Ok(()), |inst| {
        Err(Refusal(format!("{} is in a bundle already", located(function, inst))))
    })
}

/// Consecutive predicated instructions. Debug instructions among and after them do not count.
struct Run {
    members: Vec<InstId>,
    next: Option<InstId>,
}

impl Run {
    fn from(function: &Function, first: Option<InstId>, most: usize) -> Self {
        let all = std::iter::successors(first, |&inst| function.next_inst(inst));
        let mut code = all.filter(|&inst| !function[inst].is_debug()).peekable();
        let predicated = std::iter::from_fn(|| code.next_if(|&it| is_predicated(function, it)));
        Self { members: predicated.take(most).collect(), next: code.next() }
    }

    fn is_cut_short(&self, function: &Function) -> bool {
        self.next.is_some_and(|next| is_predicated(function, next))
    }
}

/// Returns the instruction after the block.
fn form_block(function: &mut Function, first: InstId, context: &mut Context) -> Option<InstId> {
    let Run { mut members, mut next } = Run::from(function, Some(first), BlockMask::LONGEST);
    let mut arms = vec![Arm::Then; members.len()];
    let mut notes = vec![];
    while let Some(vpnot) = next.filter(|&it| function[it].opcode == op::MVE_VPNOT) {
        let inverted =
            Run::from(function, function.next_inst(vpnot), BlockMask::LONGEST - arms.len());
        if inverted.is_cut_short(function) {
            notes.push(no_room(vpnot, arms.len()));
            break;
        } else if inverted.members.is_empty() {
            break;
        }
        let arm = if arms.last() == Some(&Arm::Then) { Arm::Else } else { Arm::Then };
        notes.push(absorb_vpnot(function, vpnot, &inverted.members, arm));
        arms.extend(inverted.members.iter().map(|_| arm));
        members.extend(inverted.members);
        next = inverted.next;
    }

    let mask = BlockMask::of(arms);
    let (opener, note) = open(function, first, mask);
    let head = passlens_mir::close_bundle(function, opener, next);
    let message = format!(
        "{} opens a block of {} (`{}`), bundled so that nothing comes between them.",
        name(function, opener),
        counted(members.len(), "predicated instruction"),
        mask.letters(),
    );
    context.reason(Reason::applied(&rules::BLOCK, message).about([opener, head]).about(members));
    note.into_iter().chain(notes).for_each(|note| context.reason(note));
    next
}

fn absorb_vpnot(function: &mut Function, vpnot: InstId, inverted: &[InstId], arm: Arm) -> Reason {
    function.remove(vpnot);
    for &inst in inverted {
        if let Some(predicate) = vector::predicate(&function[inst]) {
            function[inst].operands[predicate.arm] = Operand::Imm(arm as i64);
        }
    }
    let message = "The `VPNOT` goes: the block inverts the mask itself when it changes arms.";
    Reason::applied(&rules::ELSE, message).about([vpnot]).about(inverted.iter().copied())
}

fn no_room(vpnot: InstId, taken: usize) -> Reason {
    let message = format!(
        "The `VPNOT` stays: the block before it has {} of four, and those after it do not all fit.",
        counted(taken, "instruction")
    );
    Reason::declined(&rules::BLOCK_FULL, message).about([vpnot])
}

/// Puts a VPT before `first` if a compare can move there, and otherwise a VPST.
fn open(function: &mut Function, first: InstId, mask: BlockMask) -> (InstId, Option<Reason>) {
    let compare = match movable_compare(function, first) {
        Some(Ok(found)) => found,
        other => {
            let vpst = function.derive(first, op::MVE_VPST).imm(mask.encode());
            return (function.insert(At::Before(first), vpst), other.and_then(Result::err));
        }
    };
    let (compare, opcode) = compare;
    let comparison = &function[compare].operands[1..=vector::COMPARE_CONDITION];
    let vpt = function.derive(first, opcode).imm(mask.encode()).operands(comparison);
    let vpt = function.insert(At::Before(first), vpt.made_from([compare]));
    let compared = vector::COMPARED.map(|index| function[compare].reg_at(index));
    let passed: Vec<_> = function.insts_after(compare).take_while(|&it| it != first).collect();
    for inst in passed {
        let uses = function[inst].reg_operands_mut().filter(|operand| operand.is_use());
        let kills = uses.filter(|operand| compared.iter().any(|reg| reg.overlaps(operand.reg)));
        kills.for_each(|operand| operand.flags.remove(RegFlags::KILL));
    }
    function.remove(compare);
    let message = "The compare moves into the `VPT`: nothing between them uses the mask or \
                   changes what is compared.";
    (vpt, Some(Reason::applied(&rules::FOLD_COMPARE, message).about([compare, vpt])))
}

/// `None` unless the last thing to touch the mask is a compare.
fn movable_compare(
    function: &Function,
    first: InstId,
) -> Option<Result<(InstId, passlens_isa::Opcode), Reason>> {
    let earlier = || function.insts_before(first).filter(|&inst| !function.is_inside_bundle(inst));
    let compare =
        earlier().find(|&it| function[it].modifies(reg::VPR) || function[it].reads(reg::VPR))?;
    let opcode = vector::vpt_for(&function[compare])?;
    let compared = vector::COMPARED.map(|index| function[compare].reg_at(index));
    let overwrite = earlier().take_while(|&inst| inst != compare).find_map(|inst| {
        Some((inst, compared.into_iter().find(|&reg| function[inst].modifies(reg))?))
    });
    let Some((inst, reg)) = overwrite else { return Some(Ok((compare, opcode))) };
    let message = format!(
        "The compare cannot move into the block's opener: {} overwrites {} on the way.",
        name(function, inst),
        register(function, reg),
    );
    Some(Err(Reason::declined(&rules::COMPARE_STAYS, message).about([inst, compare])))
}
