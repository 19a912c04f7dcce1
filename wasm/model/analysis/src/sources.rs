//! Where the value that an instruction reads may come from, judged by the operands alone.

use std::collections::BTreeSet;

use passlens_isa::{PhysReg, op};
use passlens_mir::{BlockId, Function, Inst, InstId, Reg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Budget, OverBudget};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    /// The register's value when the function was entered.
    Entry,
    /// An instruction that defines a part of the register, or a call that may clobber it.
    Inst(InstId),
}

/// Each register that an instruction reads, with the sources of its value.
pub type Reads = Vec<(Reg, Vec<Source>)>;

/// Reaching definitions. A physical register is followed part by part.
pub struct Sources<'f> {
    function: &'f Function,
    budget: &'f Budget,
    /// By block position.
    at_end: Vec<Writes>,
    on_entry: FxHashMap<(BlockId, Reg), BTreeSet<Source>>,
}

/// The last write to each smallest register, so far in a block.
#[derive(Default)]
struct Writes {
    last: FxHashMap<Reg, (usize, InstId)>,
    calls: Vec<(usize, InstId)>,
    count: usize,
}

impl Writes {
    fn record(&mut self, id: InstId, inst: &Inst) {
        self.count += 1;
        if inst.opcode == op::BUNDLE {
            return;
        }
        if inst.operands.iter().any(|operand| operand.is_reg_mask()) {
            self.calls.push((self.count, id));
        }
        for part in inst.defs().flat_map(|def| smallest_parts(def.reg)) {
            self.last.insert(part, (self.count, id));
        }
    }

    fn last_to(&self, part: Reg, sources: &Sources) -> Result<Option<InstId>, OverBudget> {
        let def = self.last.get(&part).copied();
        if let Some(reg) = part.phys() {
            for &(_, call) in self.calls.iter().rev().take_while(|&&call| Some(call) > def) {
                sources.budget.spend(1)?;
                if sources.function[call].clobbers(reg) {
                    return Ok(Some(call));
                }
            }
        }
        Ok(def.map(|(_, inst)| inst))
    }
}

fn smallest_parts(reg: Reg) -> Vec<Reg> {
    let Reg::Phys(reg) = reg else { return vec![reg] };
    let parts = reg.sub_regs().iter().chain([&reg]).copied();
    parts
        .filter(|part: &PhysReg| part.sub_regs().is_empty() && !part.is_phony())
        .map(Reg::from)
        .collect()
}

impl<'f> Sources<'f> {
    pub fn new(function: &'f Function, budget: &'f Budget) -> Self {
        let writes_of = |&block| {
            let mut writes = Writes::default();
            function.insts(block).for_each(|inst| writes.record(inst, &function[inst]));
            writes
        };
        let at_end = function.blocks().iter().map(writes_of).collect();
        Self { function, budget, at_end, on_entry: FxHashMap::default() }
    }

    /// For each instruction of a block, in order.
    pub fn of_block(&mut self, block: BlockId) -> Result<Vec<(InstId, Reads)>, OverBudget> {
        let function = self.function;
        let mut writes = Writes::default();
        let mut answers = vec![];
        for inst in function.insts(block) {
            let (mut reads, mut seen) = (Reads::new(), FxHashSet::default());
            for operand in function[inst].uses().filter(|operand| !operand.is_undef()) {
                if seen.insert(operand.reg) {
                    reads.push((operand.reg, self.sources(block, &writes, operand.reg)?));
                }
            }
            answers.push((inst, reads));
            writes.record(inst, &function[inst]);
        }
        Ok(answers)
    }

    fn sources(
        &mut self,
        block: BlockId,
        writes: &Writes,
        reg: Reg,
    ) -> Result<Vec<Source>, OverBudget> {
        if let Some(def) = reg.virt().and_then(|reg| self.function.def_of(reg)) {
            return Ok(vec![Source::Inst(def)]);
        }
        let mut sources = BTreeSet::new();
        for part in smallest_parts(reg) {
            match writes.last_to(part, self)? {
                Some(inst) => sources.extend([Source::Inst(inst)]),
                None => sources.extend(self.entering(block, part)?),
            }
        }
        Ok(sources.into_iter().collect())
    }

    fn entering(&mut self, start: BlockId, part: Reg) -> Result<BTreeSet<Source>, OverBudget> {
        let function = self.function;
        let mut found = BTreeSet::new();
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(block) = pending.pop() {
            if let Some(known) = self.on_entry.get(&(block, part)) {
                self.budget.spend(known.len())?;
                found.extend(known);
                continue;
            }
            if function.block_position(block) == 0 && part.phys().is_some() {
                found.insert(Source::Entry);
            }
            for &above in function[block].predecessors() {
                self.budget.spend(1)?;
                match self.at_end[function.block_position(above)].last_to(part, self)? {
                    Some(inst) => found.extend([Source::Inst(inst)]),
                    None => pending.extend(seen.insert(above).then_some(above)),
                }
            }
        }
        self.on_entry.insert((start, part), found.clone());
        Ok(found)
    }
}
