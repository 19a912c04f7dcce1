//! One nesting of outlines for the loops of both sides.
//!
//! The side after decides, since loops that a pass has reshaped may overlap their old selves. A loop
//! that is gone keeps an outline where its blocks can still be drawn together.

use passlens_base::graph::{LoopId, Loops, Node};

use super::Union;
use crate::sides::Sides;
use crate::{Change, Side};

/// An edge is routed once for each outline that it crosses. Deeper loops are drawn without one.
const MOST_DEPTH: u32 = 24;

pub struct Outline {
    pub parent: Option<usize>,
    pub header: usize,
    pub depth: u32,
    pub change: Change,
}

pub struct Outlines {
    /// Outer loops come first.
    pub all: Vec<Outline>,
    /// The innermost around each block of the union.
    pub of_block: Vec<Option<usize>>,
}

impl Outlines {
    pub fn new(union: &Union, loops: Sides<&Loops>) -> Self {
        let mut outlines = Self { all: vec![], of_block: vec![None; union.blocks.len()] };
        for side in [Side::After, Side::Before] {
            let loops = loops[side];
            for id in loops.iter().filter(|&id| loops.depth(loops.header(id)) <= MOST_DEPTH) {
                let members = members(union, side, loops, id);
                match side {
                    _ if members.is_empty() => {}
                    Side::After => outlines.add(&members, Change::Added),
                    Side::Before => outlines.add_earlier(union, &members),
                }
            }
        }
        outlines
    }

    /// An outline and those around it, the innermost first.
    pub fn chain(&self, innermost: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(innermost, |&it| self.all[it].parent)
    }

    /// For each outline, whether it is one of these, or around one.
    pub fn around(&self, inner: impl Iterator<Item = Option<usize>>) -> Vec<bool> {
        let mut is_around = vec![false; self.all.len()];
        inner.flat_map(|it| self.chain(it)).for_each(|it| is_around[it] = true);
        is_around
    }

    /// The header is first. All the members are in one outline so far.
    fn add(&mut self, members: &[usize], change: Change) {
        let parent = self.of_block[members[0]];
        let depth = parent.map_or(1, |parent| self.all[parent].depth + 1);
        members.iter().for_each(|&block| self.of_block[block] = Some(self.all.len()));
        self.all.push(Outline { parent, header: members[0], depth, change });
    }

    /// Finds what has become of a loop of the side before, and puts its removed blocks there.
    fn add_earlier(&mut self, union: &Union, members: &[usize]) {
        let (removed, kept): (Vec<_>, Vec<_>) =
            members.iter().partition(|&&it| union.blocks[it].after.is_none());
        // A rotated loop has a new header, which was in the old loop too.
        let continues = |&block: &usize| {
            self.of_block[block]
                .filter(|&it| self.all[it].header == block && self.all[it].change == Change::Added)
        };
        let successor = kept.iter().filter_map(continues).min_by_key(|&it| self.all[it].depth);
        let home = successor.or(self.of_block[*kept.first().unwrap_or(&members[0])]);
        removed.iter().for_each(|&block| self.of_block[block] = home);
        if let Some(outline) = successor {
            self.all[outline].change = Change::Same;
        } else if members.iter().all(|&block| self.of_block[block] == home) {
            self.add(members, Change::Removed);
        }
    }
}

/// By their indexes in the union, the header first. None if the header is out of scope.
fn members(union: &Union, side: Side, loops: &Loops, id: LoopId) -> Vec<usize> {
    let index = |node: Node| union.index_of[side][node.index()];
    match index(loops.header(id)) {
        Some(_) => loops.nodes(id).into_iter().filter_map(index).collect(),
        None => vec![],
    }
}
