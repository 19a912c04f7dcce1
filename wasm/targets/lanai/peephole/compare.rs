//! Removes a compare, by letting an earlier instruction set the flags in its place.

use crate::lanai::{op, reg::SR};
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Function, InstId, Operand, Reg, RegFlags, print_reg};
use passlens_pass::{Context, Refusal};

use super::flag_readers::FlagReaders;
use super::miscompiles;
use super::rules;
use super::window::{Difference, Subtrahend, Window};

/// A compare, and the instruction that could stand in for it.
pub struct Fold {
    pub compare: InstId,
    pub difference: Difference,
    pub producer: InstId,
    /// A `SUB` of the compare's own operands. It is the producer, unless the compare is with zero.
    pub subtraction: Option<InstId>,
}

pub fn fold(
    function: &mut Function,
    compare: InstId,
    window: &mut Window,
    context: &mut Context,
) -> Result<(), Refusal> {
    let (fold, opcode) = match find(function, compare, window) {
        Ok(found) => found,
        Err(reason) => {
            context.reason(*reason);
            return Ok(());
        }
    };
    let readers = FlagReaders::after(function, compare);
    if let Some(reason) = readers.objection(function, &fold)? {
        context.reason(reason);
        return Ok(());
    }
    context.reason(folded(function, &fold, opcode));
    if let Some(warning) = miscompiles::wrong_flags(function, &fold, &readers) {
        context.reason(warning);
    }
    let producer = &mut function[fold.producer];
    producer.opcode = opcode;
    if !producer.defines(SR) {
        producer.add_operand(Operand::register(SR, RegFlags::IMPLICIT | RegFlags::DEF));
    }
    function.remove(compare);
    window.note_flag_setter(fold.producer);
    Ok(())
}

fn find(
    function: &Function,
    compare: InstId,
    window: &Window,
) -> Result<(Fold, Opcode), Box<Reason>> {
    let difference = virtual_operands(function, compare)?;
    // A quirk of LLVM's `optimizeCompareInstr`: for an immediate in the upper half, it searches for
    // a `SUB` only if the immediate is 0 and the compared value is defined in this block.
    let own_definition = definition_compared_with_zero(function, difference, window);
    let searches = difference.opcode != op::SUB_I_HI || own_definition.is_some();
    let subtraction = window.subtraction(function, difference);
    let Some(producer) = own_definition.or(subtraction.filter(|_| searches)) else {
        return Err(no_producer(function, compare, difference, subtraction).into());
    };
    let fold = Fold { compare, difference, producer, subtraction };
    let opcode = flag_setting_form(function, &fold)?;
    flags_are_untouched(function, &fold, window)?;
    Ok((fold, opcode))
}

fn virtual_operands(function: &Function, compare: InstId) -> Result<Difference, Box<Reason>> {
    let inst = &function[compare];
    let is_defined = |reg: Reg| reg.virt().is_some_and(|reg| function.def_of(reg).is_some());
    let opaque = match Difference::of(inst) {
        None => "a symbol".to_owned(),
        Some(Difference { left, .. }) if !is_defined(left) => {
            format!("`{}`", print_reg(function, left))
        }
        Some(Difference { right: Subtrahend::Reg(right @ Reg::Phys(_)), .. }) => {
            format!("`{}`", print_reg(function, right))
        }
        Some(difference) => return Ok(difference),
    };
    let reason = Reason::declined(
        &rules::COMPARE_OPAQUE_OPERAND,
        format!("The compare stays: the pass cannot look up how {opaque} is computed."),
    );
    Err(reason.about([compare]).into())
}

fn definition_compared_with_zero(
    function: &Function,
    difference: Difference,
    window: &Window,
) -> Option<InstId> {
    let definition = function.def_of(difference.left.virt()?)?;
    (difference.right == Subtrahend::Imm(0) && window.has(definition)).then_some(definition)
}

fn no_producer(
    function: &Function,
    compare: InstId,
    difference: Difference,
    ignored_subtraction: Option<InstId>,
) -> Reason {
    let left = print_reg(function, difference.left);
    let definition = difference.left.virt().and_then(|reg| function.def_of(reg));
    let (reason, other) = match (difference.right, definition) {
        (Subtrahend::Reg(right), _) => (no_subtraction(&left, &print_reg(function, right)), None),
        (Subtrahend::Imm(0), Some(definition)) => {
            let block = function[function.block_of(definition)].label();
            (defined_elsewhere(&left, &block), Some(definition))
        }
        _ if difference.opcode == op::SUB_I_HI => (upper_immediate(), ignored_subtraction),
        (Subtrahend::Imm(value), _) => (not_with_zero(&left, value), definition),
    };
    reason.about([compare]).about(other)
}

fn no_subtraction(left: &str, right: &str) -> Reason {
    Reason::declined(
        &rules::COMPARE_NO_SUBTRACTION,
        format!(
            "The compare stays: no `SUB_R` before it in the block subtracts `{left}` and \
            `{right}`."
        ),
    )
    .with_remedy(format!("The block would have to compute `{left} - {right}` before the compare."))
}

fn defined_elsewhere(value: &str, block: &str) -> Reason {
    Reason::declined(
        &rules::COMPARE_OTHER_BLOCK,
        format!(
            "The compare stays: `{value}` is computed in `{block}`, and flags are not carried \
            between blocks."
        ),
    )
    .with_remedy(format!("Compute `{value}` in the compare's own block."))
}

