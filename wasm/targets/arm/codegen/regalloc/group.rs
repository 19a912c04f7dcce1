//! Coalescing: registers that copies connect become one group, at fixed distances from each other.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use passlens_isa::op;
use passlens_mir::{Function, InstId, Reg, RegOperand, VReg};

use super::liveness::{Liveness, Segment};
use crate::arm::codegen::lanes;

/// No wider than the widest tuple, or the group would be hard to place.
const MOST_LANES: usize = 16;

/// Segments that do not overlap, by their start.
#[derive(Clone)]
pub struct Track<T>(BTreeMap<u32, (u32, T)>);

impl<T> Default for Track<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy> Track<T> {
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, T)> {
        self.0.iter().map(|(&start, &(end, what))| (start, end, what))
    }

    pub fn overlapping(&self, start: u32, end: u32) -> impl Iterator<Item = (u32, u32, T)> {
        let earlier = self.0.range(..end).rev().map(|(&start, &(end, what))| (start, end, what));
        earlier.take_while(move |&(_, other_end, _)| other_end > start)
    }

    /// Swallows the segments that it overlaps.
    pub fn insert(&mut self, mut start: u32, mut end: u32, what: T) {
        for (other_start, other_end, _) in self.overlapping(start, end).collect::<Vec<_>>() {
            self.0.remove(&other_start);
            (start, end) = (start.min(other_start), end.max(other_end));
        }
        self.0.insert(start, (end, what));
    }

    pub fn remove(&mut self, start: u32) {
        self.0.remove(&start);
    }
}

impl Track<u32> {
    pub fn of(segments: &[Segment]) -> Self {
        let mut track = Self::default();
        segments.iter().for_each(|segment| track.insert(segment.start, segment.end, segment.value));
        track
    }

    /// Whether the two hold different values at some time.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let (short, long) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.iter().any(|(start, end, value)| long.overlapping(start, end).any(|o| o.2 != value))
    }
}

#[derive(Clone, Default)]
pub struct Group {
    /// Each with the lane of the group at which it starts.
    pub members: Vec<(VReg, i32)>,
    /// The values in each lane.
    pub lanes: BTreeMap<i32, Track<u32>>,
    /// A bit for each physical lane that the group's lane 0 may lie on.
    pub places: u128,
}

/// A copy, by the first lane that it writes and the first that it reads.
pub struct Link {
    pub id: InstId,
    pub sides: [(Reg, i32); 2],
    pub frequency: f64,
}

/// The most frequent first.
pub fn copies(function: &Function, liveness: &Liveness) -> Vec<Link> {
    let side = |operand: &RegOperand| {
        let lanes = match operand.reg {
            Reg::Virt(reg) => lanes::of_part(function.class_of(reg)?, operand.sub_reg),
            other => lanes::of_register(other.phys()?)?,
        };
        Some((operand.reg, lanes.start as i32))
    };
    let copy = |id: InstId| {
        let inst = Some(&function[id]).filter(|inst| inst.opcode == op::COPY)?;
        let sides = [side(inst.reg_operand(0)?)?, side(inst.reg_operand(1)?)?];
        let frequency = liveness.frequencies[function.block_position(function.block_of(id))];
        Some(Link { id, sides, frequency })
    };
    let mut copies: Vec<_> = function.all_insts().filter_map(copy).collect();
    let width = |copy: &Link| {
        function[copy.id].defs().map(|def| liveness.variables(function, def).len()).sum::<usize>()
    };
    copies.sort_by(|a, b| b.frequency.total_cmp(&a.frequency).then(width(b).cmp(&width(a))));
    copies
}

impl Group {
    /// `usable` has a bit for each physical lane that may be allocated.
    pub fn single(function: &Function, liveness: &Liveness, reg: VReg, usable: u128) -> Self {
        let tracks =
            liveness.variables_of(function, reg).map(|lane| Track::of(&liveness.segments[lane]));
        let registers = function
            .class_of(reg)
            .map(lanes::allocatable_part)
            .map_or(&[][..], |class| class.members());
        let spans = registers.iter().filter_map(|&reg| lanes::of_register(reg));
        let spans = spans.filter(|span| span.clone().all(|lane| usable >> lane & 1 != 0));
        Self {
            members: vec![(reg, 0)],
            lanes: (0..).zip(tracks).collect(),
            places: spans.map(|span| 1 << span.start).sum(),
        }
    }

    /// Takes in `other`, whose lane 0 becomes lane `shift`, unless the two cannot share registers.
    fn absorb(&mut self, other: &Self, shift: i32) -> bool {
        let shifted = if shift < 0 { other.places << -shift } else { other.places >> shift };
        let new_lanes =
            other.lanes.keys().filter(|&lane| !self.lanes.contains_key(&(lane + shift)));
        let clashes = |(lane, track): (&i32, &Track<u32>)| {
            self.lanes.get(&(lane + shift)).is_some_and(|own| own.clashes_with(track))
        };
        if self.places & shifted == 0
            || self.lanes.len() + new_lanes.count() > MOST_LANES
            || other.lanes.iter().any(clashes)
        {
            return false;
        }
        self.places &= shifted;
        self.members.extend(other.members.iter().map(|&(reg, lane)| (reg, lane + shift)));
        for (lane, track) in &other.lanes {
            let own = self.lanes.entry(lane + shift).or_default();
            track.iter().for_each(|(start, end, value)| own.insert(start, end, value));
        }
        true
    }
}

/// Joins the groups, which start as one for each register in order.
pub fn coalesce(mut groups: Vec<Group>, copies: &[Link]) -> Vec<Group> {
    let mut homes: SecondaryMap<VReg, (usize, i32)> = SecondaryMap::new();
    for (index, group) in groups.iter().enumerate() {
        homes[group.members[0].0] = (index, 0);
    }
    for copy in copies {
        let [(Reg::Virt(a), in_a), (Reg::Virt(b), in_b)] = copy.sides else { continue };
        let mut sides = [(homes[a].0, homes[a].1 + in_a), (homes[b].0, homes[b].1 + in_b)];
        sides.sort_by_key(|&(index, _)| groups[index].members.len());
        let [(small, in_small), (large, in_large)] = sides;
        let Ok([from, into]) = groups.get_disjoint_mut([small, large]) else { continue };
        if into.absorb(from, in_large - in_small) {
            for (reg, lane) in std::mem::take(from).members {
                homes[reg] = (large, lane + in_large - in_small);
            }
        }
    }
    groups.retain(|group| !group.members.is_empty());
    groups
}
