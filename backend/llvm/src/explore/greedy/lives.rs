//! Where each value, each stack slot and each fixed register is live.
//!
//! Positions count a function's labels and instructions. A tuple is followed part by part.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use passlens_isa::{RegClass, SubRegIndex, op};
use passlens_mir::{FrameIndex, Function, Inst, InstId, Operand, Reg, RegOperand, VReg};

use super::files::{Files, Touched, each};
use super::homes::Homes;
use super::name_of;

/// Values times the blocks that they cross can be the square of a function's length.
const MOST_STEPS: usize = 20_000_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// One part of a value.
    Value(VReg, usize),
    Slot(FrameIndex),
    /// A cell that an instruction names itself, as for an argument.
    Fixed(usize),
}

/// From a definition or a label to the last use or the next label. Empty if nothing reads it.
pub type Stretch = Range<usize>;

pub struct Lives {
    /// By position; `None` for a label.
    pub insts: Vec<Option<InstId>>,
    pub positions: HashMap<InstId, usize>,
    /// In order, and apart.
    pub stretches: BTreeMap<Holder, Vec<Stretch>>,
}

#[derive(Default)]
struct Events {
    uses: Vec<usize>,
    /// With whether it leaves a value there; `undef %1.sub0 =` leaves none in the other parts.
    defs: Vec<(usize, bool)>,
}

struct Gatherer<'a> {
    function: &'a Function,
    files: &'a Files,
    homes: &'a Homes,
    events: BTreeMap<Holder, Events>,
    touched: HashMap<(RegClass, Option<SubRegIndex>), Touched>,
}

/// Whether one of them is live after the instruction at `position`.
pub fn is_live(stretches: &[Stretch], position: usize) -> bool {
    let last = stretches[..stretches.partition_point(|it| it.start <= position)].last();
    last.is_some_and(|it| position < it.end || position == it.start)
}

pub fn joined(mut stretches: Vec<Stretch>) -> Vec<Stretch> {
    stretches.sort_unstable_by_key(|stretch| stretch.start);
    stretches.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = last.end.max(if touches { next.end } else { 0 });
        touches
    });
    stretches
}

impl Lives {
    /// `None` if that takes too long.
    pub fn new(function: &Function, files: &Files, homes: &Homes) -> Option<Self> {
        let (mut insts, mut labels) = (vec![], vec![]);
        let (events, touched) = Default::default();
        let mut gatherer = Gatherer { function, files, homes, events, touched };
        for &block in function.blocks() {
            labels.push(insts.len());
            insts.push(None);
            for inst in function.insts(block).filter(|&inst| !function[inst].is_debug()) {
                gatherer.inst(&function[inst], insts.len());
                insts.push(Some(inst));
            }
        }
        labels.push(insts.len());
        let mut walk = Walk { function, seen: vec![None; labels.len()], labels, steps: 0 };
        let mut stretches = BTreeMap::new();
        for (holder, events) in gatherer.events {
            stretches.insert(holder, walk.stretches(holder, &events)?);
        }
        stretches.retain(|_, stretches| !stretches.is_empty());
        let positions =
            insts.iter().zip(0..).filter_map(|(inst, at)| Some(((*inst)?, at))).collect();
        Some(Self { insts, positions, stretches })
    }

    /// By part.
    pub fn parts_of(&self, reg: VReg) -> impl Iterator<Item = (usize, &Vec<Stretch>)> {
        let all = self.stretches.range(Holder::Value(reg, 0)..=Holder::Value(reg, usize::MAX));
        all.filter_map(|(holder, stretches)| match holder {
            Holder::Value(_, part) => Some((*part, stretches)),
            _ => None,
        })
    }

    /// Where any part is live.
    pub fn of(&self, reg: VReg) -> Vec<Stretch> {
        joined(self.parts_of(reg).flat_map(|(_, stretches)| stretches.clone()).collect())
    }
}

