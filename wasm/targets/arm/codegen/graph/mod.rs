//! A function as operations on types that fit a register: what lies between IR and patterns.
//!
//! Equal operations in a block are one node, and what only moves bits around is folded away as it
//! is built, so that lowering can be naive and patterns still see through it.

mod lanes;
mod op;
mod shuffle;
mod ty;

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
pub use op::{Access, Form, Op};
use passlens_base::trace::InstId;
use rustc_hash::FxHashMap;
pub use shuffle::Source;
use smallvec::SmallVec;
pub use ty::{Elem, Ty};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub ty: Ty,
    pub args: SmallVec<[NodeId; 4]>,
    pub constant: u128,
}

/// Where a node was made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub block: usize,
    pub source: Option<InstId>,
    /// Counts stores and blocks. A load may move to any node that has the same count.
    pub epoch: u32,
    pub is_volatile: bool,
}

#[derive(Default)]
pub struct Graph {
    /// In the order in which they run.
    pub nodes: PrimaryMap<NodeId, Node>,
    pub places: PrimaryMap<NodeId, Place>,
    pub here: Place,
    known: FxHashMap<Node, NodeId>,
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub fn enter_block(&mut self, block: usize) {
        self.here = Place { block, epoch: self.here.epoch + 1, ..Place::default() };
        self.known = FxHashMap::default();
    }

    fn add_node(&mut self, node: Node) -> NodeId {
        let is_pure = !node.op.reads_memory() && !node.op.has_effect();
        if let Some(&known) = self.known.get(&node) {
            return known;
        }
        self.places.push(self.here);
        self.here.epoch += u32::from(node.op.has_effect() || self.here.is_volatile && !is_pure);
        if is_pure {
            self.known.insert(node.clone(), self.nodes.next_key());
        }
        self.nodes.push(node)
    }

    pub fn node(&mut self, op: Op, ty: Ty, args: &[NodeId]) -> NodeId {
        self.add_node(Node { op, ty, args: args.into(), constant: 0 })
    }

    pub fn leaf(&mut self, op: Op, ty: Ty, constant: u128) -> NodeId {
        self.add_node(Node { op, ty, args: SmallVec::new(), constant })
    }

    /// An operation whose result has the type of its first argument.
    pub fn like(&mut self, op: Op, args: &[NodeId]) -> NodeId {
        self.node(op, self[args[0]].ty, args)
    }

    /// An operation whose last argument is a number.
    pub fn numbered(&mut self, op: Op, ty: Ty, args: &[NodeId], number: u32) -> NodeId {
        let number = self.word(number);
        self.node(op, ty, &[args, &[number]].concat())
    }

    pub fn undef(&mut self, ty: Ty) -> NodeId {
        self.leaf(Op::Undef, ty, 0)
    }

    pub fn constant(&mut self, ty: Ty, bits: u128) -> NodeId {
        self.leaf(Op::Const, ty, bits & u128::MAX >> (128 - ty.bits()))
    }

    pub fn word(&mut self, value: u32) -> NodeId {
        self.constant(Ty::Word, value.into())
    }

    pub fn splat(&mut self, ty: Ty, value: i64) -> NodeId {
        let (lane, bits) = (u128::from(value as u64 & ty.elem().mask()), ty.elem().bits);
        self.constant(ty, (0..ty.lanes()).map(|index| lane << (index * bits)).sum())
    }

    pub fn constant_of(&self, id: NodeId) -> Option<u128> {
        (self[id].op == Op::Const).then_some(self[id].constant)
    }

    /// The value that all lanes of a constant have.
    pub fn splat_of(&self, id: NodeId) -> Option<u64> {
        let (bits, ty) = (self.constant_of(id)?, self[id].ty);
        let lane = |index| (bits >> (index * ty.elem().bits)) as u64 & ty.elem().mask();
        (1..ty.lanes()).all(|index| lane(index) == lane(0)).then(|| lane(0))
    }

    /// The number that ends a node's arguments.
    pub fn number_of(&self, id: NodeId) -> u32 {
        self[id].args.last().map_or(0, |&last| self[last].constant as u32)
    }

    pub fn with_splat(&mut self, op: Op, value: NodeId, splat: i64) -> NodeId {
        let splat = self.splat(self[value].ty, splat);
        self.like(op, &[value, splat])
    }

    pub fn not(&mut self, value: NodeId) -> NodeId {
        self.with_splat(Op::Xor, value, -1)
    }

