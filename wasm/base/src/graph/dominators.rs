use std::ops::Range;

use crate::graph::{Cfg, Node};

/// The dominator tree. Every query takes constant time.
#[derive(Clone, Debug)]
pub struct Dominators {
    tree: Cfg,
    pre_order: Vec<Node>,
    subtrees: Vec<Range<u32>>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let tree = Cfg::new(cfg.len(), tree_edges(cfg));
        let search = tree.search();
        Self { subtrees: search.subtrees(), pre_order: search.pre_order, tree }
    }

    pub fn is_reachable(&self, node: Node) -> bool {
        !self.subtrees[node.index()].is_empty()
    }

    /// The entry and unreachable nodes have none.
    pub fn immediate(&self, node: Node) -> Option<Node> {
        self.tree.predecessors(node).first().copied()
    }

    /// The nodes that `node` immediately dominates.
    pub fn children(&self, node: Node) -> &[Node] {
        self.tree.successors(node)
    }

    /// Whether every path from the entry to `node` passes `dominator`. So a node dominates itself
    /// and, as in LLVM, everything dominates an unreachable node.
    pub fn dominates(&self, dominator: Node, node: Node) -> bool {
        !self.is_reachable(node)
            || self.subtrees[dominator.index()].contains(&self.subtrees[node.index()].start)
    }

    /// The reachable nodes, each straight before all that it dominates.
    pub fn pre_order(&self) -> &[Node] {
        &self.pre_order
    }
}

/// Lengauer and Tarjan's algorithm, on pre-order numbers. Iterating to a fixed point would be
/// shorter, but is quadratic on a function with many early exits.
fn tree_edges(cfg: &Cfg) -> Vec<(usize, usize)> {
    let search = cfg.search();
    let nodes = &search.pre_order;
    let mut numbers = vec![None; cfg.len()];
    for (number, node) in nodes.iter().enumerate() {
        numbers[node.index()] = Some(number);
    }
    let mut forest = Forest::new(nodes.len());
    let mut dominator = vec![0; nodes.len()];
    let mut waiting = vec![vec![]; nodes.len()];
    for (number, &node) in nodes.iter().enumerate().rev() {
        let Some(parent) = search.parent[node.index()].and_then(|it| numbers[it.index()]) else {
            continue;
        };
        for predecessor in cfg.predecessors(node).iter().filter_map(|it| numbers[it.index()]) {
            let least = forest.least_on_path(predecessor);
            forest.semi[number] = forest.semi[number].min(forest.semi[least]);
        }
        waiting[forest.semi[number]].push(number);
        forest.ancestor[number] = Some(parent);
        for waiter in std::mem::take(&mut waiting[parent]) {
            let least = forest.least_on_path(waiter);
            dominator[waiter] =
                if forest.semi[least] < forest.semi[waiter] { least } else { parent };
        }
    }
    for number in 1..nodes.len() {
        if dominator[number] != forest.semi[number] {
            dominator[number] = dominator[dominator[number]];
        }
    }
    (1..nodes.len())
        .map(|number| (nodes[dominator[number]].index(), nodes[number].index()))
        .collect()
}

/// The part of the search tree that has been processed, with its paths compressed.
struct Forest {
    ancestor: Vec<Option<usize>>,
    semi: Vec<usize>,
    least: Vec<usize>,
    path: Vec<(usize, usize)>,
}

impl Forest {
    fn new(nodes: usize) -> Self {
        let identity: Vec<_> = (0..nodes).collect();
        Self { ancestor: vec![None; nodes], semi: identity.clone(), least: identity, path: vec![] }
    }

    /// The node with the least semi-dominator between `start` and its root, the root excluded.
    fn least_on_path(&mut self, start: usize) -> usize {
        let mut node = start;
        while let Some(above) = self.ancestor[node].filter(|&it| self.ancestor[it].is_some()) {
            self.path.push((node, above));
            node = above;
        }
        while let Some((node, above)) = self.path.pop() {
            if self.semi[self.least[above]] < self.semi[self.least[node]] {
                self.least[node] = self.least[above];
            }
            self.ancestor[node] = self.ancestor[above];
        }
        self.least[start]
    }
}
