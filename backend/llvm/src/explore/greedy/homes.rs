//! The register that each value got: what the rewriter put in its place.
//!
//! The rewriter keeps every instruction but the copies whose sides came out equal. So the others
//! pair up in order, and a value that only copies name is known if all ways to pair those agree.

use std::collections::{HashMap, HashSet};

use passlens_isa::{PhysReg, op};
use passlens_mir::{BlockId, Function, Inst, Reg, RegOperand};

use super::name_of;

/// Of the table for one run of copies.
const MOST_PAIRS: usize = 1 << 20;
/// What is learnt from one copy may settle its neighbour. Longer chains stay unknown.
const MOST_ROUNDS: usize = 16;

#[derive(Default)]
pub struct Homes {
    registers: HashMap<String, PhysReg>,
    used: HashSet<PhysReg>,
    /// RISC-V allocates its vectors first, and the rest in a later run.
    left_virtual: HashSet<String>,
    /// LLVM has not followed the parts of a tuple, so all of it is live while any part is.
    pub keeps_tuples_whole: bool,
}

/// The copies between two other instructions, before and after.
type Copies<'f> = [Vec<&'f Inst>; 2];

fn is_copy(inst: &Inst) -> bool {
    matches!(inst.opcode, op::COPY | op::KILL) && inst.operands.len() >= 2
}

fn code(function: &Function, block: BlockId) -> Vec<&Inst> {
    let insts = function.insts(block).map(|inst| &function[inst]);
    insts.filter(|inst| !inst.is_debug() && inst.opcode != op::BUNDLE).collect()
}

impl Homes {
    pub fn new(before: &Function, after: &Function) -> Self {
        let left_virtual = after.vregs().map(|reg| name_of(after, reg).to_owned()).collect();
        let mut homes = Self { left_virtual, ..Self::default() };
        let mut runs: Vec<Copies> = vec![];
        for (&old, &new) in before.blocks().iter().zip(after.blocks()) {
            let sides = [code(before, old), code(after, new)];
            let [old, new] = sides.each_ref().map(|code| code.iter().filter(|it| !is_copy(it)));
            if old.clone().map(|it| it.opcode).eq(new.clone().map(|it| it.opcode)) {
                old.zip(new).for_each(|(old, new)| homes.pair(before, old, new));
                let [old, new] = sides.each_ref().map(|code| code.split(|it| !is_copy(it)));
                runs.extend(old.zip(new).map(|(old, new)| [old.to_vec(), new.to_vec()]));
            }
        }
        for _ in 0..MOST_ROUNDS {
            let known = homes.registers.len();
            runs.retain(|[old, _]| old.iter().any(|it| homes.has_open_side(before, it)));
            runs.iter().for_each(|run| homes.settle(before, run));
            if homes.registers.len() == known {
                break;
            }
        }
        let count = |it: &Function| it.all_insts().filter(|&id| names_whole_too(&it[id])).count();
        homes.keeps_tuples_whole = count(after) > count(before);
        homes.used = homes.registers.values().copied().collect();
        homes
    }

    pub fn of(&self, name: &str) -> Option<PhysReg> {
        self.registers.get(name).copied()
    }

    pub fn is_left_virtual(&self, name: &str) -> bool {
        self.left_virtual.contains(name)
    }

    /// Whether some value is in exactly this register.
    pub fn uses(&self, reg: PhysReg) -> bool {
        self.used.contains(&reg)
    }

    /// The register that an operand becomes.
    pub fn register_of(&self, function: &Function, operand: &RegOperand) -> Option<PhysReg> {
        let whole = match operand.reg {
            Reg::Virt(reg) => self.of(name_of(function, reg))?,
            reg => reg.phys()?,
        };
        operand.sub_reg.map_or(Some(whole), |index| whole.sub_reg(index))
    }

    fn is_open(&self, function: &Function, operand: &RegOperand) -> bool {
        let name = operand.reg.virt().map(|reg| name_of(function, reg));
        name.is_some_and(|name| self.of(name).is_none() && !self.is_left_virtual(name))
    }

    fn has_open_side(&self, function: &Function, copy: &Inst) -> bool {
        copy.reg_operands().take(2).any(|side| self.is_open(function, side))
    }

    fn learn(&mut self, function: &Function, operand: &RegOperand, named: PhysReg) {
        if let Some((reg, whole)) = operand.reg.virt().zip(whole_of(function, operand, named)) {
            self.registers.entry(name_of(function, reg).to_owned()).or_insert(whole);
        }
    }

