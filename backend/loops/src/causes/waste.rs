//! What still wastes time in a loop that has vectors.

use passlens_ir::{Op, Value};

use super::{Case, Finding, rules};
use crate::copies::Copy;

const MOST_NAMES: usize = 8;

pub fn all(copy: &Copy, case: Option<&Case>) -> Vec<Finding> {
    [spills(copy, case), tuple_move(copy), overlap_check(copy, case)]
        .into_iter()
        .flatten()
        .collect()
}

fn spills(copy: &Copy, case: Option<&Case>) -> Option<Finding> {
    let count = Some(copy.spills).filter(|&count| count > 0)?;
    let deed = match count {
        1 => "One instruction of the loop spills or reloads".into(),
        _ => format!("{count} instructions of the loop spill or reload"),
    };
    let names = case.map(live_throughout).unwrap_or_default();
    let more = names
        .len()
        .checked_sub(MOST_NAMES + 1)
        .map_or(String::new(), |it| format!(" and {} more", it + 1));
    let crowd = match &names[..names.len().min(MOST_NAMES)] {
        [] => String::new(),
        names => format!("; {}{more} stay in registers all through it", names.join(", ")),
    };
    let reason = format!("{deed}, for want of registers{crowd}.");
    Some(Finding::new(&rules::SPILLS, reason).by("greedy"))
}

/// The variables that iterations hand on, then those that come from outside.
fn live_throughout(case: &Case) -> Vec<String> {
    let subject = &case.subject;
    let is_phi = |&inst: &_| matches!(subject.op(inst), Op::Phi(_));
    let phis = subject.function.insts_of(subject.header()).take_while(is_phi).map(Value::Inst);
    let operands = subject
        .insts
        .iter()
        .filter(|it| !is_phi(it) && !case.counting.contains(it))
        .flat_map(|&it| subject.op(it).operands());
    let outside = operands.filter(|value| value.as_inst().is_none_or(|it| !subject.holds(it)));
    let mut names = vec![];
    // Counters and pointers have registers of their own kind.
    let is_data = |value: &Value| {
        subject.element(subject.type_of(*value)).is_some()
            && value.as_inst().is_none_or(|it| !case.counting.contains(&it))
    };
    for value in phis.chain(outside).filter(is_data) {
        let named = match value {
            Value::Param(index) => subject.function.params[index as usize].name.clone(),
            Value::Inst(inst) => subject.variable(inst, inst),
            _ => None,
        };
        names.extend(named.map(|name| format!("`{name}`")).filter(|it| !names.contains(it)));
    }
    names
}

fn tuple_move(copy: &Copy) -> Option<Finding> {
    let found = copy.tuple_move.as_ref()?;
    let (place, what) = if found.is_inside {
        ("In each round", "a value")
    } else {
        ("After the loop", "its result")
    };
    let reason = format!(
        "{place}, `{}` only moves {what} into a tuple of consecutive registers, for `{}`.",
        found.copy, found.user
    );
    Some(Finding::new(&rules::TUPLE_MOVE, reason).by("greedy"))
}

fn overlap_check(copy: &Copy, case: Option<&Case>) -> Option<Finding> {
    let case = case.filter(|_| copy.has_overlap_check)?;
    let pairs = || case.accesses.pairs().map(|pair| [pair.0, pair.1]);
    let pair = case.accesses.overlapping().next().or_else(|| pairs().next())?;
    let reason = format!(
        "{} may overlap, so a check runs before the loop, and a scalar \
         loop is kept for when they do.",
        case.both(pair)
    );
    Some(Finding::new(&rules::OVERLAP_CHECK, reason))
}