impl Gatherer<'_> {
    fn note(&mut self, holder: Holder) -> &mut Events {
        self.events.entry(holder).or_default()
    }

    fn inst(&mut self, inst: &Inst, at: usize) {
        for operand in inst.operands.iter().filter(|_| inst.opcode != op::BUNDLE) {
            match operand {
                Operand::Reg(operand) => self.register(operand, at),
                &Operand::Frame(slot) if inst.may_store() && !inst.may_load() => {
                    self.note(Holder::Slot(slot)).defs.push((at, true));
                }
                &Operand::Frame(slot) => self.note(Holder::Slot(slot)).uses.push(at),
                _ if operand.is_reg_mask() => {
                    let cells = self.files.cells.iter().enumerate();
                    for (cell, _) in cells.filter(|(_, cell)| operand.clobbers(cell.0)) {
                        self.note(Holder::Fixed(cell)).defs.push((at, false));
                    }
                }
                _ => {}
            }
        }
    }

    fn register(&mut self, operand: &RegOperand, at: usize) {
        match operand.reg {
            Reg::Virt(reg) => _ = self.value(reg, operand, at),
            Reg::Phys(reg) => each(self.files.taken_by(reg)).for_each(|cell| {
                let events = self.note(Holder::Fixed(cell));
                events.uses.extend(operand.reads().then_some(at));
                events.defs.extend(operand.is_def().then_some((at, true)));
            }),
            Reg::None => {}
        }
    }

    fn value(&mut self, reg: VReg, operand: &RegOperand, at: usize) -> Option<()> {
        let is_allocated = !self.homes.is_left_virtual(name_of(self.function, reg));
        let shape = self.files.shape(self.function.class_of(reg).filter(|_| is_allocated)?)?;
        let touched = self.touched.entry((shape.class, operand.sub_reg));
        let touched = touched.or_insert_with(|| self.files.touched(shape, operand.sub_reg));
        for part in 0..shape.parts {
            let covers = touched.iter().find(|it| it.0 == part).map(|it| it.1);
            let changes_whole = self.homes.keeps_tuples_whole && operand.sub_reg.is_some();
            let covers = if changes_whole { Some(false) } else { covers };
            let events = self.events.entry(Holder::Value(reg, part)).or_default();
            let reads = operand.reads() && covers.is_some_and(|all| operand.is_use() || !all);
            events.uses.extend(reads.then_some(at));
            let writes = operand.is_def() && (covers.is_some() || operand.is_undef());
            events.defs.extend(writes.then_some((at, covers.is_some())));
        }
        Some(())
    }
}

/// Follows each use back to its definitions.
struct Walk<'a> {
    function: &'a Function,
    /// The position of each block, and then the end.
    labels: Vec<usize>,
    /// By block, the last holder that was live at its end.
    seen: Vec<Option<Holder>>,
    steps: usize,
}

impl Walk<'_> {
    fn stretches(
        &mut self,
        holder: Holder,
        Events { uses, defs }: &Events,
    ) -> Option<Vec<Stretch>> {
        let mut found: Vec<_> = defs.iter().filter(|def| def.1).map(|def| def.0..def.0).collect();
        let block_at = |at: usize| self.labels.partition_point(|&label| label <= at) - 1;
        let mut pending: Vec<_> = uses.iter().map(|&at| (block_at(at), at)).collect();
        while let Some((block, end)) = pending.pop() {
            let (label, earlier) =
                (self.labels[block], &defs[..defs.partition_point(|it| it.0 < end)]);
            if let Some(&(def, _)) = earlier.last().filter(|def| def.0 > label) {
                let gives_value = earlier.iter().rev().take_while(|it| it.0 == def).any(|it| it.1);
                found.extend(gives_value.then_some(def..end));
                continue;
            }
            found.push(label..end);
            for &above in self.function[self.function.blocks()[block]].predecessors() {
                let above = self.function.block_position(above);
                self.steps = Some(self.steps + 1).filter(|&steps| steps < MOST_STEPS)?;
                if self.seen[above].replace(holder) != Some(holder) {
                    pending.push((above, self.labels[above + 1]));
                }
            }
        }
        Some(joined(found))
    }
}
