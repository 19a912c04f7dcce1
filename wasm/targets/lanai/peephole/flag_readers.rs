//! Who reads the flags of a compare, and whether they can do without it.

use crate::lanai::reg::SR;
use passlens_base::trace::Reason;
use passlens_mir::{BlockId, Function, InstId};
use passlens_pass::Refusal;

use super::compare::Fold;
use super::rules;
use crate::lanai::Condition;

pub struct Reader {
    pub inst: InstId,
    /// The operand before `$sr`. A quirk of LLVM's `optimizeCompareInstr`: it takes that operand
    /// for a condition, whatever the instruction.
    pub condition: Option<Condition>,
}

pub struct FlagReaders {
    pub readers: Vec<Reader>,
    /// The next instruction of the block that sets the flags.
    pub overwriter: Option<InstId>,
}

impl FlagReaders {
    pub fn after(function: &Function, compare: InstId) -> Self {
        let mut readers = vec![];
        for id in function.insts_after(compare) {
            let inst = &function[id];
            for (index, operand) in inst.operands.iter().enumerate() {
                let flags = operand.as_reg().filter(|operand| operand.reg == SR);
                if operand.clobbers(SR) || flags.is_some_and(|flags| flags.is_def()) {
                    return Self { readers, overwriter: Some(id) };
                }
                if flags.is_some() {
                    let code = index.checked_sub(1).and_then(|index| inst.imm_at(index));
                    readers
                        .push(Reader { inst: id, condition: code.and_then(Condition::from_code) });
                }
            }
        }
        Self { readers, overwriter: None }
    }

    /// The first reason to keep the compare.
    pub fn objection(&self, function: &Function, fold: &Fold) -> Result<Option<Reason>, Refusal> {
        for reader in &self.readers {
            let name = function[reader.inst].opcode.name();
            let condition = reader.condition.ok_or_else(|| {
                Refusal(format!(
                    "`{name}` reads a compare's flags without a condition code before `$sr`, where \
                     LLVM's behaviour is undefined"
                ))
            })?;
            let objection = match fold.subtraction {
                Some(_) => never_holds(name, condition),
                None => needs_more_than_the_result(function, fold, name, condition),
            };
            if let Some(reason) = objection {
                return Ok(Some(reason.about([fold.compare, reader.inst, fold.producer])));
            }
        }
        let block = function.block_of(fold.compare);
        let live_out = self.overwriter.is_none().then(|| live_out(function, block)).flatten();
        Ok(live_out.map(|reason| reason.about([fold.compare, fold.producer])))
    }
}

fn never_holds(reader: &str, condition: Condition) -> Option<Reason> {
    (condition == Condition::NEVER).then(|| {
        Reason::declined(
            &rules::COMPARE_NEVER_CONDITION,
            format!(
                "The compare stays: `{reader}` has the condition {condition}, at which LLVM \
                gives up."
            ),
        )
        .with_remedy(format!("Remove the `{reader}`, whose condition never holds."))
    })
}

fn needs_more_than_the_result(
    function: &Function,
    fold: &Fold,
    reader: &str,
    condition: Condition,
) -> Option<Reason> {
    (!condition.follows_from_result()).then(|| {
        let (producer, flags) = (function[fold.producer].opcode.name(), condition.flags());
        Reason::declined(
            &rules::COMPARE_NEEDS_CARRY_OR_OVERFLOW,
            format!(
                "The compare stays: `{reader}` tests {condition}, which reads {flags}, and \
                `{producer}` would match the compare only in Z and N."
            ),
        )
    })
}

fn live_out(function: &Function, block: BlockId) -> Option<Reason> {
    let successor = function[block].successors().find(|&next| function[next].has_live_in(SR))?;
    let label = function[successor].label();
    Some(
        Reason::declined(
            &rules::COMPARE_FLAGS_LIVE_OUT,
            format!(
                "The compare stays: its flags are live into `{label}`, where the pass does not \
            look at how they are tested."
            ),
        )
        .with_remedy(format!(
            "`{label}` would have to do its own compare, and not list `$sr` as live-in."
        )),
    )
}
