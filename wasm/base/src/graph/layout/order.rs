//! Puts a region's elements in one order from left to right, and says what each should be under.
//!
//! The order is that of a depth-first walk, which draws structured code without a crossing. Lanes
//! that go up are on the left of their loop, and lanes that go down on the right of what they skip.

use super::region::{Kind, Region};
use crate::graph::{Cfg, Dominators, Node};

/// A branch is the main road if it has this many times the nodes of all the others.
const MAIN_ROAD: usize = 3;

/// Where an element would like to be.
#[derive(Clone, Copy)]
pub enum Wish {
    Anywhere,
    /// Straight below the start of a wire.
    BelowPort(usize),
    /// Where the branches from this element meet again.
    BelowElement(usize),
    /// Side by side with its siblings, all centred below their parent.
    InFan,
}

pub struct Order {
    pub elements: Vec<usize>,
    pub wishes: Vec<Wish>,
    /// For each element, the wire that leaves it straight down from its middle.
    pub main_wires: Vec<Option<usize>>,
    /// For each element, those that fan out below it.
    pub fans: Vec<Vec<usize>>,
}

struct Walk<'a> {
    region: &'a Region,
    graph: &'a Cfg,
    dominators: Dominators,
    /// How many elements each one dominates.
    weights: Vec<usize>,
    order: Order,
}

impl Region {
    pub fn order(&self, graph: &Cfg) -> Order {
        let count = self.elements.len();
        let dominators = Dominators::new(graph);
        let mut weights = vec![1; graph.len()];
        for &node in dominators.pre_order().iter().rev() {
            if let Some(parent) = dominators.immediate(node) {
                weights[parent.index()] += weights[node.index()];
            }
        }
        weights.remove(0);
        let order = Order {
            elements: vec![],
            wishes: vec![Wish::Anywhere; count],
            main_wires: vec![None; count],
            fans: vec![vec![]; count],
        };
        Walk { region: self, graph, dominators, weights, order }.run()
    }
}

impl Walk<'_> {
    fn run(mut self) -> Order {
        let Region { elements, wires, .. } = self.region;
        let mut lanes_up_to = vec![vec![]; elements.len()];
        for wire in wires.iter().filter(|wire| wire.upward) {
            lanes_up_to[wire.to].extend(wire.lane);
        }
        let mut is_placed = vec![false; elements.len()];
        let roots = self.graph.successors(Node::ENTRY).iter().rev();
        let mut stack: Vec<_> = roots.map(|root| (root.index() - 1, None)).collect();
        while let Some((element, by_wire)) = stack.pop() {
            if is_placed[element] {
                continue;
            }
            for &next in lanes_up_to[element].iter().chain([&element]) {
                if !std::mem::replace(&mut is_placed[next], true) {
                    self.order.elements.push(next);
                }
            }
            if let Some(wire) = by_wire {
                self.make_wish(element, wire);
            }
            match (elements[element].kind, by_wire) {
                (Kind::Lane { .. }, Some(wire)) => stack.push((wires[wire].to, by_wire)),
                _ => stack.extend(
                    self.branches(element).iter().rev().map(|&it| (wires[it].next(), Some(it))),
                ),
            }
        }
        self.order
    }

    fn make_wish(&mut self, element: usize, wire: usize) {
        let is_join = self.region.elements[element].is_box() && !self.has_one_parent(element);
        let dominator =
            is_join.then(|| self.dominators.immediate(Node::new(element + 1))).flatten();
        let wish = &mut self.order.wishes[element];
        match dominator.and_then(|node| node.index().checked_sub(1)) {
            Some(dominator) => *wish = Wish::BelowElement(dominator),
            None if matches!(wish, Wish::InFan) => {}
            None => *wish = Wish::BelowPort(wire),
        }
    }

    fn has_one_parent(&self, element: usize) -> bool {
        self.graph.predecessors(Node::new(element + 1)).windows(2).all(|pair| pair[0] == pair[1])
    }

    /// The wires to walk down from an element, from left to right. A lane is walked from its top.
    fn branches(&mut self, element: usize) -> Vec<usize> {
        let Region { elements, wires, .. } = self.region;
        let down = elements[element].wires.iter().copied().filter(|&wire| !wires[wire].upward);
        let (mut direct, mut skipping): (Vec<_>, Vec<_>) =
            down.partition(|&it| wires[it].lane.is_none());
        skipping.sort_by_key(|&wire| elements[wires[wire].to].layer());
        let main =
            self.main_road(&direct).or(skipping.first().copied().filter(|_| direct.is_empty()));
        self.order.main_wires[element] = main;
        direct.sort_by_key(|&wire| (wires[wire].start, Some(wire) != main));
        if main.is_none() {
            let children = direct.iter().map(|&wire| wires[wire].to);
            let mut fan: Vec<_> =
                children.filter(|&it| elements[it].is_box() && self.has_one_parent(it)).collect();
            fan.dedup();
            if fan.len() > 1 {
                fan.iter().for_each(|&child| self.order.wishes[child] = Wish::InFan);
                self.order.fans[element] = fan;
            }
        }
        skipping
            .retain(|&wire| elements[wires[wire].next()].layer() == elements[element].layer() + 1);
        direct.append(&mut skipping);
        // A group's ports are fixed, and what hangs from them follows.
        direct.sort_by_key(|&wire| wires[wire].start);
        direct
    }

    /// Were a chain of early exits drawn as fans, it would be a staircase.
    fn main_road(&self, wires: &[usize]) -> Option<usize> {
        let weight = |&wire: &usize| self.weights[self.region.wires[wire].to];
        let heaviest = wires.iter().copied().max_by_key(weight)?;
        let others = wires.iter().map(weight).sum::<usize>() - weight(&heaviest);
        (weight(&heaviest) >= MAIN_ROAD * others).then_some(heaviest)
    }
}
