//! Checks an allocation without knowing how it was found.
//!
//! It runs the function symbolically. Each physical lane and each word of a spill slot holds a set
//! of names: the lanes of the original's registers whose current value it has. An original
//! instruction has to find each operand's name in the register that it was given, and puts its
//! result's name there alone. Copies, spills and reloads carry sets from place to place. Where
//! paths meet, a place keeps the names that it has on all of them.

use std::collections::{BTreeMap, BTreeSet};

use passlens_isa::op;
use passlens_mir::{BlockId, FrameIndex, Function, Inst, InstId, Operand, Reg, RegOperand, VReg};

use crate::arm::codegen::lanes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Physical(u32),
    Virtual(VReg, u32),
    Slot(FrameIndex, u32),
}

#[derive(Clone, Default, PartialEq)]
struct State {
    /// Where each name's value is. A name that is absent is undefined, and as good as anywhere.
    places: BTreeMap<Cell, BTreeSet<Cell>>,
    names: BTreeMap<Cell, BTreeSet<Cell>>,
}

impl State {
    fn add(&mut self, name: Cell, place: Cell) {
        self.places.entry(name).or_default().insert(place);
        self.names.entry(place).or_default().insert(name);
    }

    fn forget(&mut self, name: Cell) {
        for place in self.places.remove(&name).unwrap_or_default() {
            self.names.entry(place).or_default().remove(&name);
        }
    }

    fn overwrite(&mut self, place: Cell, names: impl IntoIterator<Item = Cell>) {
        for name in self.names.remove(&place).unwrap_or_default() {
            self.places.entry(name).or_default().remove(&place);
        }
        names.into_iter().for_each(|name| self.add(name, place));
    }

    fn carry(&mut self, from: &[Cell], to: &[Cell]) {
        let sets: Vec<_> =
            from.iter().map(|place| self.names.get(place).cloned().unwrap_or_default()).collect();
        to.iter().zip(sets).for_each(|(&place, names)| self.overwrite(place, names));
    }

    fn rename(&mut self, from: &[Cell], to: &[Cell]) {
        let sets: Vec<_> = from.iter().map(|name| self.places.get(name).cloned()).collect();
        for (&name, places) in to.iter().zip(sets) {
            self.forget(name);
            if let Some(places) = places {
                self.places.entry(name).or_default();
                places.into_iter().for_each(|place| self.add(name, place));
            }
        }
    }

    fn meet(&self, other: &Self) -> Self {
        let mut met = Self::default();
        for (&name, places) in self.places.iter().chain(&other.places) {
            let is_there = |place: &&Cell| {
                [self, other]
                    .iter()
                    .all(|side| side.places.get(&name).is_none_or(|all| all.contains(place)))
            };
            met.places.entry(name).or_default();
            places.iter().filter(is_there).for_each(|&place| met.add(name, place));
        }
        met
    }
}

fn cells(function: &Function, operand: &RegOperand) -> Vec<Cell> {
    match operand.reg {
        Reg::Virt(reg) => {
            let lanes = function.class_of(reg).map(|class| lanes::of_part(class, operand.sub_reg));
            lanes.into_iter().flatten().map(|lane| Cell::Virtual(reg, lane)).collect()
        }
        other => other
            .phys()
            .and_then(lanes::of_register)
            .into_iter()
            .flatten()
            .map(Cell::Physical)
            .collect(),
    }
}

fn cells_at(function: &Function, inst: &Inst, position: usize) -> Vec<Cell> {
    inst.reg_operand(position).map(|operand| cells(function, operand)).unwrap_or_default()
}

/// The registers that some block reads before it has written them whole.
fn inherited(function: &Function) -> BTreeSet<VReg> {
    let mut inherited = BTreeSet::new();
    for &block in function.blocks() {
        let mut written = BTreeSet::new();
        for inst in function.insts(block).map(|id| &function[id]) {
            let reads = inst.uses().filter_map(|operand| operand.reg.virt());
            inherited.extend(reads.filter(|reg| !written.contains(reg)));
            let whole = inst.defs().filter(|operand| operand.sub_reg.is_none());
            written.extend(whole.filter_map(|operand| operand.reg.virt()));
        }
    }
    inherited
}

