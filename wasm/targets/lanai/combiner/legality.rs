//! Which update of its base an access can take over.

use crate::lanai::{op, reg::R0};
use passlens_base::trace::Reason;
use passlens_mir::{Function, Inst, InstId, MemFlags, Reg, print_reg};

use super::rules;
use crate::lanai::address::{self, ALU_CODE, BASE, OFFSET, VALUE};

/// Where the update is, seen from the access.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

pub struct Merge {
    pub access: InstId,
    pub update: InstId,
    pub step: i64,
    pub side: Side,
}

/// Whether it is `reg = op reg, …`.
pub fn is_update_of(inst: &Inst, reg: Reg) -> bool {
    let computes = inst.opcode.def_count() == 1 && !inst.opcode.may_load();
    computes && !reg.is_none() && inst.reg_at(0) == reg && inst.reg_at(1) == reg
}

pub fn has_zero_offset(access: &Inst) -> bool {
    access.imm_at(OFFSET) == Some(0) || access.reg_at(OFFSET) == R0
}

/// `follows_a_merge` is for the instruction right after a merged one.
pub fn find_merge(
    function: &Function,
    access: InstId,
    follows_a_merge: bool,
) -> Result<Merge, Box<Reason>> {
    let about_access = |mut reason: Reason| {
        reason.about.insert(0, access);
        Box::new(reason)
    };
    if let Some(reason) = unsuitable_access(function, &function[access]) {
        return Err(about_access(reason));
    }
    let base = function[access].reg_at(BASE);
    let sides = [Side::Before, Side::After];
    let neighbours = sides.map(|side| Some((side, nearest_mention(function, access, side)?)));
    let mut objection = None;
    for (side, update) in neighbours.into_iter().flatten() {
        if !is_update_of(&function[update], base) {
            continue;
        }
        let found = step(function, access, update).and_then(|step| {
            let merge = Merge { access, update, step, side };
            overlooked(function, &merge, follows_a_merge)
                .map_or(Ok(merge), |reason| Err(reason.into()))
        });
        match found {
            Ok(merge) => return Ok(merge),
            Err(reason) => objection = Some(reason.about([update])),
        }
    }
    let blockers = neighbours.into_iter().flatten().map(|(_, inst)| inst);
    Err(about_access(
        objection.unwrap_or_else(|| used_in_between(function, access).about(blockers)),
    ))
}

fn unsuitable_access(function: &Function, access: &Inst) -> Option<Reason> {
    let (name, base) = (access.opcode.name(), print_reg(function, access.reg_at(BASE)));
    let (rule, cause) = match &access.memory[..] {
        [] | [_, _, ..] => (
            &rules::UNDESCRIBED_ACCESS,
            "without exactly one memory operand, it may be volatile".to_owned(),
        ),
        [memory] if memory.flags.contains(MemFlags::VOLATILE) || !memory.orderings.is_empty() => {
            (&rules::VOLATILE, "it is volatile or atomic".to_owned())
        }
        _ if access.imm_at(ALU_CODE).is_none_or(address::updates_base) => {
            (&rules::ALREADY_UPDATES, format!("it already updates `{base}`"))
        }
        _ if access.reg_at(VALUE) == access.reg_at(BASE) => {
            (&rules::VALUE_IS_BASE, format!("`{base}` is both its value and its base"))
        }
        _ => return None,
    };
    Some(Reason::declined(rule, format!("`{name}` stays: {cause}.")))
}

/// The nearest instruction that names the base or the offset register. LLVM's
/// `findClosestSuitableAluInstr` looks no further.
fn nearest_mention(function: &Function, access: InstId, side: Side) -> Option<InstId> {
    let address = [BASE, OFFSET].map(|index| function[access].reg_at(index));
    let mentions = |&id: &InstId| {
        let mut regs = function[id].reg_operands().map(|operand| operand.reg);
        let counts = !function[id].is_debug() && !function.is_inside_bundle(id);
        counts && regs.any(|reg| !reg.is_none() && address.contains(&reg))
    };
    match side {
        Side::Before => function.insts_before(access).find(mentions),
        Side::After => function.insts_after(access).find(mentions),
    }
}

