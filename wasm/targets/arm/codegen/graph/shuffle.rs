//! Finds the instructions that move lanes as a shuffle asks.

use super::{Elem, Graph, NodeId, Op, Ty};

/// A register and one of its lanes; `None` where any value will do.
pub type Source = Option<(NodeId, u32)>;

/// Lanes of two registers, the second's numbered after the first's.
struct Mask(Vec<Option<u32>>);

impl Mask {
    /// If `is_unary`, both registers are the same one.
    fn follows(&self, is_unary: bool, rule: impl Fn(u32) -> u32) -> bool {
        let lanes = self.0.len() as u32 * if is_unary { 1 } else { 2 };
        self.0.iter().zip(0..).all(|(from, to)| from.is_none_or(|from| from == rule(to) % lanes))
    }
}

fn registers(sources: &[Source]) -> Vec<NodeId> {
    let mut registers = Vec::new();
    for &(register, _) in sources.iter().flatten() {
        if !registers.contains(&register) {
            registers.push(register);
        }
    }
    registers
}

fn position(registers: &[NodeId], lanes: u32, (register, lane): (NodeId, u32)) -> u32 {
    registers.iter().position(|&known| known == register).unwrap_or(0) as u32 * lanes + lane
}

impl Graph {
    /// A register of type `ty` with each lane taken from its source.
    pub fn shuffle(&mut self, ty: Ty, sources: &[Source]) -> NodeId {
        let is_defined = |&(register, _): &(NodeId, u32)| self[register].op != Op::Undef;
        let sources: Vec<Source> = sources.iter().map(|source| source.filter(is_defined)).collect();
        let Some(&first) = sources.iter().flatten().next() else { return self.undef(ty) };
        if let Some(constant) = self.constant_shuffle(ty, &sources) {
            return constant;
        }
        let in_halves = self.in_halves(&sources);
        let whole = if ty.is_q() { &sources } else { &in_halves };
        let halves_stay = in_halves.chunks(64 / ty.elem().bits as usize).all(|half| {
            let stays = |(source, to): (&Source, u32)| source.is_none_or(|(_, from)| from == to);
            registers(half).len() <= 1 && half.iter().zip(0..).all(stays)
        });
        if !halves_stay && sources.iter().flatten().all(|&source| source == first) {
            return self.dup_lane(ty, first.0, first.1);
        }
        if let Some(result) = self.permutation(ty, whole, halves_stay) {
            return result;
        }
        if ty.is_q() {
            let (low, high) = in_halves.split_at(in_halves.len() / 2);
            let [low, high] = [low, high].map(|half| self.shuffle(ty.elem().d(), half));
            return self.concat(low, high);
        }
        self.lane_by_lane(ty, &in_halves).unwrap_or_else(|| self.table_lookup(ty, &in_halves))
    }

    fn constant_shuffle(&mut self, ty: Ty, sources: &[Source]) -> Option<NodeId> {
        let (elem, mut bits) = (ty.elem(), 0);
        let filler = *sources.iter().flatten().next()?;
        for (source, to) in sources.iter().zip(0..) {
            let (register, from) = source.unwrap_or(filler);
            let lane = self.constant_of(register)? >> (from * elem.bits) & u128::from(elem.mask());
            bits |= lane << (to * elem.bits);
        }
        Some(self.constant(ty, bits))
    }

    fn in_halves(&mut self, sources: &[Source]) -> Vec<Source> {
        let mut in_half = |(register, lane): (NodeId, u32)| {
            let per_d = 64 / self[register].ty.elem().bits;
            (self.half(register, lane / per_d), lane % per_d)
        };
        sources.iter().map(|source| source.map(&mut in_half)).collect()
    }

    /// One instruction on one or two registers of the result's type.
    fn permutation(&mut self, ty: Ty, sources: &[Source], halves_stay: bool) -> Option<NodeId> {
        let mut registers = registers(sources);
        if registers.len() > 2 {
            return None;
        }
        if ty.is_q() && registers.iter().any(|&register| !self[register].ty.is_q()) {
            return None;
        }
        for _ in 0..registers.len() {
            let place = |source: &Source| source.map(|s| position(&registers, ty.lanes(), s));
            let mask = Mask(sources.iter().map(place).collect());
            if registers.len() == 1 && mask.follows(true, |lane| lane) {
                return Some(registers[0]);
            }
            // The allocator can often put the halves in place with no instruction at all.
            if halves_stay {
                return None;
            }
            if let Some(result) = self.reversal(ty, &registers, &mask) {
                return Some(result);
            }
            let pair = [registers[0], registers[registers.len() - 1]];
            if let Some(result) = self.of_two(ty, pair, &mask) {
                return Some(result);
            }
            registers.reverse();
        }
        None
    }