    fn pair(&mut self, function: &Function, old: &Inst, new: &Inst) {
        for (old, new) in old.reg_operands().zip(new.reg_operands()) {
            new.reg.phys().inspect(|&named| self.learn(function, old, named));
        }
    }

    fn may_become(&self, function: &Function, old: &Inst, new: &Inst) -> bool {
        let renames = function.target.is_some_and(|it| it.architecture().renames_registers());
        old.reg_operands().zip(new.reg_operands()).take(2).all(|(old, new)| {
            match (old.reg, new.reg) {
                (Reg::Virt(reg), Reg::Virt(_)) => self.is_left_virtual(name_of(function, reg)),
                (Reg::Virt(_), Reg::Phys(named)) => {
                    let fits = match self.is_open(function, old) {
                        true => whole_of(function, old, named).is_some(),
                        false => self.register_of(function, old) == Some(named),
                    };
                    fits && (new.is_renamable() || !renames)
                }
                _ => old.reg == new.reg && old.is_renamable() == new.is_renamable(),
            }
        })
    }

    fn may_go(&self, function: &Function, copy: &Inst) -> bool {
        let sides: Vec<_> = copy.reg_operands().take(2).collect();
        let [to, from] = sides[..] else { return false };
        match [to, from].map(|side| self.register_of(function, side)) {
            [Some(to), Some(from)] => to == from,
            [Some(named), None] => {
                self.is_open(function, from) && whole_of(function, from, named).is_some()
            }
            [None, Some(named)] => {
                self.is_open(function, to) && whole_of(function, to, named).is_some()
            }
            [None, None] => self.is_open(function, to) && self.is_open(function, from),
        }
    }

    /// Learns each register on which all pairings of the copies agree.
    fn settle(&mut self, function: &Function, [old, new]: &Copies) {
        if old.len() * new.len() > MOST_PAIRS {
            return;
        }
        let goes: Vec<_> = old.iter().map(|copy| self.may_go(function, copy)).collect();
        let stays = |i: usize, j: usize| j < new.len() && self.may_become(function, old[i], new[j]);
        // Whether the copies from `i` on can become those from `j` on.
        let mut ends = vec![vec![false; new.len() + 2]; old.len() + 1];
        ends[old.len()][new.len()] = true;
        for (i, j) in (0..old.len()).rev().flat_map(|i| (0..=new.len()).map(move |j| (i, j))) {
            ends[i][j] = (goes[i] && ends[i + 1][j]) || (ends[i + 1][j + 1] && stays(i, j));
        }
        let (mut reached, mut found) = (Vec::from_iter(ends[0][0].then_some(0)), vec![]);
        for (i, copy) in old.iter().enumerate() {
            let gone: Vec<_> =
                reached.iter().copied().filter(|&j| goes[i] && ends[i + 1][j]).collect();
            reached.retain(|&j| ends[i + 1][j + 1] && stays(i, j));
            for (side, operand) in (0..2).filter_map(|side| Some((side, copy.reg_operand(side)?))) {
                let other = || self.register_of(function, copy.reg_operand(1 - side)?);
                let kept = reached.iter().map(|&j| new[j].reg_at(side).phys());
                let mut choices = kept.chain((!gone.is_empty()).then(other));
                let first = choices.next().flatten();
                found.extend(
                    first.filter(|_| choices.all(|it| it == first)).map(|it| (operand, it)),
                );
            }
            reached = reached.iter().map(|j| j + 1).chain(gone).collect();
            reached.sort_unstable();
            reached.dedup();
        }
        found.into_iter().for_each(|(operand, named)| self.learn(function, operand, named));
    }
}

/// The value's register, given the one that its operand names.
fn whole_of(function: &Function, operand: &RegOperand, named: PhysReg) -> Option<PhysReg> {
    let class = function.class_of(operand.reg.virt()?)?;
    match operand.sub_reg {
        Some(index) => class.matching_super_reg(named, index),
        None => class.contains(named).then_some(named),
    }
}

/// The rewriter adds such an operand only where it does not know which parts are live.
fn names_whole_too(inst: &Inst) -> bool {
    let regs = |is_implicit| {
        let operands = inst.reg_operands().filter(move |it| it.is_implicit() == is_implicit);
        operands.filter_map(|operand| operand.reg.phys())
    };
    inst.opcode != op::KILL
        && regs(true).any(|whole| regs(false).any(|part| whole != part && whole.covers(part)))
}
