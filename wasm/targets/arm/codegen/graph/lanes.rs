//! Single lanes, and the words of a D register.

use super::{Elem, Graph, NodeId, Op, Ty};

impl Graph {
    /// A narrow lane comes with zeros above it.
    pub fn lane(&mut self, vector: NodeId, index: u32) -> NodeId {
        let node = self[vector].clone();
        let (elem, per_d) = (node.ty.elem(), 64 / node.ty.elem().bits);
        let ty = elem.scalar();
        match node.op {
            Op::Undef => self.undef(ty),
            Op::Const => {
                self.constant(ty, node.constant >> (index * elem.bits) & u128::from(elem.mask()))
            }
            _ if ty != Ty::Word => self.part(vector, ty, index),
            _ if node.ty.is_q() => {
                let half = self.half(vector, index / per_d);
                self.lane(half, index % per_d)
            }
            _ => match self.words_of(vector).filter(|_| elem.bits == 32) {
                Some(words) => words[index as usize],
                None => self.numbered(Op::GetLane, ty, &[vector], index),
            },
        }
    }

    pub fn set_lane(&mut self, vector: NodeId, index: u32, value: NodeId) -> NodeId {
        let ty = self[vector].ty;
        if self[value].op == Op::Undef {
            return vector;
        }
        if ty.is_q() {
            let per_d = ty.lanes() / 2;
            let mut halves = [0, 1].map(|half| self.half(vector, half));
            let changed = &mut halves[(index / per_d) as usize];
            *changed = self.set_lane(*changed, index % per_d, value);
            return self.concat(halves[0], halves[1]);
        }
        if ty.lanes() == 1 {
            return self.cast(value, ty);
        }
        if self.fills_last_lane(vector, index, value) {
            return self.dup(ty, value);
        }
        self.insert(vector, index, value)
    }

    /// A float that comes from memory or from a core register need not pass through an S register,
    /// which only the lower 16 D registers have.
    fn is_in_s_register(&self, value: NodeId) -> bool {
        self[value].ty == Ty::Float(32) && !matches!(self[value].op, Op::Load | Op::Move)
    }

    fn insert(&mut self, vector: NodeId, index: u32, value: NodeId) -> NodeId {
        let op = if self.is_in_s_register(value) { Op::SetPart } else { Op::SetLane };
        self.numbered(op, self[vector].ty, &[vector, value], index)
    }

    /// Whether all other lanes have just been set to the same value.
    fn fills_last_lane(&self, mut vector: NodeId, index: u32, value: NodeId) -> bool {
        let (lanes, mut filled) = (self[vector].ty.lanes(), 1u32 << index);
        for _ in 1..lanes {
            if !matches!(self[vector].op, Op::SetLane | Op::SetPart)
                || self[vector].args[1] != value
            {
                return false;
            }
            filled |= 1 << self.number_of(vector);
            vector = self[vector].args[0];
        }
        filled.count_ones() == lanes
    }

    pub fn dup(&mut self, ty: Ty, value: NodeId) -> NodeId {
        let d = ty.elem().d();
        if let Some(constant) = self.constant_of(value) {
            return self.splat(ty, constant as i64);
        }
        if d.lanes() == 1 {
            let half = self.cast(value, d);
            return if ty.is_q() { self.concat(half, half) } else { half };
        }
        let is_lane = match self[value].op {
            Op::GetLane => self[self[value].args[0]].ty == d,
            op => op == Op::Part,
        };
        if is_lane {
            let (index, per_d) = (self.number_of(value), d.lanes());
            let source = self.part(self[value].args[0], d, index / per_d);
            return self.numbered(Op::DupLane, ty, &[source], index % per_d);
        }
        if self.is_in_s_register(value) {
            let undef = self.undef(d);
            let source = self.insert(undef, 0, value);
            return self.numbered(Op::DupLane, ty, &[source], 0);
        }
        self.node(Op::Dup, ty, &[value])
    }

    /// All lanes of `ty` become one lane of `vector`.
    pub fn dup_lane(&mut self, ty: Ty, vector: NodeId, index: u32) -> NodeId {
        let per_d = 64 / ty.elem().bits;
        let half = self.half(vector, index / per_d);
        let was_set = self[half].op == Op::SetLane && self.number_of(half) == index % per_d;
        let value = if was_set { self[half].args[1] } else { self.lane(vector, index) };
        self.dup(ty, value)
    }

    /// The D register of two words.
    pub fn pair(&mut self, low: NodeId, high: NodeId, ty: Ty) -> NodeId {
        let words = Elem::int(32).d();
        let pair = match (self.constant_of(low), self.constant_of(high)) {
            (Some(low), Some(high)) => self.constant(words, low | high << 32),
            _ => {
                let undef = self.undef(words);
                let first = self.insert(undef, 0, low);
                self.insert(first, 1, high)
            }
        };
        self.cast(pair, ty)
    }

    fn words_of(&self, vector: NodeId) -> Option<[NodeId; 2]> {
        let sets = |id: NodeId, lane| {
            let is_set = self[id].op == Op::SetLane && self[id].ty == Elem::int(32).d();
            (is_set && self.number_of(id) == lane).then(|| (self[id].args[0], self[id].args[1]))
        };
        let (inner, high) = sets(self.uncast(vector), 1)?;
        Some([sets(inner, 0)?.1, high])
    }

    /// The two words of a D register.
    pub fn split(&mut self, value: NodeId) -> [NodeId; 2] {
        if let Some(words) = self.words_of(value) {
            return words;
        }
        let value = self.uncast(value);
        if self[value].op == Op::Undef {
            return [self.undef(Ty::Word); 2];
        }
        let both = self.node(Op::Split, Ty::Nothing, &[value]);
        [0, 1].map(|index| self.result(both, Ty::Word, index))
    }
}
