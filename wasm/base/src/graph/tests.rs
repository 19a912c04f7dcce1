//! Dominators and loops, against their definitions.

use fastrand::Rng;

use crate::graph::{Cfg, Dominators, Loops, Node};

fn random_graphs() -> impl Iterator<Item = (u64, Cfg)> {
    (0..300).map(|seed| {
        let mut random = Rng::with_seed(seed);
        let nodes = random.usize(1..14);
        let edges = (0..nodes * 2).map(|_| (random.usize(..nodes), random.usize(..nodes)));
        (seed, Cfg::new(nodes, edges))
    })
}

/// Whether a path leads from one node to another without touching `avoided`.
fn reaches(cfg: &Cfg, from: Node, to: Node, avoided: Option<Node>) -> bool {
    let (mut seen, mut work) = (Vec::from_iter(avoided), vec![from]);
    while let Some(node) = work.pop() {
        if !seen.contains(&node) {
            seen.push(node);
            work.extend(cfg.successors(node));
        }
    }
    seen.contains(&to) && Some(to) != avoided
}

#[test]
fn a_dominator_is_on_every_path() {
    for (seed, cfg) in random_graphs() {
        let dominators = Dominators::new(&cfg);
        for (dominator, node) in cfg.nodes().flat_map(|a| cfg.nodes().map(move |b| (a, b))) {
            let can_be_avoided = reaches(&cfg, Node::ENTRY, node, Some(dominator));
            assert_eq!(dominators.dominates(dominator, node), !can_be_avoided, "seed {seed}");
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_latch_without_passing_the_header() {
    for (seed, cfg) in random_graphs() {
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        for id in loops.iter() {
            let header = loops.header(id);
            for node in cfg.nodes().filter(|&node| dominators.is_reachable(node)) {
                let leads_to = |&latch: &Node| reaches(&cfg, node, latch, Some(header));
                let is_member = node == header || loops.latches(id).iter().any(leads_to);
                assert_eq!(loops.contains(id, node), is_member, "seed {seed}");
                assert_eq!(loops.nodes(id).contains(&node), is_member, "seed {seed}");
            }
        }
    }
}