pub fn check(before: &Function, after: &Function) -> Result<(), String> {
    let Some(&entry) = before.blocks().first() else { return Ok(()) };
    let mut start = State::default();
    for lane in
        before[entry].live_ins.iter().filter_map(|live| lanes::of_register(live.reg)).flatten()
    {
        start.add(Cell::Physical(lane), Cell::Physical(lane));
    }
    let mut states = BTreeMap::from([(entry, start)]);
    let mut pending = BTreeSet::from([(0, entry)]);
    let inherited = inherited(before);
    while let Some((_, block)) = pending.pop_first() {
        let mut state = states[&block].clone();
        Checker { before, after, state: &mut state }.block(block)?;
        // Or every state would grow with the function.
        let is_spent =
            |name: &Cell| matches!(name, Cell::Virtual(reg, _) if !inherited.contains(reg));
        let spent: Vec<_> = state.places.keys().copied().filter(is_spent).collect();
        spent.into_iter().for_each(|name| state.forget(name));
        for next in before[block].successors() {
            let met = states.get(&next).unwrap_or(&state).meet(&state);
            if states.get(&next) != Some(&met) {
                states.insert(next, met);
                pending.insert((before.block_position(next), next));
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    before: &'a Function,
    after: &'a Function,
    state: &'a mut State,
}

impl Checker<'_> {
    fn is_original(&self, id: InstId) -> bool {
        (id.as_u32() as usize) < self.before.inst_id_limit()
    }

    /// Renaming and moving commute, so spill code may be taken before a copy that has gone.
    fn block(&mut self, block: BlockId) -> Result<(), String> {
        let mut rest = self.after.insts(block).peekable();
        for id in self.before.insts(block).map(Some).chain([None]) {
            while let Some(added) = rest.next_if(|&next| !self.is_original(next)) {
                self.added(added)?;
            }
            match id {
                Some(id) => self.original(id, rest.next_if_eq(&id).is_some())?,
                None if rest.peek().is_some() => {
                    return Err("instructions changed their order".into());
                }
                None => {}
            }
        }
        Ok(())
    }

    fn original(&mut self, id: InstId, is_kept: bool) -> Result<(), String> {
        let (old, new) = (&self.before[id], &self.after[id]);
        let names = |position| cells_at(self.before, old, position);
        let places = |position| cells_at(self.after, new, position);
        match old.opcode {
            op::COPY => {
                if is_kept {
                    self.state.carry(&places(1), &places(0));
                }
                self.state.rename(&names(1), &names(0));
            }
            op::IMPLICIT_DEF => names(0).into_iter().for_each(|name| self.state.forget(name)),
            // A constant that is made anew where it is used.
            _ if !is_kept => {
                names(0).into_iter().for_each(|name| _ = self.state.places.entry(name).or_default())
            }
            _ => {
                let positions = |wanted: fn(&RegOperand) -> bool| {
                    (0..old.operands.len())
                        .filter(move |&at| old.reg_operand(at).is_some_and(wanted))
                };
                let pairs = |at| names(at).into_iter().zip(places(at));
                for (name, place) in
                    positions(|used| used.is_use() && !used.is_undef()).flat_map(pairs)
                {
                    if self.state.places.get(&name).is_some_and(|all| !all.contains(&place)) {
                        return Err(format!(
                            "`{}` reads a lost value",
                            passlens_mir::print_inst(self.before, id)
                        ));
                    }
                }
                check_constraints(self.before, old, new)?;
                for (name, place) in positions(RegOperand::is_def).flat_map(pairs) {
                    self.state.forget(name);
                    self.state.overwrite(place, [name]);
                }
            }
        }
        Ok(())
    }

    fn added(&mut self, id: InstId) -> Result<(), String> {
        let inst = &self.after[id];
        let register = cells_at(self.after, inst, 0);
        let slot = match (inst.operands.get(1), inst.imm_at(2)) {
            (Some(&Operand::Frame(slot)), Some(word)) if inst.may_load() || inst.may_store() => {
                (word as u32..).take(register.len()).map(|word| Cell::Slot(slot, word)).collect()
            }
            _ => vec![],
        };
        if slot.is_empty() {
            let is_twin =
                |old: &&Inst| old.opcode == inst.opcode && old.operands[1..] == inst.operands[1..];
            let origin = inst
                .origins
                .iter()
                .filter(|&&id| self.is_original(id))
                .map(|&id| &self.before[id])
                .find(is_twin);
            let names = cells_at(self.before, origin.ok_or("an instruction came from nowhere")?, 0);
            register
                .into_iter()
                .zip(names)
                .for_each(|(place, name)| self.state.overwrite(place, [name]));
        } else if inst.may_load() {
            self.state.carry(&slot, &register);
        } else {
            self.state.carry(&register, &slot);
        }
        Ok(())
    }
}

fn check_constraints(before: &Function, old: &Inst, new: &Inst) -> Result<(), String> {
    for (position, operand) in old.operands.iter().enumerate() {
        let Some(operand) = operand.as_reg() else { continue };
        let given = new.reg_at(position);
        let class = operand
            .reg
            .virt()
            .filter(|_| operand.sub_reg.is_none())
            .and_then(|reg| before.class_of(reg));
        let is_in_class =
            class.is_none_or(|class| given.phys().is_some_and(|reg| class.contains(reg)));
        let keeps_tie = operand.tied_to.is_none_or(|other| new.reg_at(other.into()) == given);
        let clobbers_early = operand.is_early_clobber()
            && new.uses().any(|used| !used.is_undef() && used.reg.overlaps(given));
        if !is_in_class || !keeps_tie || clobbers_early {
            return Err(format!(
                "operand {position} of `{}` breaks its constraint",
                old.opcode.name()
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::arm::reg;

    use super::*;

    const SUM: &str = "bb.0:\n  liveins: $d0, $d1\n  %0:dpr = COPY $d0\n  %1:dpr = COPY $d1\n  \
        %2:qpr = VADDLsv8i16 %0, %1, 14, $noreg\n  %3:dpr = VADDv8i8 %2.dsub_0, %1, 14, $noreg\n  \
        $d0 = COPY %3\n  BX_RET 14, $noreg, implicit $d0\n";

    fn check_with(wide: passlens_isa::PhysReg) -> Result<(), String> {
        let (before, faults) = passlens_mir::read_body(SUM, Some(crate::arm::TARGET));
        assert_eq!(faults, []);
        let mut after = before.clone();
        for id in before.all_insts() {
            for operand in after[id].reg_operands_mut() {
                let Reg::Virt(virt) = operand.reg else { continue };
                let whole = [reg::D0, reg::D1, wide, reg::D0][virt.as_u32() as usize];
                operand.reg = operand
                    .sub_reg
                    .take()
                    .and_then(|part| whole.sub_reg(part))
                    .unwrap_or(whole)
                    .into();
            }
        }
        check(&before, &after)
    }

    #[test]
    fn a_q_register_clobbers_the_d_registers_in_it() {
        crate::install();
        assert_eq!(check_with(reg::Q8), Ok(()));
        assert!(check_with(reg::Q0).is_err_and(|fault| fault.contains("VADDv8i8")));
    }
}
