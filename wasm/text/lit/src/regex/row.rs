//! An expression laid out as a row of items, with what a search has already tried on it.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Node;

#[derive(Clone, Copy)]
pub enum Item<'a> {
    Open(usize),
    Close(usize),
    Node(&'a Node),
}

pub struct Row<'a> {
    pub items: Vec<Item<'a>>,
    /// For each item, whether all from there on is independent of what earlier groups hold.
    pub independent: Vec<bool>,
    pub tried: FxHashSet<(usize, usize)>,
    pub furthest_tried: usize,
    /// For each unbounded run of a byte set, the stretch of ends that it has offered last.
    pub offered: Vec<Range<usize>>,
}

impl<'a> Row<'a> {
    pub fn of(node: &'a Node) -> Self {
        fn lay_out<'a>(node: &'a Node, items: &mut Vec<Item<'a>>) {
            match node {
                Node::Sequence(nodes) => nodes.iter().for_each(|node| lay_out(node, items)),
                Node::Group(number, inside) => {
                    items.push(Item::Open(*number));
                    lay_out(inside, items);
                    items.push(Item::Close(*number));
                }
                _ => items.push(Item::Node(node)),
            }
        }
        let mut items = Vec::new();
        lay_out(node, &mut items);
        Self {
            independent: independence(&items),
            tried: FxHashSet::default(),
            furthest_tried: 0,
            offered: vec![0..0; items.len()],
            items,
        }
    }

    /// The longest text that every match holds, and how the match's start relates to it.
    pub fn landmark(&self) -> Option<(&'a [u8], Lead)> {
        let texts = self.items.iter().enumerate().filter_map(|(index, item)| match item {
            Item::Node(Node::Bytes(bytes)) => Some((index, bytes.as_slice())),
            _ => None,
        });
        let (index, text) = texts.max_by_key(|(_, text)| text.len())?;
        let any_before = |test: &dyn Fn(&Node) -> bool| {
            self.items[..index].iter().any(|item| item.has_leaf(test))
        };
        let lead = if !any_before(&|leaf| !matches!(leaf, Node::Anchor(_))) {
            Lead::Nothing
        } else if any_before(&may_hold_a_line_feed) {
            Lead::Anything
        } else {
            Lead::SameLine
        };
        Some((text, lead))
    }
}

/// Groups are numbered in order, so an item depends on an earlier one exactly if a group that is
/// referred to from there on has a lower number than all that open from there on.
fn independence(items: &[Item]) -> Vec<bool> {
    fn lowest(node: &Node, opened: &mut usize, referred: &mut usize) {
        match node {
            Node::BackReference(group) => *referred = (*group).min(*referred),
            Node::Group(group, inside) => {
                *opened = (*group).min(*opened);
                lowest(inside, opened, referred);
            }
            Node::Repeat { node, .. } => lowest(node, opened, referred),
            Node::Sequence(nodes) | Node::Choice(nodes) => {
                nodes.iter().for_each(|node| lowest(node, opened, referred));
            }
            _ => {}
        }
    }
    let (mut opened, mut referred) = (usize::MAX, usize::MAX);
    let mut independent = vec![true; items.len()];
    for (index, item) in items.iter().enumerate().rev() {
        match item {
            Item::Open(group) => opened = *group,
            Item::Node(node) => lowest(node, &mut opened, &mut referred),
            Item::Close(_) => {}
        }
        independent[index] = referred >= opened;
    }
    independent
}

/// What a match may hold before its landmark.
#[derive(Clone, Copy)]
pub enum Lead {
    Nothing,
    SameLine,
    Anything,
}

fn may_hold_a_line_feed(leaf: &Node) -> bool {
    match leaf {
        Node::Bytes(bytes) => bytes.contains(&b'\n'),
        Node::Set(set) => set.contains(b'\n'),
        _ => false,
    }
}

impl Item<'_> {
    fn has_leaf(&self, test: &dyn Fn(&Node) -> bool) -> bool {
        let Self::Node(node) = self else { return false };
        match node {
            Node::Sequence(nodes) | Node::Choice(nodes) => {
                nodes.iter().any(|node| Item::Node(node).has_leaf(test))
            }
            Node::Group(_, node) | Node::Repeat { node, .. } => Item::Node(node).has_leaf(test),
            leaf => test(leaf),
        }
    }
}