fn upper_immediate() -> Reason {
    Reason::declined(
        &rules::COMPARE_UPPER_IMMEDIATE,
        "The compare stays: LLVM does not look for a subtraction that matches `SFSUB_F_RI_HI`.",
    )
}

fn not_with_zero(left: &str, value: i64) -> Reason {
    Reason::declined(
        &rules::COMPARE_NOT_WITH_ZERO,
        format!(
            "The compare stays: it is with {value}, and the instruction that computes `{left}` \
            can only give the flags of a compare with 0."
        ),
    )
    .with_remedy(format!(
        "Compare with 0, or compute `SUB_I_LO {left}, {value}` earlier in the block."
    ))
}

fn flag_setting_form(function: &Function, fold: &Fold) -> Result<Opcode, Box<Reason>> {
    let opcode = function[fold.producer].opcode;
    flag_setting_variant(opcode).ok_or_else(|| {
        let (value, name) = (print_reg(function, fold.difference.left), opcode.name());
        let trouble = match opcode {
            op::SHL_R => "which LLVM does not turn into `SHL_F_R`",
            _ if opcode.implicit_defs().contains(&SR) => "whose flags LLVM does not reuse",
            _ => "which has no form that sets the flags",
        };
        let reason = Reason::declined(
            &rules::COMPARE_NO_FLAG_FORM,
            format!("The compare stays: `{value}` comes from `{name}`, {trouble}."),
        )
        .with_remedy(format!(
            "`{value}` would have to come straight from a plain add, subtract, logical \
                operation or shift."
        ));
        reason.about([fold.compare, fold.producer]).into()
    })
}

fn flags_are_untouched(
    function: &Function,
    fold: &Fold,
    window: &Window,
) -> Result<(), Box<Reason>> {
    // A quirk of LLVM's `optimizeCompareInstr`: it looks back no further than a matching `SUB`, and
    // takes that `SUB`'s own use of the flags for an obstacle.
    let predicated = fold.subtraction.filter(|&sub| function[sub].reads(SR));
    let between = window.flag_access_after(fold.subtraction.unwrap_or(fold.producer));
    let producer = function[fold.producer].opcode.name();
    let (reason, obstacle) = match (between, predicated) {
        (None, None) => return Ok(()),
        (None, Some(sub)) => {
            let message =
                "The compare stays: the `SUB_R` of its operands is predicated, so it may not run.";
            (Reason::declined(&rules::COMPARE_PREDICATED_SUBTRACTION, message), sub)
        }
        (Some(obstacle), _) => {
            let name = function[obstacle].opcode.name();
            let verb = if function[obstacle].modifies(SR) { "overwrites" } else { "still reads" };
            let reason = Reason::declined(
                &rules::COMPARE_FLAGS_IN_BETWEEN,
                format!(
                    "The compare stays: `{name}` {verb} the flags between `{producer}` and the \
                    compare."
                ),
            )
            .with_remedy(format!("Move `{producer}` below `{name}`."));
            (reason, obstacle)
        }
    };
    Err(reason.about([fold.compare, obstacle]).about(between.and(Some(fold.producer))).into())
}

fn folded(function: &Function, fold: &Fold, opcode: Opcode) -> Reason {
    let (old, new) = (function[fold.producer].opcode.name(), opcode.name());
    let reason = if fold.subtraction == Some(fold.producer) {
        let message = format!(
            "`{old}` already subtracts the compare's operands, so it becomes `{new}` and \
                the compare goes."
        );
        Reason::applied(&rules::COMPARE_SAME_SUBTRACTION, message)
    } else {
        let value = print_reg(function, fold.difference.left);
        let message = format!(
            "`{old}` becomes `{new}`, which sets the flags as it computes `{value}`, so \
                the compare with 0 goes."
        );
        Reason::applied(&rules::COMPARE_WITH_ZERO, message)
    };
    reason.about([fold.producer, fold.compare])
}

/// The form that also sets the flags. A quirk of LLVM's `flagSettingOpcodeVariant`: it has none for
/// `SHL_R`.
fn flag_setting_variant(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        op::ADD_R => op::ADD_F_R,
        op::ADD_I_LO => op::ADD_F_I_LO,
        op::ADD_I_HI => op::ADD_F_I_HI,
        op::ADDC_R => op::ADDC_F_R,
        op::ADDC_I_LO => op::ADDC_F_I_LO,
        op::ADDC_I_HI => op::ADDC_F_I_HI,
        op::SUB_R => op::SUB_F_R,
        op::SUB_I_LO => op::SUB_F_I_LO,
        op::SUB_I_HI => op::SUB_F_I_HI,
        op::SUBB_R => op::SUBB_F_R,
        op::SUBB_I_LO => op::SUBB_F_I_LO,
        op::SUBB_I_HI => op::SUBB_F_I_HI,
        op::AND_R => op::AND_F_R,
        op::AND_I_LO => op::AND_F_I_LO,
        op::AND_I_HI => op::AND_F_I_HI,
        op::OR_R => op::OR_F_R,
        op::OR_I_LO => op::OR_F_I_LO,
        op::OR_I_HI => op::OR_F_I_HI,
        op::XOR_R => op::XOR_F_R,
        op::XOR_I_LO => op::XOR_F_I_LO,
        op::XOR_I_HI => op::XOR_F_I_HI,
        op::SL_I => op::SL_F_I,
        op::SA_I => op::SA_F_I,
        op::SRL_R => op::SRL_F_R,
        op::SRA_R => op::SRA_F_R,
        _ => return None,
    })
}