/// What the update adds to the base, if the access can add the same.
fn step(function: &Function, access: InstId, update: InstId) -> Result<i64, Box<Reason>> {
    let (access, update) = (&function[access], &function[update]);
    let (name, range) = (access.opcode.name(), address::offset_range(access.opcode));
    let is_addition = update.opcode == op::ADD_I_LO && update.operands.len() == 3;
    let reason = match (update.imm_at(2).filter(|_| is_addition), access.imm_at(OFFSET)) {
        (None, _) => Reason::declined(
            &rules::NOT_AN_ADDITION,
            format!(
                "`{name}` stays: `{}` updates its base, and only a plain `ADD_I_LO` of a number is \
                 ever merged.",
                update.opcode.name()
            ),
        ),
        (Some(step), _) if access.reg_at(OFFSET) == R0 => return Ok(step),
        (Some(step), Some(offset)) if offset == step => return Ok(step),
        (Some(step), Some(0)) if range.contains(&step) => return Ok(step),
        (Some(step), Some(0)) => Reason::declined(
            &rules::STEP_TOO_LARGE,
            format!("`{name}` stays: a step of {step} does not fit its offset field."),
        )
        .with_remedy(format!("The step would have to be at most {}.", range.end())),
        (Some(step), _) => Reason::declined(
            &rules::OTHER_OFFSET,
            format!(
                "`{name}` stays: its one offset field cannot hold both its own offset and the \
                step of {step}."
            ),
        )
        .with_remedy(format!("Its offset would have to be 0 or {step}.")),
    };
    Err(reason.into())
}

/// Two quirks of LLVM's: `combineMemAluInBasicBlock` skips the instruction after a merge, and
/// `findClosestSuitableAluInstr` never looks at the first instruction of a block.
fn overlooked(function: &Function, merge: &Merge, follows_a_merge: bool) -> Option<Reason> {
    let name = function[merge.access].opcode.name();
    if follows_a_merge {
        return Some(Reason::declined(
            &rules::FOLLOWS_A_MERGE,
            format!(
                "`{name}` stays, although it could merge: LLVM skips the instruction after \
                each merge."
            ),
        ));
    }
    function.previous_inst(merge.update).is_none().then(|| {
        Reason::declined(
            &rules::FIRST_IN_BLOCK,
            format!(
                "`{name}` stays, although it could merge: LLVM's search backwards never looks \
                at a block's first instruction."
            ),
        )
    })
}

fn used_in_between(function: &Function, access: InstId) -> Reason {
    let (name, base) =
        (function[access].opcode.name(), print_reg(function, function[access].reg_at(BASE)));
    Reason::declined(
        &rules::USED_IN_BETWEEN,
        format!(
            "`{name}` stays: another instruction names a register of its address before an \
            update of `{base}` is reached."
        ),
    )
    .with_remedy(format!("Move the update of `{base}` next to the access."))
}

/// Merges that LLVM makes although they are wrong.
pub fn miscompile(function: &Function, merge: &Merge) -> Option<Reason> {
    let (access, step) = (&function[merge.access], merge.step);
    let base = print_reg(function, access.reg_at(BASE));
    if merge.side == Side::Before && !has_zero_offset(access) {
        let message = format!(
            "LLVM miscompiles this: the access was {step} past the updated `{base}`, and \
                is now at `{base}` itself."
        );
        return Some(Reason::warning(&rules::OFFSET_LOST, message));
    }
    (!address::offset_range(access.opcode).contains(&step)).then(|| {
        let message =
            format!("LLVM miscompiles this: the step of {step} does not fit the offset field.");
        Reason::warning(&rules::STEP_OVERFLOWS, message)
    })
}
