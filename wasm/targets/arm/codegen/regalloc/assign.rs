//! Places each group on the physical lanes. One that finds no room pushes out cheaper groups;
//! failing that, it falls apart into its members; and a single register is spilled.

use crate::arm::ArmSubtarget;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use crate::arm::{class, reg};
use cranelift_entity::SecondaryMap;
use passlens_isa::{PhysReg, Subtarget};
use passlens_mir::{Function, Reg, VReg};
use passlens_pass::Refusal;

use super::group::{self, Group, Track};
use super::liveness::Liveness;
use super::spill::Spiller;
use crate::arm::codegen::{frame, lanes};

/// The weight of a register that a spill would not shorten.
const UNSPILLABLE: f64 = 1e30;

pub struct Placement {
    /// The first physical lane of each register.
    pub lanes: SecondaryMap<VReg, Option<u32>>,
    pub spilled: Vec<VReg>,
}

impl Placement {
    pub fn new(
        function: &Function,
        liveness: &Liveness,
        spiller: &Spiller,
        subtarget: &Subtarget,
    ) -> Result<Self, Refusal> {
        let copies = group::copies(function, liveness);
        let mut partners: SecondaryMap<VReg, Vec<Partner>> = SecondaryMap::new();
        for copy in &copies {
            for [(own, own_lane), (other, lane)] in [copy.sides, [copy.sides[1], copy.sides[0]]] {
                let partner =
                    Partner { reg: other, shift: lane - own_lane, frequency: copy.frequency };
                own.virt().inspect(|&own| partners[own].push(partner));
            }
        }
        let mut board = Board {
            function,
            liveness,
            spiller,
            usable: usable_lanes(function, subtarget),
            fixed: liveness.segments[..lanes::COUNT as usize]
                .iter()
                .map(|s| Track::of(s))
                .collect(),
            taken: vec![Track::default(); lanes::COUNT as usize],
            partners,
            groups: vec![],
            queue: BinaryHeap::new(),
            placement: Self { lanes: SecondaryMap::new(), spilled: vec![] },
        };
        let named = function.all_insts().flat_map(|id| function[id].reg_operands());
        let named: BTreeSet<_> = named.filter_map(|operand| operand.reg.virt()).collect();
        let singles = named.into_iter().map(|reg| board.single(reg)).collect();
        group::coalesce(singles, &copies).into_iter().for_each(|group| board.add(group));
        while let Some((_, index)) = board.queue.pop() {
            board.settle(index)?;
        }
        Ok(board.placement)
    }

    pub fn register(&self, function: &Function, reg: VReg) -> Option<PhysReg> {
        let members = lanes::allocatable_part(function.class_of(reg)?).members();
        let starts_there = |&member: &PhysReg| {
            lanes::of_register(member).map(|span| span.start) == self.lanes[reg]
        };
        members.iter().copied().find(starts_there)
    }
}

/// The frame pointer is left to debuggers, and `lr` to addresses far into a large frame.
pub fn usable_lanes(function: &Function, subtarget: &Subtarget) -> u128 {
    let is_kept = |register| {
        subtarget.is_reserved(register)
            || register == subtarget.frame_pointer()
            || register == reg::LR && frame::is_large(&function.frame)
    };
    let registers = class::rGPR.members().iter().chain(class::DPR.members());
    let spans =
        registers.filter(|&&register| !is_kept(register)).filter_map(|&r| lanes::of_register(r));
    spans.flatten().map(|lane| 1 << lane).sum()
}

/// The other side of a copy, which starts `shift` lanes before where this side would like to.
#[derive(Clone, Copy)]
struct Partner {
    reg: Reg,
    shift: i32,
    frequency: f64,
}

/// Wide groups go first, then those that a convention pulls somewhere, then in program order.
type Priority = (usize, bool, Reverse<u32>);

struct Board<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    spiller: &'a Spiller,
    usable: u128,
    /// The values that the calling convention puts in each physical lane.
    fixed: Vec<Track<u32>>,
    /// The groups in each physical lane.
    taken: Vec<Track<usize>>,
    partners: SecondaryMap<VReg, Vec<Partner>>,
    groups: Vec<Entry>,
    queue: BinaryHeap<(Priority, usize)>,
    placement: Placement,
}

struct Entry {
    group: Group,
    /// What a spill would cost, for each instruction that it would relieve.
    weight: f64,
    priority: Priority,
}

