//! The control-flow graphs of both sides of a diff, drawn as one.

mod contents;
mod drawn;
mod folding;
mod loops;
mod model;
mod union;

use passlens_base::graph::layout::{Point, Rect, Route};
use passlens_base::graph::{Dominators, Loops, Node};

pub use folding::Folding;
pub use model::{
    BlockFacts, BlockLine, EdgeFacts, GraphBlock, GraphEdge, GraphFold, GraphLoop, GraphOptions,
    GraphView, Shown,
};
pub(crate) use union::Union;

use crate::limits::MOST_GRAPH_PARTS;
use crate::sides::Sides;
use crate::{Change, Diff, Side, TooLarge};
use drawn::Drawn;
use folding::{UnitKind, Units};
use loops::{Outline, Outlines};
use union::UnionEdge;

/// What is known of one side's own graph.
struct Analysis {
    dominators: Dominators,
    loops: Loops,
}

impl Diff {
    pub fn graph(&self, options: GraphOptions) -> Result<GraphView, TooLarge> {
        self.folded_graph(options, &Folding::default())
    }

    pub fn folded_graph(
        &self,
        options: GraphOptions,
        folding: &Folding,
    ) -> Result<GraphView, TooLarge> {
        let union = self.union();
        if union.blocks.len() + union.edges.len() > MOST_GRAPH_PARTS {
            return Err(TooLarge::Graph);
        }
        let analyses = Sides::from_fn(|side| {
            let cfg = union.cfg(side);
            let dominators = Dominators::new(&cfg);
            Analysis { loops: Loops::new(&cfg, &dominators), dominators }
        });
        let outlines = Outlines::new(union, analyses.as_ref().map(|it| &it.loops));
        let contents: Vec<_> =
            union.blocks.iter().map(|&blocks| self.contents(blocks, options)).collect();
        let changed: Vec<_> = contents.iter().map(|it| it.change.is_visible()).collect();
        let units = Units::new(union, &outlines, &changed, folding);
        let drawn = Drawn::new(union, &outlines, &units);
        let scene = drawn.scene(&contents, options);
        if scene.parts() > MOST_GRAPH_PARTS {
            return Err(TooLarge::Graph);
        }
        let layout = scene.lay_out();
        let place = |rect: &Rect| [rect.x, rect.y, rect.width, rect.height].map(|it| it as f32);

        let blocks = union.blocks.iter().zip(&contents).zip(&units.of_block).map(
            |((blocks, contents), &unit)| {
                let Sides { before, after } = Sides::from_fn(|side| {
                    Some(self.block_facts(side, blocks[side]?, &analyses[side]))
                });
                let [x, y, width, height] = place(&layout.nodes[unit]);
                GraphBlock { x, y, width, height, change: contents.change, before, after }
            },
        );
        let loops = drawn.outlines.iter().zip(&layout.groups).map(|(&outline, rect)| {
            let Outline { header, depth, change, .. } = outlines.all[outline];
            let [x, y, width, height] = place(rect);
            GraphLoop { header: header as u32, depth, x, y, width, height, change }
        });
        let folds = units.all.iter().filter_map(|unit| {
            let header = match unit.kind {
                UnitKind::Block => return None,
                UnitKind::Loop { header } => Some(header as u32),
                UnitKind::Region => None,
            };
            Some(GraphFold { blocks: unit.blocks.iter().map(|&it| it as u32).collect(), header })
        });
        Ok(GraphView {
            width: layout.width as f32,
            height: layout.height as f32,
            blocks: blocks.collect(),
            loops: loops.collect(),
            folds: folds.collect(),
            edges: (drawn.edges.into_iter().zip(&layout.routes))
                .map(|((edge, facts), route)| graph_edge(edge, facts, route, union))
                .collect(),
        })
    }

    fn block_facts(&self, side: Side, block: u32, analysis: &Analysis) -> BlockFacts {
        let (listing, node) = (&self.listings[side], Node::new(block as usize));
        let lines = &listing.block(block).lines;
        let dominator = analysis.dominators.immediate(node);
        BlockFacts {
            label: listing.label(block).to_owned(),
            first_line: lines.start,
            line_count: lines.len() as u32,
            dominator: dominator
                .and_then(|it| self.union().index_of[side][it.index()])
                .map(|it| it as u32),
            loop_depth: analysis.loops.depth(node),
            reachable: analysis.dominators.is_reachable(node),
        }
    }
}

fn graph_edge(
    edge: &UnionEdge,
    facts: Sides<Option<EdgeFacts>>,
    route: &Route,
    union: &Union,
) -> GraphEdge {
    let point = |point: Point| point.map(|it| it as f32);
    let is_relabelled =
        facts.before.as_ref().zip(facts.after.as_ref()).is_some_and(|(a, b)| a.label != b.label);
    GraphEdge {
        from: edge.from as u32,
        to: edge.to as u32,
        points: route.points.iter().copied().map(point).collect(),
        back: route.back,
        label_at: point(route.label_at),
        change: if is_relabelled && union.has_one_language {
            Change::Changed
        } else {
            edge.presence
        },
        before: facts.before,
        after: facts.after,
    }
}

#[cfg(test)]
mod tests;