    pub fn negate(&mut self, value: NodeId) -> NodeId {
        let ty = self[value].ty;
        let Some(bits) = self.constant_of(value) else {
            let zero = self.splat(ty, 0);
            return self.like(Op::Sub, &[zero, value]);
        };
        let negated = (0..ty.lanes()).map(|lane| lane * ty.elem().bits).map(|shift| {
            u128::from(((bits >> shift) as u64).wrapping_neg() & ty.elem().mask()) << shift
        });
        self.constant(ty, negated.sum())
    }

    /// An address some bytes further on.
    pub fn offset(&mut self, address: NodeId, bytes: u32) -> NodeId {
        match self[address].args[..] {
            _ if bytes == 0 => address,
            [base, known] if self[address].op == Op::Add && self[known].op == Op::Const => {
                self.offset(base, bytes.wrapping_add(self[known].constant as u32))
            }
            _ => self.numbered(Op::Add, Ty::Word, &[address], bytes),
        }
    }

    /// The same bits as another type of their size.
    pub fn cast(&mut self, value: NodeId, ty: Ty) -> NodeId {
        let node = self[value].clone();
        match node.op {
            _ if node.ty == ty => value,
            Op::Const | Op::Undef => self.leaf(node.op, ty, node.constant),
            Op::Cast => self.cast(node.args[0], ty),
            Op::Move if self[node.args[0]].ty == ty => node.args[0],
            _ if node.ty == Ty::Word || ty == Ty::Word => self.node(Op::Move, ty, &[value]),
            _ => self.node(Op::Cast, ty, &[value]),
        }
    }

    pub fn uncast(&self, value: NodeId) -> NodeId {
        if self[value].op == Op::Cast { self[value].args[0] } else { value }
    }

    /// The `index`th stretch of `whole` that has the size of `ty`.
    pub fn part(&mut self, whole: NodeId, ty: Ty, index: u32) -> NodeId {
        let whole = self.uncast(whole);
        let (node, start) = (self[whole].clone(), index * ty.bits());
        let first_bits = node.args.first().map_or(0, |&first| self[first].ty.bits());
        match node.op {
            _ if node.ty.bits() == ty.bits() => self.cast(whole, ty),
            Op::Undef => self.undef(ty),
            Op::Const => self.constant(ty, node.constant >> start),
            Op::Join if first_bits >= ty.bits() => {
                let inner = node.args.get((start / first_bits) as usize).copied();
                let inner = inner.unwrap_or_else(|| self.undef(ty));
                self.part(inner, ty, start % first_bits / ty.bits())
            }
            _ => self.numbered(Op::Part, ty, &[whole], index),
        }
    }

    /// The low or high D register of a Q register.
    pub fn half(&mut self, vector: NodeId, index: u32) -> NodeId {
        self.part(vector, self[vector].ty.elem().d(), index)
    }

    /// The Q register of two D registers.
    pub fn concat(&mut self, low: NodeId, high: NodeId) -> NodeId {
        let ty = self[low].ty.elem().q();
        let [a, b] = [low, high].map(|half| self[self.uncast(half)].clone());
        let whole_of = |half: &Node, index| match half.args[..] {
            [whole, at] if half.op == Op::Part && self[whole].ty.is_q() => {
                (self[at].constant == index).then_some(whole)
            }
            _ => None,
        };
        let (of_low, of_high) = (whole_of(&a, 0), whole_of(&b, 1));
        let agree = of_low == of_high || a.op == Op::Undef || b.op == Op::Undef;
        if let Some(whole) = of_low.or(of_high).filter(|_| agree) {
            return self.cast(whole, ty);
        }
        match (a.op, b.op) {
            (Op::Undef, Op::Undef) => self.undef(ty),
            (Op::Const, Op::Const) => self.constant(ty, a.constant | b.constant << 64),
            (Op::Dup | Op::DupLane, _) if a == b && a.ty == self[low].ty => {
                self.node(a.op, ty, &a.args)
            }
            _ => self.node(Op::Join, ty, &[low, high]),
        }
    }

    /// The `index`th result of an operation that has several.
    pub fn result(&mut self, of: NodeId, ty: Ty, index: u32) -> NodeId {
        self.numbered(Op::Result, ty, &[of], index)
    }
}

impl Graph {
    /// How many bytes a load or store moves.
    pub fn access_size(&self, id: NodeId) -> u32 {
        match self[id].op {
            Op::Load8 | Op::Store8 => 1,
            Op::Load16 | Op::Store16 => 2,
            Op::Store => self[self[id].args[0]].ty.bits() / 8,
            _ => self[id].ty.bits() / 8,
        }
    }
}
