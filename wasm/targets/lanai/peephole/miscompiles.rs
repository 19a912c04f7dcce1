//! Folds that LLVM makes although they are wrong. The pass makes them too, and warns.

use std::collections::HashMap;

use crate::lanai::reg::SR;
use passlens_base::trace::Reason;
use passlens_mir::{Function, InstId, print_reg};

use super::compare::Fold;
use super::flag_readers::FlagReaders;
use super::rules;
use super::select::Moved;
use super::window::Difference;
use crate::lanai::Condition;

pub fn wrong_flags(function: &Function, fold: &Fold, readers: &FlagReaders) -> Option<Reason> {
    let warning = swapped_subtraction(function, fold, readers)
        .or_else(|| predicated_producer(function, fold, readers))
        .or_else(|| unchecked_producer(function, fold, readers))
        .or_else(|| carry_consumer(function, fold, readers))?;
    Some(warning.about([fold.producer, fold.compare]))
}

fn first_reader(
    readers: &FlagReaders,
    is_hurt: fn(Condition) -> bool,
) -> Option<(InstId, Condition)> {
    let mut conditions = readers.readers.iter().filter_map(|r| Some((r.inst, r.condition?)));
    conditions.find(|&(_, condition)| is_hurt(condition))
}

fn is_swapped(function: &Function, fold: &Fold) -> bool {
    fold.subtraction.is_some_and(|sub| Difference::of(&function[sub]) != Some(fold.difference))
}

fn swapped_subtraction(function: &Function, fold: &Fold, readers: &FlagReaders) -> Option<Reason> {
    let (reader, condition) = first_reader(readers, |condition| !condition.is_symmetric())
        .filter(|_| is_swapped(function, fold))?;
    let [left, right] =
        [0, 1].map(|index| print_reg(function, function[fold.compare].reg_at(index)));
    let name = function[reader].opcode.name();
    let message = format!(
        "LLVM miscompiles this: the flags are now those of `{right} - {left}`, not `{left} \
            - {right}`, but `{name}` still tests {condition}."
    );
    Some(Reason::warning(&rules::COMPARE_SWAPPED_OPERANDS, message).about([reader]))
}

fn predicated_producer(function: &Function, fold: &Fold, readers: &FlagReaders) -> Option<Reason> {
    let producer = &function[fold.producer];
    let predicate =
        Condition::from_code(producer.imm_at(producer.opcode.first_predicate_operand()?)?)?;
    let (reader, _) = first_reader(readers, |condition| !condition.flags().is_empty())
        .filter(|_| predicate != Condition::ALWAYS)?;
    let (name, value) = (producer.opcode.name(), print_reg(function, producer.reg_at(0)));
    let message = format!(
        "LLVM miscompiles this: `{name}` runs only on {predicate}, and otherwise the flags \
            do not describe `{value}`."
    );
    Some(Reason::warning(&rules::COMPARE_PREDICATED_PRODUCER, message).about([reader]))
}

/// A quirk of LLVM's `LanaiInstrInfo::optimizeCompareInstr`: with both `x = op …` and `SUB x, 0` at
/// hand, it checks the second and rewrites the first.
fn unchecked_producer(function: &Function, fold: &Fold, readers: &FlagReaders) -> Option<Reason> {
    let subtraction = fold.subtraction.filter(|&sub| sub != fold.producer)?;
    let mut unchecked = function.insts_after(fold.producer).take_while(|&inst| inst != subtraction);
    let victim = unchecked
        .find(|&inst| function[inst].reads(SR) || function[inst].modifies(SR))
        .or_else(|| Some(first_reader(readers, |condition| !condition.follows_from_result())?.0))?;
    let [checked, producer, name] =
        [subtraction, fold.producer, victim].map(|inst| function[inst].opcode.name());
    let message = format!(
        "LLVM miscompiles this: it checks the fold for the `{checked}` of 0 but applies it \
            to the earlier `{producer}`, which `{name}` would have ruled out."
    );
    Some(Reason::warning(&rules::COMPARE_UNCHECKED_PRODUCER, message).about([victim]))
}

/// `ADDC` and `SUBB` take in the carry whatever their condition, which LLVM's
/// `optimizeCompareInstr` overlooks.
fn carry_consumer(function: &Function, fold: &Fold, readers: &FlagReaders) -> Option<Reason> {
    let keeps_carry = fold.subtraction == Some(fold.producer) && !is_swapped(function, fold);
    let takes_carry = |&inst: &InstId| {
        ["ADDC", "SUBB"].iter().any(|family| function[inst].opcode.name().starts_with(family))
    };
    let mut later = readers.readers.iter().map(|reader| reader.inst).chain(readers.overwriter);
    let consumer = later.find(takes_carry).filter(|_| !keeps_carry)?;
    let [name, producer] = [consumer, fold.producer].map(|inst| function[inst].opcode.name());
    let message = format!(
        "LLVM miscompiles this: `{name}` takes in the compare's carry, and `{producer}` \
            sets a different one."
    );
    Some(Reason::warning(&rules::COMPARE_CARRY_CONSUMER, message).about([consumer]))
}

/// An instruction that sinks to a select may pass the `killed` use of one of its operands.
pub fn stale_kills(function: &Function, moved: &[Moved]) -> Vec<Reason> {
    if moved.is_empty() {
        return vec![];
    }
    let positions: HashMap<InstId, usize> = function.all_insts().zip(0..).collect();
    let mut kills = HashMap::new();
    for inst in function.all_insts() {
        for operand in function[inst].uses().filter(|operand| operand.is_kill()) {
            kills.entry((operand.reg, function.block_of(inst))).or_insert(inst);
        }
    }
    let stale = |&Moved { inst, from }: &Moved| {
        let block = function.block_of(inst);
        let (register, killer) = [1, 2].into_iter().find_map(|index| {
            let register = function[inst].reg_at(index);
            let earlier =
                kills.get(&(register, block)).filter(|k| positions[*k] < positions[&inst]);
            let left_behind = kills.get(&(register, from)).filter(|_| from != block);
            Some((print_reg(function, register), *earlier.or(left_behind)?))
        })?;
        let [name, killer_name] = [inst, killer].map(|inst| function[inst].opcode.name());
        let message = format!(
            "LLVM leaves a wrong kill flag: `{name}` now reads `{register}` after \
                `{killer_name}` has `killed` it."
        );
        Some(Reason::warning(&rules::SELECT_STALE_KILL, message).about([killer, inst]))
    };
    moved.iter().filter_map(stale).collect()
}
