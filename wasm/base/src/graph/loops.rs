use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::graph::{Cfg, Dominators, Node};

/// A natural loop. Ids follow the reverse post-order of headers, so a loop precedes those in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "loop");

#[derive(Clone, Debug)]
struct Loop {
    header: Node,
    parent: Option<LoopId>,
    children: Vec<LoopId>,
    latches: Vec<Node>,
    depth: u32,
    /// This loop's part of `Loops::nested`.
    span: Range<usize>,
}

/// The natural loops of a graph, as LLVM's `LoopInfo` finds them: one for each node that dominates
/// a predecessor. A cycle with several entries is not a loop.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: Vec<Option<LoopId>>,
    /// The nodes of all loops, so ordered that each loop is one slice.
    nested: Vec<Node>,
    /// Each reachable node's position in reverse post-order.
    rank: Vec<u32>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Self {
        let order = cfg.reverse_post_order();
        let mut loops = Self {
            loops: PrimaryMap::new(),
            innermost: vec![None; cfg.len()],
            nested: vec![],
            rank: vec![0; cfg.len()],
        };
        for (rank, &node) in (0..).zip(&order) {
            loops.rank[node.index()] = rank;
            loops.add_if_header(node, cfg, dominators);
        }
        loops.find_bodies(cfg, dominators);
        loops.nest(&order);
        loops
    }

    fn add_if_header(&mut self, header: Node, cfg: &Cfg, dominators: &Dominators) {
        let is_latch = |&it: &Node| dominators.is_reachable(it) && dominators.dominates(header, it);
        let latches = distinct(cfg.predecessors(header).iter().copied().filter(is_latch));
        if !latches.is_empty() {
            let found =
                Loop { header, parent: None, children: vec![], latches, depth: 1, span: 0..0 };
            self.innermost[header.index()] = Some(self.loops.push(found));
        }
    }

    /// Walks back from the latches, inner loops first, and merges each body into its header.
    fn find_bodies(&mut self, cfg: &Cfg, dominators: &Dominators) {
        let mut merged_into: Vec<Node> = cfg.nodes().collect();
        for id in self.loops.keys().rev() {
            let header = self.loops[id].header;
            let mut work = self.loops[id].latches.clone();
            while let Some(node) = work.pop() {
                let node = representative(&mut merged_into, node);
                if node == header || !dominators.is_reachable(node) {
                    continue;
                }
                merged_into[node.index()] = header;
                match self.innermost[node.index()] {
                    Some(inner) => self.loops[inner].parent = Some(id),
                    None => self.innermost[node.index()] = Some(id),
                }
                work.extend(cfg.predecessors(node));
            }
        }
    }

    fn nest(&mut self, order: &[Node]) {
        let mut own_nodes = vec![vec![]; self.loops.len()];
        for &node in order {
            if let Some(id) = self.innermost(node) {
                own_nodes[id.0 as usize].push(node);
            }
        }
        for id in self.loops.keys() {
            if let Some(parent) = self.loops[id].parent {
                self.loops[id].depth = self.loops[parent].depth + 1;
                self.loops[parent].children.push(id);
            }
        }
        let mut stack: Vec<_> = self.outermost().collect();
        while let Some(id) = stack.pop() {
            let start = self.nested.len();
            self.nested.append(&mut own_nodes[id.0 as usize]);
            self.loops[id].span = start..self.nested.len();
            stack.extend(&self.loops[id].children);
        }
        for id in self.loops.keys().rev() {
            if let Some(parent) = self.loops[id].parent {
                let end = self.loops[id].span.end.max(self.loops[parent].span.end);
                self.loops[parent].span.end = end;
            }
        }
    }

    /// All loops, each before those in it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.keys()
    }

    pub fn outermost(&self) -> impl DoubleEndedIterator<Item = LoopId> {
        self.iter().filter(|&id| self.parent(id).is_none())
    }

    pub fn innermost(&self, node: Node) -> Option<LoopId> {
        self.innermost[node.index()]
    }

    /// How many loops `node` is in.
    pub fn depth(&self, node: Node) -> u32 {
        self.innermost(node).map_or(0, |id| self.loops[id].depth)
    }

    pub fn header(&self, id: LoopId) -> Node {
        self.loops[id].header
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops[id].parent
    }

    pub fn children(&self, id: LoopId) -> &[LoopId] {
        &self.loops[id].children
    }

    /// The nodes with an edge back to the header.
    pub fn latches(&self, id: LoopId) -> &[Node] {
        &self.loops[id].latches
    }

    /// Whether `node` is in the loop, or in one nested in it.
    pub fn contains(&self, id: LoopId, node: Node) -> bool {
        let span = &self.loops[id].span;
        self.innermost(node).is_some_and(|inner| span.contains(&self.loops[inner].span.start))
    }

    /// The loop's nodes and those of its inner loops, in reverse post-order: the header is first.
    pub fn nodes(&self, id: LoopId) -> Vec<Node> {
        let mut nodes = self.nested[self.loops[id].span.clone()].to_vec();
        nodes.sort_unstable_by_key(|node| self.rank[node.index()]);
        nodes
    }

    /// The edges that leave the loop, as `(inside, outside)`.
    pub fn exit_edges(&self, cfg: &Cfg, id: LoopId) -> Vec<(Node, Node)> {
        let edges_of = |from| cfg.successors(from).iter().map(move |&to| (from, to));
        let edges = self.nodes(id).into_iter().flat_map(edges_of);
        edges.filter(|&(_, to)| !self.contains(id, to)).collect()
    }

    /// The nodes outside the loop that it branches to.
    pub fn exits(&self, cfg: &Cfg, id: LoopId) -> Vec<Node> {
        distinct(self.exit_edges(cfg, id).into_iter().map(|(_, outside)| outside))
    }

    /// The only node outside the loop that branches to the header, if there is just one.
    pub fn predecessor(&self, cfg: &Cfg, id: LoopId) -> Option<Node> {
        let predecessors = cfg.predecessors(self.header(id)).iter().copied();
        let mut outside = predecessors.filter(|&node| !self.contains(id, node));
        outside.next().filter(|&first| outside.all(|other| other == first))
    }

    /// The loop's predecessor, if it branches nowhere else.
    pub fn preheader(&self, cfg: &Cfg, id: LoopId) -> Option<Node> {
        self.predecessor(cfg, id).filter(|&node| cfg.successors(node).len() == 1)
    }
}

fn distinct(nodes: impl Iterator<Item = Node>) -> Vec<Node> {
    let mut nodes: Vec<_> = nodes.collect();
    nodes.sort_unstable();
    nodes.dedup();
    nodes
}

fn representative(merged_into: &mut [Node], mut node: Node) -> Node {
    while merged_into[node.index()] != node {
        merged_into[node.index()] = merged_into[merged_into[node.index()].index()];
        node = merged_into[node.index()];
    }
    node
}
