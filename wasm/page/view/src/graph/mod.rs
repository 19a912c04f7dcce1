//! The control-flow graphs of both sides of a diff, drawn as one.

mod contents;
mod loops;
mod model;
mod union;

use passlens_base::graph::layout::{Point, Route, Scene, SceneEdge, SceneNode};
use passlens_base::graph::{Dominators, Loops, Node};
use passlens_syntax::listing::Edge;

pub use model::{
    BlockFacts, BlockLine, EdgeFacts, GraphBlock, GraphEdge, GraphLoop, GraphOptions, GraphView,
    Shown,
};
pub(crate) use union::Union;

use crate::limits::MOST_GRAPH_PARTS;
use crate::sides::Sides;
use crate::{Change, Diff, Side, TooLarge};
use loops::Outlines;
use union::UnionEdge;

/// A `switch` may have hundreds of cases for one edge.
const MOST_LABEL_CHARACTERS: usize = 20;

/// What is known of one side's own graph.
struct Analysis {
    dominators: Dominators,
    loops: Loops,
}

impl Diff {
    pub fn graph(&self, options: GraphOptions) -> Result<GraphView, TooLarge> {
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
        let facts: Vec<_> = union.edges.iter().map(|edge| edge_facts(union, edge)).collect();

        let node = |(contents, &group): (&contents::Contents, _)| {
            let [width, height] = contents.size;
            SceneNode { width, height, group }
        };
        let edge = |(edge, facts): (&UnionEdge, &Sides<Option<EdgeFacts>>)| {
            let length = |side: Side| facts[side].as_ref().map_or(0, |it| it.label.chars().count());
            let label_width = (length(Side::Before).max(length(Side::After)) as f32
                * options.cell_width)
                .ceil() as i32;
            SceneEdge { from: edge.from, to: edge.to, label_width, style: edge.presence as u8 }
        };
        let scene = Scene {
            nodes: contents.iter().zip(&outlines.of_block).map(node).collect(),
            edges: union.edges.iter().zip(&facts).map(edge).collect(),
            groups: outlines.all.iter().map(|outline| outline.parent).collect(),
            line_height: options.line_height.ceil() as i32,
        };
        if scene.parts() > MOST_GRAPH_PARTS {
            return Err(TooLarge::Graph);
        }
        let layout = scene.lay_out();

        let blocks = union.blocks.iter().zip(&contents).zip(&layout.nodes).map(
            |((blocks, contents), rect)| {
                let facts = Sides::from_fn(|side| {
                    Some(self.block_facts(side, blocks[side]?, &analyses[side]))
                });
                let [x, y, width, height] =
                    [rect.x, rect.y, rect.width, rect.height].map(|it| it as f32);
                GraphBlock {
                    x,
                    y,
                    width,
                    height,
                    change: contents.change,
                    before: facts.before,
                    after: facts.after,
                }
            },
        );
        let loops = outlines.all.iter().zip(&layout.groups).map(|(outline, rect)| {
            let [x, y, width, height] =
                [rect.x, rect.y, rect.width, rect.height].map(|it| it as f32);
            GraphLoop {
                header: outline.header as u32,
                depth: outline.depth,
                x,
                y,
                width,
                height,
                change: outline.change,
            }
        });
        let edges = union.edges.iter().zip(facts).zip(&layout.routes);
        Ok(GraphView {
            width: layout.width as f32,
            height: layout.height as f32,
            blocks: blocks.collect(),
            edges: edges
                .map(|((edge, facts), route)| graph_edge(edge, facts, route, union))
                .collect(),
            loops: loops.collect(),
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
