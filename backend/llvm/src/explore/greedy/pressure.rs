//! How many registers the values ask for, before any is split or spilled.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use passlens_mir::{Function, VReg};

use super::files::{Cells, Files, Shape};
use super::lives::{Holder, Lives, is_live};

pub struct Pressure<'a> {
    function: &'a Function,
    files: &'a Files,
    pub lives: &'a Lives,
    /// Each file that is in use, and then each smaller set that a class is confined to.
    pub gauges: Vec<Gauge>,
    /// By the position of a call, a value for each part that lives across it.
    across_calls: BTreeMap<usize, Vec<VReg>>,
}

pub struct Gauge {
    pub name: &'static str,
    pub is_whole_file: bool,
    pub cells: Cells,
    /// By position.
    pub needed: Vec<u32>,
}

/// The point of a value's life at which its registers are scarcest.
pub struct Crowd {
    pub position: usize,
    /// A gauge's name, or the value's class if the point is a call.
    pub name: &'static str,
    pub is_at_call: bool,
    pub needed: u32,
    pub available: u32,
    /// Those that want the same registers there.
    pub values: Vec<VReg>,
}

fn is_within(some: Cells, all: Cells) -> bool {
    some & !all == 0
}

impl<'a> Pressure<'a> {
    pub fn new(function: &'a Function, files: &'a Files, lives: &'a Lives) -> Self {
        let is_call = |at: &usize| {
            lives.insts[*at]
                .is_some_and(|it| function[it].operands.iter().any(|it| it.is_reg_mask()))
        };
        let mut across_calls: BTreeMap<_, _> =
            (0..lives.insts.len()).filter(is_call).map(|at| (at, vec![])).collect();
        let mut classes = BTreeSet::new();
        for (holder, stretches) in &lives.stretches {
            let &Holder::Value(reg, _) = holder else { continue };
            classes.extend(function.class_of(reg));
            for stretch in stretches.iter().filter(|stretch| !stretch.is_empty()) {
                across_calls
                    .range_mut(stretch.start + 1..stretch.end)
                    .for_each(|it| it.1.push(reg));
            }
        }
        let mut pressure = Self { function, files, lives, gauges: vec![], across_calls };
        let shapes: Vec<_> = classes.into_iter().filter_map(|class| files.shape(class)).collect();
        let wholes: BTreeSet<_> = shapes.iter().map(|shape| files.whole(shape.cells)).collect();
        wholes.into_iter().for_each(|cells| pressure.add_gauge(files.file_of(cells).name, cells));
        shapes.iter().for_each(|shape| pressure.add_gauge(shape.class.name(), shape.cells));
        pressure
    }

    fn shape(&self, reg: VReg) -> Option<&'a Shape> {
        self.files.shape(self.function.class_of(reg)?)
    }

    /// The halves of a cell that it takes, if it has to be in one of `cells`.
    fn claim(&self, holder: Holder, cells: Cells) -> Option<u32> {
        match holder {
            Holder::Value(reg, _) => {
                self.shape(reg).filter(|it| is_within(it.cells, cells)).map(|it| it.halves)
            }
            Holder::Fixed(cell) => is_within(1 << cell, cells).then_some(2),
            Holder::Slot(_) => None,
        }
    }

    fn add_gauge(&mut self, name: &'static str, cells: Cells) {
        if self.gauges.iter().any(|gauge| gauge.cells == cells) {
            return;
        }
        let mut changes = vec![0i64; self.lives.insts.len() + 1];
        for (&holder, stretches) in &self.lives.stretches {
            let Some(halves) = self.claim(holder, cells) else { continue };
            for stretch in stretches {
                // What a call or its like overwrites and nothing reads competes with nothing here.
                let is_written = matches!(holder, Holder::Value(..));
                changes[stretch.start] += i64::from(halves);
                changes[stretch.end.max(stretch.start + usize::from(is_written))] -=
                    i64::from(halves);
            }
        }
        let add = |sum: &mut i64, change: i64| {
            *sum += change;
            Some((*sum as u32).div_ceil(2))
        };
        let (needed, is_whole_file) =
            (changes.into_iter().scan(0, add), self.files.whole(cells) == cells);
        self.gauges.push(Gauge { name, is_whole_file, cells, needed: needed.collect() });
    }

    pub fn crowd(&self, reg: VReg) -> Option<Crowd> {
        let (shape, life) = (self.shape(reg)?, self.lives.of(reg));
        let calls = life.iter().filter(|it| !it.is_empty());
        let calls = calls.flat_map(|it| self.across_calls.range(it.start + 1..it.end));
        let at_calls =
            calls.filter_map(|(&position, across)| self.at_call(shape, position, across));
        let gauges = self.gauges.iter().filter(|gauge| is_within(shape.cells, gauge.cells));
        let in_gauges = gauges.filter_map(|gauge| {
            let positions = life.iter().flat_map(|it| it.start..it.end.max(it.start + 1));
            let positions = positions.filter(|&at| self.lives.insts[at].is_some());
            Some(self.in_gauge(gauge, positions.min_by_key(|&at| Reverse(gauge.needed[at]))?))
        });
        in_gauges.chain(at_calls).min_by_key(|it| i64::from(it.available) - i64::from(it.needed))
    }

    fn in_gauge(&self, gauge: &Gauge, position: usize) -> Crowd {
        let live = self.lives.stretches.iter().filter_map(|(&holder, stretches)| {
            let Holder::Value(reg, _) = holder else { return None };
            self.claim(holder, gauge.cells).filter(|_| is_live(stretches, position)).map(|_| reg)
        });
        let mut values: Vec<_> = live.collect();
        values.dedup();
        let (needed, available) = (gauge.needed[position], gauge.cells.count_ones());
        Crowd { position, name: gauge.name, is_at_call: false, needed, available, values }
    }

    /// A call may preserve only the low half of a register, so each class is asked by itself.
    fn at_call(&self, shape: &Shape, position: usize, across: &[VReg]) -> Option<Crowd> {
        let call = &self.function[self.lives.insts[position]?];
        let mut known = BTreeMap::new();
        let mut spared = |shape: &Shape| {
            *known
                .entry(shape.class)
                .or_insert_with(|| self.files.spared(shape, |it| call.clobbers(it)))
        };
        let own = spared(shape);
        let (mut values, mut halves) = (vec![], 0);
        for (reg, other) in across.iter().filter_map(|&reg| Some((reg, self.shape(reg)?))) {
            let theirs = spared(other);
            if other.cells & shape.cells != 0
                && is_within(theirs, own)
                && (theirs == 0) == (own == 0)
            {
                values.push(reg);
                halves += other.halves;
            }
        }
        values.dedup();
        let (name, needed, available) = (shape.class.name(), halves.div_ceil(2), own.count_ones());
        Some(Crowd { position, name, is_at_call: true, needed, available, values })
    }
}
