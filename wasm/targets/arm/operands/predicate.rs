//! Conditions, block masks and MVE predicates.

use crate::arm::op;

use super::Site;
use crate::arm::instructions::vector::{self, Arm};
use crate::arm::instructions::{BlockMask, Condition};
use crate::arm::words::counted;

pub fn explain(site: Site) -> Option<String> {
    site.declared()?;
    let explainers =
        [it_block, vpt_block, lane_condition, vector_predicate, condition, flag_setting];
    explainers.iter().find_map(|explain| explain(site))
}

fn describe(condition: Condition) -> String {
    format!("`{}`, {}", condition.suffix(), condition.meaning())
}

fn it_block(site: Site) -> Option<String> {
    let then = Condition::decode(site.inst.imm_at(0).filter(|_| site.inst.opcode == op::t2IT)?)?;
    if site.index == 0 {
        return Some(format!("The block's condition: {}.", describe(then)));
    }
    let mask = BlockMask::decode(site.imm()?)?;
    let suffix =
        |arm| if arm == Arm::Else { then.opposite().unwrap_or(then) } else { then }.suffix();
    let conditions: Vec<_> =
        mask.arms().into_iter().map(|arm| format!("`{}`", suffix(arm))).collect();
    Some(format!(
        "The mask of `I{}`: it covers {}, run on {}.",
        mask.letters(),
        counted(conditions.len(), "instruction"),
        conditions.join(", "),
    ))
}

fn vpt_block(site: Site) -> Option<String> {
    let value = site.imm().filter(|_| site.index == 0 && vector::opens_block(site.inst))?;
    let Some(mask) = BlockMask::decode(value) else {
        return Some("Not a block mask: those run from 1 to 15.".into());
    };
    let arms = mask.arms();
    let mnemonic = if site.inst.opcode == op::MVE_VPST { "VPS" } else { "VP" };
    let lanes = match arms.contains(&Arm::Else) {
        true => "`T` runs on the lanes that are on in `$vpr`, and `E` on the others",
        false => "only the lanes that are on in `$vpr` take part",
    };
    let covered = counted(arms.len(), "instruction");
    Some(format!("The mask of `{mnemonic}{}`: it covers {covered}; {lanes}.", mask.letters()))
}

/// A condition that is an input of the operation, not a predicate on it.
fn lane_condition(site: Site) -> Option<String> {
    let condition = describe(Condition::decode(site.imm().filter(|_| site.index == 3)?)?);
    if vector::is_vcmp(site.inst) || vector::is_vpt(site.inst) {
        return Some(format!(
            "A lane is on where the first value is, against the second, {condition}."
        ));
    }
    let otherwise = match site.inst.opcode {
        op::t2CSEL => "",
        op::t2CSINC => " plus one",
        op::t2CSINV => ", inverted",
        op::t2CSNEG => ", negated",
        _ => return None,
    };
    Some(format!("Takes the first source on {condition}, and otherwise the second{otherwise}."))
}

fn vector_predicate(site: Site) -> Option<String> {
    let predicate = vector::predicate(site.inst)?;
    let arm = vector::arm(site.inst);
    let text = match site.index.checked_sub(predicate.arm)? {
        0 if arm == Arm::None => {
            "Not in a VPT block: all lanes run, unless the loop is tail-predicated."
        }
        0 if arm == Arm::Then => "Then: runs on the lanes that are on in the mask.",
        0 => "Else: runs on the lanes that are off in the mask.",
        1 if site.is_no_reg() => "No lane mask.",
        1 => "The lane mask: 16 bits, one for each byte of a vector.",
        2 if site.is_no_reg() => "Not tied to a loop counter.",
        2 => "The loop counter: reading it keeps the instruction inside its loop.",
        3 if site.inst.reg_operand(site.index)?.is_undef() => {
            "The source of the lanes that are off; `undef`, so they may hold anything."
        }
        _ => "The source of the lanes that are off: the result keeps these.",
    };
    Some(text.into())
}

fn condition(site: Site) -> Option<String> {
    site.declared().filter(|declared| declared.is_predicate())?;
    Some(match site.imm() {
        Some(code) => match Condition::decode(code)? {
            Condition::Al => "Condition `al`: always.".into(),
            other => format!("Condition {}: runs only if the flags say so.", describe(other)),
        },
        None if site.is_no_reg() => "No flags are read: the instruction always runs.".into(),
        None => "The flags that the condition tests.".into(),
    })
}

fn flag_setting(site: Site) -> Option<String> {
    site.declared().filter(|declared| declared.is_optional_def())?;
    let text = match site.is_no_reg() {
        true => "Leaves the flags alone; `$cpsr` here would make it the `S` form.",
        false => "Sets the flags: this is the `S` form.",
    };
    Some(text.into())
}
