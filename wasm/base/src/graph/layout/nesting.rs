//! Cuts each edge into hops, one for each region that it runs through, and picks those that go up.

use super::{Scene, SceneEdge};
use crate::graph::Cfg;

/// What stands in a region. Region 0 is the whole graph, and region `g + 1` is group `g`.
#[derive(Clone, Copy)]
pub enum Item {
    Node(usize),
    Group(usize),
}

/// The edges that may share a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Net {
    pub back: bool,
    pub style: u8,
    pub to: usize,
}

/// An edge's way through one region, between two of its items. `None` is the region's border.
#[derive(Clone, Copy)]
pub struct Hop {
    pub edge: usize,
    pub from: Option<usize>,
    pub to: Option<usize>,
    pub upward: bool,
}

#[derive(Default)]
pub struct Contents {
    pub items: Vec<Item>,
    pub hops: Vec<Hop>,
}

/// A region, and an index into its items or its hops.
type Place = (usize, usize);

pub struct Nesting {
    pub regions: Vec<Contents>,
    /// For each edge, its hops in order.
    pub paths: Vec<Vec<Place>>,
    pub nets: Vec<Net>,
}

impl Nesting {
    pub fn new(scene: &Scene) -> Self {
        let net = |edge: &SceneEdge| Net { back: false, style: edge.style, to: edge.to };
        let regions = (0..=scene.groups.len()).map(|_| Contents::default()).collect();
        let mut nesting =
            Self { regions, paths: vec![], nets: scene.edges.iter().map(net).collect() };
        let (nodes, groups) = nesting.add_items(scene);
        let ancestry = |node: usize| -> Vec<Place> {
            let outer = |&(region, _): &Place| groups[region.checked_sub(1)?];
            std::iter::successors(Some(nodes[node]), outer).collect()
        };
        for edge in &scene.edges {
            nesting.add_edge(&ancestry(edge.from), &ancestry(edge.to));
        }
        for contents in &mut nesting.regions {
            contents.break_cycles();
            for hop in contents.hops.iter().filter(|hop| hop.upward) {
                nesting.nets[hop.edge].back = true;
            }
        }
        nesting
    }

    /// A group takes its place in its parent with its first node. Returns all their places.
    fn add_items(&mut self, scene: &Scene) -> (Vec<Place>, Vec<Option<Place>>) {
        let mut add = |group: Option<usize>, item| {
            let region = group.map_or(0, |group| group + 1);
            self.regions[region].items.push(item);
            (region, self.regions[region].items.len() - 1)
        };
        let (mut nodes, mut groups) = (vec![], vec![None; scene.groups.len()]);
        for (index, node) in scene.nodes.iter().enumerate() {
            nodes.push(add(node.group, Item::Node(index)));
            let mut next = node.group;
            while let Some(group) = next.filter(|&group| groups[group].is_none()) {
                next = scene.groups[group];
                groups[group] = Some(add(next, Item::Group(group)));
            }
        }
        (nodes, groups)
    }

    /// Takes the places of both ends and of the groups around them, innermost first.
    fn add_edge(&mut self, from: &[Place], to: &[Place]) {
        let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a.0 == b.0).count();
        let (left, entered) = (from.len() - shared, to.len() - shared);
        let leaving = from[..left].iter().map(|&(region, item)| (region, Some(item), None));
        let crossing = (from[left].0, Some(from[left].1), Some(to[entered].1));
        let entering = to[..entered].iter().rev().map(|&(region, item)| (region, None, Some(item)));
        let edge = self.paths.len();
        let path = leaving.chain([crossing]).chain(entering).map(|(region, from, to)| {
            self.regions[region].hops.push(Hop { edge, from, to, upward: false });
            (region, self.regions[region].hops.len() - 1)
        });
        self.paths.push(path.collect());
    }
}

impl Contents {
    /// The hops that a depth-first search from the region's entries finds to close a cycle go up.
    fn break_cycles(&mut self) {
        let entries = self.hops.iter().filter(|hop| hop.from.is_none()).filter_map(|hop| hop.to);
        let roots = entries.chain(0..self.items.len()).map(|item| (0, item + 1));
        let inner = self.hops.iter().filter_map(|hop| Some((hop.from? + 1, hop.to? + 1)));
        let mut finished = vec![0; self.items.len() + 1];
        for (time, node) in
            Cfg::new(finished.len(), roots.chain(inner)).post_order().into_iter().enumerate()
        {
            finished[node.index()] = time;
        }
        for hop in &mut self.hops {
            hop.upward = hop
                .from
                .zip(hop.to)
                .is_some_and(|(from, to)| finished[to + 1] >= finished[from + 1]);
        }
    }
}
