//! Keeps a mask and its inverse from being live together, by inverting back and forth.

use crate::arm::{class, op};
use passlens_base::trace::Reason;
use passlens_mir::{At, BlockId, Function, InstId, Reg};

use super::{clear_kill, kill_of, makes_mask, rules, vpnot};
use crate::arm::instructions::vector::{self, Arm};
use crate::arm::words::{name, register};

pub fn recompute(function: &mut Function, block: BlockId) -> Vec<Reason> {
    let mut cursor = function.first_inst(block);
    let mut walk = Walk { function, reasons: vec![] };
    while let Some((vpnot, pair)) = walk.next_pair(cursor) {
        cursor = walk.alternate(vpnot, pair);
    }
    walk.reasons
}

/// Two masks that are each other's inverse.
struct Pair {
    /// The one that is no longer in the mask register.
    old: Reg,
    current: Reg,
    /// The newest register with the value of `current`.
    latest: Reg,
}

impl Pair {
    fn invert(&mut self, result: Reg) {
        *self = Self { old: self.current, current: self.old, latest: result };
    }
}

struct Walk<'a> {
    function: &'a mut Function,
    reasons: Vec<Reason>,
}

impl Walk<'_> {
    fn is_plain_vpnot(&self, inst: InstId) -> bool {
        let inst = &self.function[inst];
        inst.opcode == op::MVE_VPNOT && vector::arm(inst) == Arm::None
    }

    /// Finds a VPNOT of the mask that was made last, and moves it down to its first reader.
    fn next_pair(&mut self, mut cursor: Option<InstId>) -> Option<(InstId, Pair)> {
        let mut last_mask = Reg::None;
        loop {
            let inst = cursor?;
            cursor = self.function.next_inst(inst);
            if !makes_mask(self.function, inst) || vector::arm(&self.function[inst]) != Arm::None {
                continue;
            }
            let result = self.function[inst].reg_at(0);
            if !self.is_plain_vpnot(inst) || !self.function[inst].reads(last_mask) {
                last_mask = result;
            } else if self.sink(inst, last_mask) {
                return Some((inst, Pair { old: last_mask, current: result, latest: result }));
            }
        }
    }

    /// Returns whether the block has a reader of the result that does not also read `mask`.
    fn sink(&mut self, vpnot: InstId, mask: Reg) -> bool {
        let function = &mut *self.function;
        let result = function[vpnot].reg_at(0);
        let is_reader =
            |&inst: &InstId| function[inst].reads(result) && !function[inst].reads(mask);
        let Some(reader) = function.insts_after(vpnot).find(is_reader) else { return false };
        let passed = function.insts_after(vpnot).take_while(|&inst| inst != reader);
        let kill = |inst| Some((inst, kill_of(&function[inst], function[vpnot].reg_at(1))?));
        if let Some((killer, index)) = [vpnot].into_iter().chain(passed).filter_map(kill).last() {
            clear_kill(function, killer, index);
        }
        if function.next_inst(vpnot) != Some(reader) {
            function.move_inst(vpnot, At::Before(reader));
            let message = "The `VPNOT` moves down to its first reader, so that the mask that it \
                           inverts stays in the mask register until then.";
            self.reasons.push(Reason::applied(&rules::SINK_VPNOT, message).about([vpnot, reader]));
        }
        true
    }

    /// Returns the first instruction that makes an unrelated mask.
    fn alternate(&mut self, vpnot: InstId, mut pair: Pair) -> Option<InstId> {
        let mut cursor = self.function.next_inst(vpnot);
        loop {
            let inst = cursor?;
            cursor = self.function.next_inst(inst);
            if let Some(index) = self.function[inst].find_use(pair.old) {
                self.read_old(inst, index, &mut pair);
            } else if !self.read_current(inst, &mut pair) && makes_mask(self.function, inst) {
                return Some(inst);
            }
        }
    }

    fn read_old(&mut self, inst: InstId, index: usize, pair: &mut Pair) {
        let function = &mut *self.function;
        if function[inst].opcode == op::MVE_VPNOT {
            let result = function[inst].reg_at(0).virt();
            function.remove(inst);
            result.into_iter().for_each(|result| function.replace_uses(result, pair.latest));
            let message =
                format!("The `VPNOT` goes: {} has its value.", register(function, pair.latest));
            return self
                .reasons
                .push(Reason::applied(&rules::REPEATED_VPNOT, message).about([inst]));
        }
        let result = function.new_vreg(class::VCCR);
        let made = function.insert(At::Before(inst), vpnot(function, inst, result, pair.latest));
        self.redirect(inst, index, result.into());
        let message = format!(
            "{} needs {} again, so a new `VPNOT` brings it back; keeping it would mean a spill.",
            name(self.function, inst),
            register(self.function, pair.old),
        );
        self.reasons.push(Reason::applied(&rules::INVERT_BACK, message).about([made, inst]));
        pair.invert(result.into());
    }

    /// Returns whether the instruction has to do with the pair.
    fn read_current(&mut self, inst: InstId, pair: &mut Pair) -> bool {
        let read = self.function[inst].find_use(pair.current);
        if let Some(index) = read {
            self.redirect(inst, index, pair.latest);
        }
        let inverts = self.is_plain_vpnot(inst)
            && [pair.latest, pair.current].contains(&self.function[inst].reg_at(1));
        if inverts {
            pair.invert(self.function[inst].reg_at(0));
        }
        read.is_some() || inverts
    }

    fn redirect(&mut self, inst: InstId, index: usize, mask: Reg) {
        self.function[inst].reg_operand_mut(index).into_iter().for_each(|it| it.set_reg(mask));
        clear_kill(self.function, inst, index);
    }
}
