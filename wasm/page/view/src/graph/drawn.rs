//! The edges and outlines that are left once blocks are folded, and the scene that they make.

use passlens_base::graph::layout::{Scene, SceneEdge, SceneNode};
use passlens_syntax::listing::Edge;
use rustc_hash::FxHashSet;

use super::contents::Contents;
use super::folding::{Unit, UnitKind, Units};
use super::loops::Outlines;
use super::union::UnionEdge;
use super::{EdgeFacts, GraphOptions, Union};
use crate::Side;
use crate::sides::Sides;

/// A `switch` may have hundreds of cases for one edge.
const MOST_LABEL_CHARACTERS: usize = 20;
/// The columns and the lines of the box of a fold.
const FOLD_CELLS: [f32; 2] = [34.0, 2.0];

pub struct Drawn<'a> {
    pub edges: Vec<(&'a UnionEdge, Sides<Option<EdgeFacts>>)>,
    /// Indexes into `Outlines::all`, in its order.
    pub outlines: Vec<usize>,
    all_outlines: &'a Outlines,
    units: &'a Units,
}

impl<'a> Drawn<'a> {
    pub fn new(union: &'a Union, outlines: &'a Outlines, units: &'a Units) -> Self {
        let mut joined = FxHashSet::default();
        let edges = union.edges.iter().filter(|edge| {
            let ends = [edge.from, edge.to].map(|block| units.of_block[block]);
            let is_inside = ends[0] == ends[1] && units.is_folded(edge.from);
            !is_inside && joined.insert((ends, edge.presence as u8))
        });
        let with_facts = |edge: &'a UnionEdge| {
            let mut facts = edge_facts(union, edge);
            if units.is_folded(edge.from) {
                facts.before.iter_mut().chain(&mut facts.after).for_each(|it| it.label.clear());
            }
            (edge, facts)
        };
        let is_drawn = outlines.around(units.all.iter().map(|unit| unit.outline));
        Self {
            edges: edges.map(with_facts).collect(),
            outlines: (0..is_drawn.len()).filter(|&it| is_drawn[it]).collect(),
            all_outlines: outlines,
            units,
        }
    }

    pub fn scene(&self, contents: &[Contents], options: GraphOptions) -> Scene {
        let group = |outline: Option<usize>| self.outlines.binary_search(&outline?).ok();
        let length = |cells: f32, cell: f32| (cells * cell + 2.0 * options.padding).ceil() as i32;
        let node = |unit: &Unit| {
            let [width, height] = match unit.kind {
                UnitKind::Block => contents[unit.blocks[0]].size,
                _ => [
                    length(FOLD_CELLS[0], options.cell_width),
                    length(FOLD_CELLS[1], options.line_height),
                ],
            };
            SceneNode { width, height, group: group(unit.outline) }
        };
        let edge = |(edge, facts): &(&UnionEdge, Sides<Option<EdgeFacts>>)| {
            let length = |side: Side| facts[side].as_ref().map_or(0, |it| it.label.chars().count());
            let columns = length(Side::Before).max(length(Side::After));
            let [from, to] = [edge.from, edge.to].map(|block| self.units.of_block[block]);
            let label_width = (columns as f32 * options.cell_width).ceil() as i32;
            SceneEdge { from, to, label_width, style: edge.presence as u8 }
        };
        let parent = |&outline: &usize| group(self.all_outlines.all[outline].parent);
        Scene {
            nodes: self.units.all.iter().map(node).collect(),
            edges: self.edges.iter().map(edge).collect(),
            groups: self.outlines.iter().map(parent).collect(),
            line_height: options.line_height.ceil() as i32,
        }
    }
}

fn edge_facts(union: &Union, edge: &UnionEdge) -> Sides<Option<EdgeFacts>> {
    Sides::from_fn(|side| {
        let Edge { condition, probability, .. } = &union.edges_of[side][edge.sides[side]?];
        let short =
            condition.iter().map(|text| match text.char_indices().nth(MOST_LABEL_CHARACTERS) {
                Some((end, _)) => format!("{}…", &text[..end]),
                None => text.clone(),
            });
        let percent = probability.filter(|&share| share < 1.0).map(|share| match share * 100.0 {
            percent if percent > 0.0 && percent < 1.0 => "<1%".to_owned(),
            percent if percent > 99.0 => ">99%".to_owned(),
            percent => format!("{}%", percent.round_ties_even() as u32),
        });
        let label = short.chain(percent).collect::<Vec<_>>().join(" ");
        Some(EdgeFacts { condition: condition.clone(), probability: *probability, label })
    })
}
