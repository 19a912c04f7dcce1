//! The blocks and edges of both sides, each pair once.

use passlens_base::graph::Cfg;
use passlens_syntax::listing::Edge;
use rustc_hash::FxHashMap;

use crate::sides::Sides;
use crate::{Change, Diff, Side};

pub struct Union {
    /// Those of the side after, in their order, then those that were removed.
    pub blocks: Vec<Sides<Option<u32>>>,
    /// For each block of a side, its index in `blocks`, unless it is out of scope.
    pub index_of: Sides<Vec<Option<usize>>>,
    pub edges: Vec<UnionEdge>,
    /// Each side's edges, between its own blocks.
    pub edges_of: Sides<Vec<Edge>>,
    pub has_one_language: bool,
}

pub struct UnionEdge {
    pub from: usize,
    pub to: usize,
    /// Indexes into `Union::edges_of`.
    pub sides: Sides<Option<usize>>,
    /// `Same`, `Added` or `Removed`.
    pub presence: Change,
}

impl Union {
    pub fn cfg(&self, side: Side) -> Cfg {
        let edges = self.edges_of[side].iter().map(|edge| (edge.from as usize, edge.to as usize));
        Cfg::new(self.index_of[side].len(), edges)
    }
}

impl Diff {
    pub(super) fn union(&self) -> &Union {
        self.union.get_or_init(|| {
            let mut union = Union {
                blocks: vec![],
                index_of: self.both().map(|listing| vec![None; listing.blocks.len()]),
                edges: vec![],
                edges_of: Sides::from_fn(|side| self.true_edges(side)),
                has_one_language: self.listings.before.syntax == self.listings.after.syntax,
            };
            self.unite_blocks(&mut union);
            self.unite_edges(&mut union);
            union
        })
    }

    /// Assembly hides landing pads, calls that do not return and where an indirect jump may go.
    /// The machine code that it was printed from lists them.
    fn true_edges(&self, side: Side) -> Vec<Edge> {
        let (own, other) = (&*self.listings[side], &*self.listings[side.other()]);
        let has_same_blocks =
            Side::BOTH.iter().all(|&side| self.pairing.blocks.free(side).next().is_none());
        let machine = self.printed_from[side].as_ref().or(has_same_blocks.then_some(other));
        let edges = machine.and_then(|machine| own.edges_as_printed_from(machine));
        edges.unwrap_or_else(|| own.edges.clone())
    }

    fn unite_blocks(&self, union: &mut Union) {
        let all_after =
            (0..self.listings.after.blocks.len() as u32).map(|block| (Side::After, block));
        let removed = self.pairing.blocks.free(Side::Before).map(|block| (Side::Before, block));
        for (side, block) in
            all_after.chain(removed).filter(|&(side, it)| self.is_block_in_scope(side, it))
        {
            let mut blocks = Sides::only(side, block);
            blocks[side.other()] = self.pairing.blocks.partner(side, block);
            for (side, block) in Side::BOTH.into_iter().filter_map(|it| Some((it, blocks[it]?))) {
                union.index_of[side][block as usize] = Some(union.blocks.len());
            }
            union.blocks.push(blocks);
        }
    }

    fn unite_edges(&self, union: &mut Union) {
        let mut by_ends = FxHashMap::default();
        for (side, presence) in [(Side::After, Change::Added), (Side::Before, Change::Removed)] {
            for (index, edge) in union.edges_of[side].iter().enumerate() {
                let ends = [edge.from, edge.to].map(|block| union.index_of[side][block as usize]);
                let [Some(from), Some(to)] = ends else { continue };
                let known = *by_ends.entry((from, to)).or_insert_with(|| {
                    union.edges.push(UnionEdge { from, to, sides: Sides::default(), presence });
                    union.edges.len() - 1
                });
                let edge = &mut union.edges[known];
                edge.sides[side] = Some(index);
                if edge.sides[side.other()].is_some() {
                    edge.presence = Change::Same;
                }
            }
        }
    }
}
