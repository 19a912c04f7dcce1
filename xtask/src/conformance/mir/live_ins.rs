//! The registers that the operands show to be live on entry to each block, against LLVM's.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use passlens_analysis::{Budget, LiveRegs, Liveness};
use passlens_engine::{Invocation, Subtargets, Tool};
use passlens_isa::{PhysReg, Subtarget};
use passlens_mir::{BlockId, File, Function, Reserved};
use tempfile::TempDir;

use crate::conformance::Case;
use crate::oracle;
use crate::tables::build_dumper;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    /// As the rewriter has just made them.
    Fresh,
    /// Later passes do not take a register off the list when they remove its last use.
    Stale,
}

/// One case for each block of the functions that have no virtual registers.
pub fn against_lists(name: &str, mir: &str, lists: Lists) -> Vec<Case> {
    let Ok(file) = super::read(mir, None) else { return vec![] };
    let of_function = |found: Found| {
        let function = found.function;
        let is_entered_from_outside = |block: BlockId| {
            function.block_position(block) == 0 || function[block].attributes.landing_pad
        };
        let blocks = function.blocks().iter().copied();
        let blocks = blocks.filter(|&it| lists == Lists::Stale || !is_entered_from_outside(it));
        blocks.map(|block| found.against_list(name, block, lists)).collect::<Vec<_>>()
    };
    allocated(&file).flat_map(of_function).collect()
}

/// LLVM's `fullyRecomputeLiveIns`, which knows nothing but the operands either.
pub struct Recomputer {
    program: oracle::Tool,
    _folder: TempDir,
}

impl Recomputer {
    pub fn build() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let program = build_dumper(folder.path(), include_str!("live_ins.cpp"))?;
        Ok(Self { program: oracle::Tool::at(program)?, _folder: folder })
    }

    pub fn judge(&self, name: &str, mir: &str) -> Result<Vec<Case>> {
        let Ok(file) = super::read(mir, None) else { return Ok(vec![]) };
        let functions: Vec<_> = allocated(&file).collect();
        let (Some(target), Some(triple), false) = (file.target, &file.triple, functions.is_empty())
        else {
            return Ok(vec![]);
        };
        let answer = self.program.run_uncached(&[target.name(), triple], mir)?;
        let lines: HashMap<_, _> =
            answer.stdout.lines().filter_map(|line| line.rsplit_once('\t')).collect();
        let mut cases = vec![];
        for found in functions {
            let Some(line) = lines.get(&*found.function.name) else { continue };
            for (&block, names) in found.function.blocks().iter().zip(line.split(';')) {
                let theirs = found.smallest(names.split(' ').filter_map(|it| target.reg(it)));
                cases.push(found.case(name, block, found.on_entry(block) == &theirs, &theirs));
            }
        }
        Ok(cases)
    }
}

/// What we find live in one function.
struct Found<'f> {
    function: &'f Function,
    subtarget: Rc<Subtarget>,
    /// By block position.
    on_entry: Vec<BTreeSet<PhysReg>>,
}

fn allocated(file: &File) -> impl Iterator<Item = Found<'_>> {
    let call = Invocation::new(Tool::Llc, &[] as &[&str]);
    let mut subtargets = Subtargets::new(&call, file.triple.as_deref());
    let functions = file.functions.iter().filter(|it| it.tracks_liveness() && !has_values(it));
    let found = functions.filter_map(|function| {
        let subtarget = subtargets.get(|name| function.attributes.get(name))?;
        Some(Found::new(function, subtarget))
    });
    found.collect::<Vec<_>>().into_iter()
}

fn has_values(function: &Function) -> bool {
    let mut operands = function.all_insts().flat_map(|inst| function[inst].reg_operands());
    operands.any(|operand| operand.reg.virt().is_some())
}

impl<'f> Found<'f> {
    fn new(function: &'f Function, subtarget: Rc<Subtarget>) -> Self {
        let budget = Budget::new(usize::MAX);
        let liveness = Liveness::new(function, &budget).expect("the budget has no end");
        let found = Self { function, subtarget, on_entry: vec![] };
        let of_block = |&block: &BlockId| {
            found.smallest(liveness.on_entry(block).iter().filter_map(|it| it.phys()))
        };
        Self { on_entry: function.blocks().iter().map(of_block).collect(), ..found }
    }

    fn on_entry(&self, block: BlockId) -> &BTreeSet<PhysReg> {
        &self.on_entry[self.function.block_position(block)]
    }

    /// LLVM does not list reserved registers.
    fn smallest(&self, regs: impl IntoIterator<Item = PhysReg>) -> BTreeSet<PhysReg> {
        let reserved = Reserved::new(self.function, &self.subtarget);
        let regs = regs.into_iter().filter(|&reg| !reserved.contains(reg));
        let parts = regs.flat_map(|reg| reg.sub_regs().iter().copied().chain([reg]));
        parts.filter(|&part| part.sub_regs().is_empty() && !reserved.contains(part)).collect()
    }

    fn against_list(&self, name: &str, block: BlockId, lists: Lists) -> Case {
        let (ours, live_ins) = (self.on_entry(block), &self.function[block].live_ins);
        let mut listed = LiveRegs::default();
        live_ins.iter().for_each(|&live_in| listed.add_live_in(live_in));
        let listed = self.smallest(listed.largest(|_| true));
        // LLVM lists the whole register of a value of which only a part is read.
        let reserved = Reserved::new(self.function, &self.subtarget);
        let is_needed =
            |reg: PhysReg| reserved.contains(reg) || ours.iter().any(|it| it.overlaps(reg));
        let are_needed = live_ins.iter().all(|live_in| is_needed(live_in.reg));
        let agree = ours.is_subset(&listed) && (are_needed || lists == Lists::Stale);
        self.case(name, block, agree, &listed)
    }

    fn case(&self, name: &str, block: BlockId, agree: bool, theirs: &BTreeSet<PhysReg>) -> Case {
        let fault = || format!("LLVM has {theirs:?}, we find {:?}", self.on_entry(block));
        let name = format!("{name} @{} {}", self.function.name, self.function[block].label());
        Case::new(name, agree.then_some(()).ok_or_else(fault))
    }
}