impl Board<'_> {
    fn single(&self, reg: VReg) -> Group {
        Group::single(self.function, self.liveness, reg, self.usable)
    }

    fn add(&mut self, group: Group) {
        let segments = || group.lanes.values().flat_map(Track::iter);
        let start = segments().map(|(start, ..)| start).min().unwrap_or(0);
        let lengths =
            group.lanes.values().map(|track| track.iter().map(|s| s.1 - s.0).sum::<u32>());
        let length = f64::from(lengths.max().unwrap_or(0));
        let members = || group.members.iter().map(|member| member.0);
        let weight = if members().all(|reg| self.spiller.made(reg)) {
            UNSPILLABLE * group.lanes.len() as f64
        } else {
            members().map(|reg| self.spill_cost(reg)).sum::<f64>() / (length + 1.0)
        };
        let is_pulled =
            members().flat_map(|reg| &self.partners[reg]).any(|p| p.reg.phys().is_some());
        let priority = (group.lanes.len(), is_pulled, Reverse(start));
        self.queue.push((priority, self.groups.len()));
        self.groups.push(Entry { group, weight, priority });
    }

    fn spill_cost(&self, reg: VReg) -> f64 {
        let function = self.function;
        let operands = function.defs_of(reg).into_iter().chain(function.uses_of(reg));
        let blocks =
            operands.map(|operand| function.block_position(function.block_of(operand.inst)));
        let cost: f64 = blocks.map(|block| self.liveness.frequencies[block]).sum();
        if super::spill::recomputable(function, reg).is_some() { cost / 4.0 } else { cost }
    }

    fn settle(&mut self, index: usize) -> Result<(), Refusal> {
        let Entry { group, weight, .. } = &self.groups[index];
        let places = self.places_by_preference(group);
        if let Some(&place) =
            places.iter().find(|&&place| self.occupants(group, place).next().is_none())
        {
            self.put(index, place);
            return Ok(());
        }
        let toll = |place| {
            self.occupants(group, place).map(|other| self.groups[other].weight).fold(0.0, f64::max)
        };
        let cheapest =
            places.iter().map(|&place| (toll(place), place)).min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, place)) = cheapest.filter(|(toll, _)| toll < weight) {
            self.occupants(group, place)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .for_each(|other| self.evict(other));
            self.put(index, place);
            return Ok(());
        }
        match group.members.clone()[..] {
            [(reg, _)] if self.spiller.made(reg) => {
                return Err(Refusal::new("one instruction needs more registers than there are"));
            }
            [(reg, _)] => self.placement.spilled.push(reg),
            ref members => members.iter().for_each(|&(reg, _)| self.add(self.single(reg))),
        }
        Ok(())
    }

    /// First the places that spare the most copies, then those that need not be saved.
    fn places_by_preference(&self, group: &Group) -> Vec<i32> {
        let mut spared = [0.0; lanes::COUNT as usize];
        for &(reg, lane) in &group.members {
            for partner in &self.partners[reg] {
                let start = partner.reg.virt().map_or(Some(0), |other| self.placement.lanes[other]);
                let place = start
                    .and_then(|start| usize::try_from(start as i32 + partner.shift - lane).ok());
                if let Some(spared) = place.and_then(|place| spared.get_mut(place)) {
                    *spared += partner.frequency;
                }
            }
        }
        let is_open = |&place: &i32| {
            group.places >> place & 1 != 0
                && !group
                    .lanes
                    .iter()
                    .any(|(lane, track)| self.fixed[(place + lane) as usize].clashes_with(track))
        };
        let mut places: Vec<_> = (0..lanes::COUNT as i32).filter(is_open).collect();
        places.sort_by_cached_key(|&place| group.lanes.keys().map(|lane| rank(place + lane)).max());
        places.sort_by(|&a, &b| spared[b as usize].total_cmp(&spared[a as usize]));
        places
    }

    fn occupants(&self, group: &Group, place: i32) -> impl Iterator<Item = usize> {
        group.lanes.iter().flat_map(move |(lane, track)| {
            let taken = &self.taken[(place + lane) as usize];
            track
                .iter()
                .flat_map(|(start, end, _)| taken.overlapping(start, end).map(|other| other.2))
        })
    }

    fn put(&mut self, index: usize, place: i32) {
        let group = &self.groups[index].group;
        for (lane, track) in &group.lanes {
            track.iter().for_each(|(start, end, _)| {
                self.taken[(place + lane) as usize].insert(start, end, index)
            });
        }
        for &(reg, lane) in &group.members {
            self.placement.lanes[reg] = Some((place + lane) as u32);
        }
    }

    fn evict(&mut self, index: usize) {
        let Entry { group, priority, .. } = &self.groups[index];
        let (leader, offset) = group.members[0];
        let place = self.placement.lanes[leader].unwrap_or(0) as i32 - offset;
        for (lane, track) in &group.lanes {
            track.iter().for_each(|(start, ..)| self.taken[(place + lane) as usize].remove(start));
        }
        group.members.iter().for_each(|&(reg, _)| self.placement.lanes[reg] = None);
        self.queue.push((*priority, index));
    }
}

/// LLVM's order: `d16` to `d31`, `d0` to `d15`; `r0` to `r3`, `r12`, `lr`, `r4` to `r11`.
fn rank(lane: i32) -> i32 {
    match lane - lanes::FIRST_CORE as i32 {
        ..0 => (lane + 32) % 64,
        saved @ 4..12 => saved + 16,
        other => other,
    }
}
