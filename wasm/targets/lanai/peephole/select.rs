//! Replaces a select by the instruction that computes one of its arms, predicated.

use crate::lanai::reg::SR;
use passlens_base::trace::{Reason, Rule, RuleCheck, RuleStatus};
use passlens_mir::{
    BlockId, Function, Inst, InstId, Operand, Reg, RegFlags, RegOperand, print_reg,
};
use passlens_pass::{Context, Refusal};

use super::rules;
use crate::lanai::Condition;

const IF_TRUE: usize = 1;
const IF_FALSE: usize = 2;
const CONDITION: usize = 3;

/// A predicated instruction, and the block in which it used to be computed.
pub struct Moved {
    pub inst: InstId,
    pub from: BlockId,
}

/// Why an arm cannot be predicated.
struct Obstacle {
    rule: &'static Rule,
    clause: String,
    remedy: String,
    culprit: Option<InstId>,
}

pub fn fold(
    function: &mut Function,
    select: InstId,
    context: &mut Context,
) -> Result<Option<Moved>, Refusal> {
    let arm = |index| predicable_definition(function, function[select].reg_at(index));
    let (definition, kept_arm) = match (arm(IF_TRUE), arm(IF_FALSE)) {
        (Ok(definition), _) => (definition, IF_FALSE),
        (_, Ok(definition)) => (definition, IF_TRUE),
        (Err(if_true), Err(if_false)) => {
            context.reason(declined(select, [if_true, if_false]));
            return Ok(None);
        }
    };
    let condition = function[select].imm_at(CONDITION).and_then(Condition::from_code);
    let condition =
        condition.ok_or_else(|| Refusal::new("a `SELECT` has no valid condition code"))?;
    let condition = if kept_arm == IF_TRUE { condition.opposite() } else { condition };
    let kept = share_class_with_result(function, select, kept_arm)?;

    let from = function.block_of(definition);
    let mut predicated = predicate(function, definition, select, condition, kept);
    if from != function.block_of(select) {
        // The select may be in a loop that the definition was outside of.
        predicated.clear_kill_flags();
    }
    let inst = function.replace(select, predicated);
    function.remove(definition);

    let [value, kept] = [function[definition].reg_at(0), kept.reg].map(|r| print_reg(function, r));
    let name = function[inst].opcode.name();
    let message = format!(
        "Only the select uses `{value}`, so its `{name}` takes the select's place, runs on \
            {condition}, and otherwise leaves `{kept}`."
    );
    context.reason(
        Reason::applied(&rules::SELECT_PREDICATED, message).about([inst, select, definition]),
    );
    Ok(Some(Moved { inst, from }))
}

/// The arm that stays gets the result's register, so the result has to fit its class.
fn share_class_with_result(
    function: &mut Function,
    select: InstId,
    arm: usize,
) -> Result<RegOperand, Refusal> {
    let mut constrain = || {
        let kept = *function[select].reg_operand(arm)?;
        let class = function.class_of(kept.reg.virt()?)?;
        function.constrain_class(function[select].reg_at(0).virt()?, class).and(Some(kept))
    };
    constrain().ok_or_else(|| {
        Refusal::new(
            "a `SELECT` that would fold names a physical register, where LLVM's behaviour \
            is undefined",
        )
    })
}

fn predicate(
    function: &Function,
    definition: InstId,
    select: InstId,
    condition: Condition,
    kept: RegOperand,
) -> Inst {
    let opcode = function[definition].opcode;
    let sources =
        function[definition].operands.iter().take(opcode.first_predicate_operand().unwrap_or(0));
    let mut inst = function
        .derive(select, opcode)
        .made_from([definition])
        .def(function[select].reg_at(0))
        .operands(sources.skip(1))
        .imm(condition.code())
        .operands(function[select].implicit_operands())
        .operand(RegOperand { flags: kept.flags | RegFlags::IMPLICIT, ..kept });
    inst.tie(0, inst.operands.len() - 1);
    inst
}

fn predicable_definition(function: &Function, arm: Reg) -> Result<InstId, Obstacle> {
    let value = print_reg(function, arm);
    let Some((arm, definition)) = arm.virt().and_then(|reg| Some((reg, function.def_of(reg)?)))
    else {
        return Err(Obstacle {
            rule: &rules::SELECT_NO_DEFINITION,
            clause: format!("`{value}` has no single definition"),
            remedy: "compute the arm into a virtual register".into(),
            culprit: None,
        });
    };
    let inst = &function[definition];
    let name = inst.opcode.name();
    let (rule, clause, remedy) = if !inst.opcode.is_predicable() {
        (
            &rules::SELECT_NOT_PREDICABLE,
            format!("`{value}` comes from `{name}`, which cannot be predicated"),
            format!("compute `{value}` with a register-register ALU instruction"),
        )
    } else if function.only_use_of(arm).is_none() {
        (
            &rules::SELECT_OTHER_USES,
            format!("`{value}` has other uses, which need it on every path"),
            format!("leave the select as the only use of `{value}`"),
        )
    } else if let Some(pin) = inst.operands.iter().skip(1).find_map(|o| pinned_by(function, o)) {
        (
            &rules::SELECT_PINNED,
            format!("the `{name}` of `{value}` cannot move because it {pin}"),
            format!("compute `{value}` from virtual registers alone, without the flags"),
        )
    } else if inst.has_side_effects() {
        (
            &rules::SELECT_SIDE_EFFECTS,
            format!("`{value}` comes from `{name}`, which LLVM declares to have side effects"),
            format!("compute `{value}` with something other than `{name}`"),
        )
    } else {
        return Ok(definition);
    };
    Err(Obstacle { rule, clause, remedy, culprit: Some(definition) })
}

/// How an operand ties its instruction to the place where it is.
fn pinned_by(function: &Function, operand: &Operand) -> Option<String> {
    let Some(operand) = operand.as_reg() else {
        return matches!(operand, Operand::Frame(_)).then(|| "names a stack slot".into());
    };
    let name = print_reg(function, operand.reg);
    match operand.reg {
        Reg::Phys(SR) if operand.is_def() => Some("sets the flags".into()),
        Reg::Phys(SR) => Some("already reads the flags".into()),
        Reg::Phys(_) => Some(format!("names the physical register `{name}`")),
        _ if operand.tied_to.is_some() => Some(format!("is tied to `{name}`")),
        _ => (operand.is_def() && !operand.is_dead()).then(|| format!("also defines `{name}`")),
    }
}

fn declined(select: InstId, arms: [Obstacle; 2]) -> Reason {
    let [if_true, if_false] = &arms;
    let mut reason = Reason::declined(
        &rules::SELECT_NO_PREDICABLE_ARM,
        format!("The select stays: {}, and {}.", if_true.clause, if_false.clause),
    )
    .with_remedy(format!("Either {}, or {}.", if_true.remedy, if_false.remedy));
    reason = reason.about([select]).about(arms.iter().filter_map(|arm| arm.culprit));
    let check = |(arm, side): (Obstacle, &str)| {
        let message = format!("The {side} arm: {}.", arm.clause);
        let about = arm.culprit.into_iter().collect();
        RuleCheck { about, ..RuleCheck::new(arm.rule, RuleStatus::Failed, message) }
    };
    reason.checklist = arms.into_iter().zip(["true", "false"]).map(check).collect();
    reason
}