    fn reversal(&mut self, ty: Ty, registers: &[NodeId], mask: &Mask) -> Option<NodeId> {
        let &[register] = registers else { return None };
        let groups = [(64, "vrev64"), (32, "vrev32"), (16, "vrev16")];
        let reverses = |&(bits, _): &(u32, &str)| {
            bits > ty.elem().bits && mask.follows(true, |lane| lane ^ (bits / ty.elem().bits - 1))
        };
        if let Some((_, name)) = groups.into_iter().find(reverses) {
            return Some(self.like(Op::Neon(name), &[register]));
        }
        mask.follows(true, |lane| ty.lanes() - 1 - lane).then(|| {
            let halves = self.like(Op::Neon("vrev64"), &[register]);
            self.numbered(Op::Neon("vext"), ty, &[halves, halves], ty.lanes() / 2)
        })
    }

    fn of_two(&mut self, ty: Ty, pair: [NodeId; 2], mask: &Mask) -> Option<NodeId> {
        let (lanes, is_unary) = (ty.lanes(), pair[0] == pair[1]);
        if let Some(start) = (1..lanes).find(|start| mask.follows(is_unary, |lane| start + lane)) {
            return Some(self.numbered(Op::Neon("vext"), ty, &pair, start));
        }
        for which in 0..2 {
            let transposes = |lane: u32| (lane & !1) + which + lane % 2 * lanes;
            let unzips = |lane: u32| 2 * lane + which;
            let zips = |lane: u32| lane / 2 + which * lanes / 2 + lane % 2 * lanes;
            let rules: [(_, &dyn Fn(u32) -> u32); 3] =
                [("vtrn", &transposes), ("vuzp", &unzips), ("vzip", &zips)];
            if let Some((name, _)) = rules.iter().find(|(_, rule)| mask.follows(is_unary, rule)) {
                let both = self.node(Op::Neon(name), Ty::Nothing, &pair);
                return Some(self.result(both, ty, which));
            }
        }
        None
    }

    /// Two words are two moves of S registers.
    fn lane_by_lane(&mut self, ty: Ty, sources: &[Source]) -> Option<NodeId> {
        if ty.elem().bits != 32 {
            return None;
        }
        let singles = [0, 1].map(|index| match sources[index] {
            Some((register, lane)) => self.part(register, Ty::Float(32), lane),
            None => self.undef(Ty::Float(32)),
        });
        Some(self.node(Op::Join, ty, &singles))
    }

    fn table_lookup(&mut self, ty: Ty, sources: &[Source]) -> NodeId {
        const OUTSIDE: u32 = 0xff;
        let (bytes, size) = (Elem::int(8).d(), ty.elem().bits / 8);
        let mut result = None;
        for table in registers(sources).chunks(4) {
            let index = |byte: u32| {
                let source = sources[(byte / size) as usize].filter(|s| table.contains(&s.0));
                source.map_or(OUTSIDE, |s| position(table, ty.lanes(), s) * size + byte % size)
            };
            let indexes = (0..8).map(|byte| u128::from(index(byte)) << (8 * byte)).sum();
            let indexes = self.constant(bytes, indexes);
            result = Some(self.look_up(result, table, indexes));
        }
        let result = result.unwrap_or_else(|| self.undef(ty));
        self.cast(result, ty)
    }

    /// `vtbl`, or `vtbx` if there are bytes to `keep` where an index lies outside the table.
    pub fn look_up(&mut self, keep: Option<NodeId>, table: &[NodeId], indexes: NodeId) -> NodeId {
        const NAMES: [[&str; 4]; 2] =
            [["vtbl1", "vtbl2", "vtbl3", "vtbl4"], ["vtbx1", "vtbx2", "vtbx3", "vtbx4"]];
        let name = NAMES[usize::from(keep.is_some())][table.len() - 1];
        let table = self.tuple(table);
        let args: Vec<_> = keep.into_iter().chain([table, indexes]).collect();
        self.node(Op::Neon(name), Elem::int(8).d(), &args)
    }

    /// Vectors of one size in consecutive registers. Three take the room of four.
    pub fn tuple(&mut self, vectors: &[NodeId]) -> NodeId {
        let d_count = vectors.len().next_power_of_two() as u32 * self[vectors[0]].ty.bits() / 64;
        match *vectors {
            [only] => only,
            [low, high] if d_count == 2 => self.concat(low, high),
            _ => self.node(Op::Join, Ty::Tuple(d_count), vectors),
        }
    }
}
