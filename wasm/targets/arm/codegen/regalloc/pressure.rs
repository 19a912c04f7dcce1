//! How many registers are needed at once, in each set of them that can run out.

use std::collections::BTreeMap;
use std::ops::Range;

use passlens_isa::Subtarget;
use passlens_mir::{Function, InstId, VReg};

use super::liveness::{Liveness, width};
use crate::arm::codegen::lanes;

/// A bit for each physical lane.
type Lanes = u128;

const VECTOR_LANES: Lanes = (1 << lanes::FIRST_CORE) - 1;
const S_LANES: Lanes = (1 << 32) - 1;

/// A bank, or the part of one that a class allows.
pub struct Pool {
    lanes: Lanes,
    /// The lanes of one of the registers that it is counted in.
    unit: u32,
    pub name: String,
    /// After each instruction, what the values need that have no other place.
    pub live: Vec<u32>,
}

impl Pool {
    pub fn registers(&self) -> u32 {
        self.lanes.count_ones() / self.unit
    }
}

pub struct Pressures<'a> {
    pub function: &'a Function,
    pub liveness: &'a Liveness,
    pub insts: Vec<InstId>,
    usable: Lanes,
    pub core: Pool,
    pub vector: Pool,
    pub subsets: Vec<Pool>,
}

impl<'a> Pressures<'a> {
    pub fn new(function: &'a Function, liveness: &'a Liveness, subtarget: &Subtarget) -> Self {
        let usable = super::assign::usable_lanes(function, subtarget);
        let bank = |lanes, unit, name: &str| Pool { lanes, unit, name: name.into(), live: vec![] };
        let mut this = Self {
            function,
            liveness,
            insts: function.all_insts().collect(),
            usable,
            core: bank(usable & !VECTOR_LANES, 1, "core"),
            vector: bank(usable & VECTOR_LANES, 2, "D"),
            subsets: vec![],
        };
        let mut confined: BTreeMap<Lanes, Vec<VReg>> = BTreeMap::new();
        for reg in function.vregs().filter(|&reg| this.stretches(reg).next().is_some()) {
            confined.entry(this.allowed(reg)).or_default().push(reg);
        }
        this.core.live = this.count(&this.core, &confined);
        this.vector.live = this.count(&this.vector, &confined);
        for (&lanes, regs) in confined.iter().rev() {
            let has_singles = regs.iter().any(|&reg| width(function, reg) == 1);
            let (unit, name) = match lanes {
                S_LANES if has_singles => (1, "S".into()),
                _ if lanes == this.core.lanes || lanes == this.vector.lanes || lanes == 0 => {
                    continue;
                }
                _ if lanes & VECTOR_LANES == 0 => (1, name_of('r', lanes >> lanes::FIRST_CORE, 1)),
                _ if has_singles => (1, name_of('s', lanes, 1)),
                _ => (2, name_of('d', lanes, 2)),
            };
            let pool = Pool { lanes, unit, name, live: vec![] };
            this.subsets.push(Pool { live: this.count(&pool, &confined), ..pool });
        }
        this
    }

    /// Why a register found no place: the pool that is fullest during its life, and how full.
    pub fn shortage(&self, reg: VReg) -> String {
        let mut stretches: Vec<_> = self.stretches(reg).collect();
        stretches.dedup();
        let peak = |pool: &Pool| {
            let peaks = stretches.iter().filter_map(|it| pool.live[it.clone()].iter().max());
            peaks.max().copied().unwrap_or(0)
        };
        let pools = [&self.core, &self.vector].into_iter().chain(&self.subsets);
        let open = pools.filter(|pool| self.allowed(reg) & !pool.lanes == 0);
        let share = |&(pool, live): &(&Pool, u32)| live * 1024 / pool.registers().max(1);
        let Some((pool, live)) = open.map(|pool| (pool, peak(pool))).max_by_key(share) else {
            return String::new();
        };
        let (name, registers) = (&pool.name, pool.registers());
        if live > registers {
            format!("Up to {live} {name} registers are needed at once, and there are {registers}.")
        } else {
            format!(
                "Up to {live} of the {registers} {name} registers are needed at once, but no free place of its size lasts that long."
            )
        }
    }

    /// The index of the first instruction that writes at this position or later.
    pub fn index_from(&self, position: u32) -> usize {
        self.insts.partition_point(|&id| self.liveness.positions[id] + 1 < position)
    }

    /// For each lane, the instructions after which it is live.
    fn stretches(&self, reg: VReg) -> impl Iterator<Item = Range<usize>> {
        let variables = self.liveness.variables_of(self.function, reg);
        let segments = variables.flat_map(|lane| &self.liveness.segments[lane]);
        segments.map(|segment| self.index_from(segment.start)..self.index_from(segment.end))
    }

    fn allowed(&self, reg: VReg) -> Lanes {
        let class = self.function.class_of(reg).map(lanes::allocatable_part);
        let members = class.iter().flat_map(|class| class.members());
        let all = members.filter_map(|&member| lanes::of_register(member)).flatten();
        all.fold(0, |mask, lane| mask | 1 << lane) & self.usable
    }

    fn count(&self, pool: &Pool, confined: &BTreeMap<Lanes, Vec<VReg>>) -> Vec<u32> {
        let mut changes = vec![0i32; self.insts.len() + 1];
        let inside = confined.iter().filter(|&(lanes, _)| lanes & !pool.lanes == 0);
        for stretch in inside.flat_map(|(_, regs)| regs).flat_map(|&reg| self.stretches(reg)) {
            changes[stretch.start] += 1;
            changes[stretch.end] -= 1;
        }
        let sums = changes[..self.insts.len()].iter().scan(0, |live, change| {
            *live += change;
            Some((*live as u32).div_ceil(pool.unit))
        });
        sums.collect()
    }
}

/// `d0–d7`.
fn name_of(letter: char, lanes: Lanes, unit: u32) -> String {
    format!("{letter}{}–{letter}{}", lanes.trailing_zeros() / unit, lanes.ilog2() / unit)
}
