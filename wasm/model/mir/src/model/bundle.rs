//! Puts a `BUNDLE` over instructions, which sums up what they read and write.

use std::collections::BTreeSet;

use passlens_isa::{RegUnit, op};

use crate::{At, Function, Inst, InstFlags, InstId, MemOperand, Reg, RegFlags, RegOperand};

/// Bundles from `first` up to `end`, or to the end of the block. Returns the head.
pub fn close_bundle(function: &mut Function, first: InstId, end: Option<InstId>) -> InstId {
    let rest = function.insts_after(first).take_while(|&inst| Some(inst) != end);
    let members: Vec<_> = [first].into_iter().chain(rest).collect();
    let mut summary = Summary::default();
    for &member in &members {
        summary.add(&mut function[member]);
    }
    let insts = || members.iter().map(|&member| &function[member]);
    let frame = InstFlags::FRAME_SETUP | InstFlags::FRAME_DESTROY;
    let head = Inst { debug_location: debug_location(function, &members), ..Inst::new(op::BUNDLE) }
        .operands(summary.defs.into_iter().chain(summary.uses))
        .with_flags(insts().fold(InstFlags::empty(), |all, inst| all | (inst.flags & frame)))
        .with_memory(memory(insts()))
        .made_from([first]);
    let head = function.insert(At::Before(first), head);
    members.into_iter().for_each(|member| function.set_inside_bundle(member, true));
    head
}

#[derive(Default)]
struct Summary {
    defs: Vec<RegOperand>,
    uses: Vec<RegOperand>,
    /// What holds a value that was made in the bundle.
    written: BTreeSet<RegUnit>,
}

impl Summary {
    /// Also marks the instruction's reads of values from inside the bundle.
    fn add(&mut self, inst: &mut Inst) {
        if inst.is_debug() {
            return;
        }
        for operand in inst.reg_operands_mut().filter(|it| it.is_use() && !it.reg.is_none()) {
            self.read(operand);
        }
        inst.defs().for_each(|operand| self.write(operand));
    }

    fn read(&mut self, operand: &mut RegOperand) {
        let units = operand.reg.phys().map_or(&[][..], |reg| reg.units());
        if units.iter().all(|unit| self.written.contains(unit)) {
            operand.flags |= RegFlags::INTERNAL;
            let def = self.defs.iter_mut().find(|def| def.reg == operand.reg);
            def.into_iter().for_each(|def| def.flags |= RegFlags::DEAD.when(operand.is_kill()));
        } else {
            let first_flags = operand.flags & RegFlags::UNDEF;
            entry(&mut self.uses, operand.reg, first_flags).flags |= operand.flags & RegFlags::KILL;
        }
    }

    fn write(&mut self, operand: &RegOperand) {
        let is_first = self.defs.iter().all(|def| def.reg != operand.reg);
        if is_first && !operand.is_dead() {
            self.written.extend(operand.reg.phys().into_iter().flat_map(|reg| reg.units()));
        }
        entry(&mut self.defs, operand.reg, RegFlags::DEF)
            .flags
            .set(RegFlags::DEAD, operand.is_dead());
    }
}

fn entry(list: &mut Vec<RegOperand>, reg: Reg, first_flags: RegFlags) -> &mut RegOperand {
    let position = list.iter().position(|operand| operand.reg == reg).unwrap_or_else(|| {
        list.push(RegOperand::new(reg, first_flags | RegFlags::IMPLICIT));
        list.len() - 1
    });
    &mut list[position]
}

/// The first location that names a line, or else the last.
fn debug_location(function: &Function, members: &[InstId]) -> Option<String> {
    let located = || members.iter().copied().filter(|&it| function[it].debug_location.is_some());
    let with_line = located().find(|&inst| function.debug_line(inst) != Some(0));
    function[with_line.or(located().next_back())?].debug_location.clone()
}

/// Nothing is known of the bundle's accesses if nothing is of one member's.
fn memory<'a>(insts: impl Iterator<Item = &'a Inst>) -> Vec<MemOperand> {
    let accesses = insts.filter(|inst| inst.may_load() || inst.may_store());
    let lists: Vec<_> = accesses.map(|inst| &inst.memory).collect();
    match &lists[..] {
        [first, rest @ ..] if lists.iter().all(|list| !list.is_empty()) => {
            let others = rest.iter().filter(|list| *list != first);
            [first].into_iter().chain(others).flat_map(|list| list.iter().cloned()).collect()
        }
        _ => vec![],
    }
}
