use std::ops::Range;

use cranelift_entity::entity_impl;

/// A block, by its position in the function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
entity_impl!(Node, "node");

impl Node {
    pub const ENTRY: Self = Self(0);

    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A directed graph whose entry is its first node. Edges keep their order, and may repeat.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Adjacency,
    predecessors: Adjacency,
}

impl Cfg {
    /// Takes edges as `(from, to)` positions. One that names a missing node is left out.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let edges: Vec<_> = edges.into_iter().filter(|&(a, b)| a < nodes && b < nodes).collect();
        Self {
            successors: Adjacency::new(nodes, edges.iter().copied()),
            predecessors: Adjacency::new(nodes, edges.iter().map(|&(from, to)| (to, from))),
        }
    }

    pub fn len(&self) -> usize {
        self.successors.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (0..self.len()).map(Node::new)
    }

    pub fn successors(&self, node: Node) -> &[Node] {
        self.successors.of(node)
    }

    pub fn predecessors(&self, node: Node) -> &[Node] {
        self.predecessors.of(node)
    }

    /// The reachable nodes, in the order of LLVM's `post_order`.
    pub fn post_order(&self) -> Vec<Node> {
        self.search().post_order
    }

    /// The reachable nodes, in the order of LLVM's `ReversePostOrderTraversal`.
    pub fn reverse_post_order(&self) -> Vec<Node> {
        let mut order = self.post_order();
        order.reverse();
        order
    }

    /// The reachable nodes, in the order of LLVM's `depth_first`.
    pub fn pre_order(&self) -> Vec<Node> {
        self.search().pre_order
    }

    pub(crate) fn search(&self) -> DepthFirstSearch {
        let mut search = DepthFirstSearch {
            pre_order: vec![],
            post_order: vec![],
            parent: vec![None; self.len()],
        };
        if self.is_empty() {
            return search;
        }
        search.pre_order.push(Node::ENTRY);
        let mut stack = vec![(Node::ENTRY, self.successors(Node::ENTRY).iter())];
        while let Some((node, rest)) = stack.last_mut() {
            let unseen =
                |next: &&Node| **next != Node::ENTRY && search.parent[next.index()].is_none();
            if let Some(&next) = rest.find(unseen) {
                search.parent[next.index()] = Some(*node);
                search.pre_order.push(next);
                stack.push((next, self.successors(next).iter()));
            } else {
                search.post_order.push(*node);
                stack.pop();
            }
        }
        search
    }
}

pub(crate) struct DepthFirstSearch {
    pub pre_order: Vec<Node>,
    pub post_order: Vec<Node>,
    pub parent: Vec<Option<Node>>,
}

impl DepthFirstSearch {
    /// For each node, the positions in `pre_order` of its subtree. Empty if it was not reached.
    pub fn subtrees(&self) -> Vec<Range<u32>> {
        let mut subtrees = vec![0..0; self.parent.len()];
        for (position, node) in (0..).zip(&self.pre_order) {
            subtrees[node.index()] = position..position + 1;
        }
        for node in &self.post_order {
            if let Some(parent) = self.parent[node.index()] {
                subtrees[parent.index()].end = subtrees[node.index()].end;
            }
        }
        subtrees
    }
}

/// All nodes' neighbours, in one array.
#[derive(Clone, Debug)]
struct Adjacency {
    starts: Vec<u32>,
    targets: Vec<Node>,
}

impl Adjacency {
    fn new(nodes: usize, edges: impl DoubleEndedIterator<Item = (usize, usize)> + Clone) -> Self {
        let mut starts = vec![0u32; nodes + 1];
        for (from, _) in edges.clone() {
            starts[from] += 1;
        }
        for node in 0..nodes {
            starts[node + 1] += starts[node];
        }
        let mut targets = vec![Node::ENTRY; starts[nodes] as usize];
        for (from, to) in edges.rev() {
            starts[from] -= 1;
            targets[starts[from] as usize] = Node::new(to);
        }
        Self { starts, targets }
    }

    fn of(&self, node: Node) -> &[Node] {
        &self.targets[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}
