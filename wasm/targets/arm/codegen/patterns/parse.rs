//! Reads the rows of the table. They are our own, so a malformed one is a bug.

use super::immediate::Kind;
use super::{Guard, Row};
use crate::arm::codegen::graph::Op;

pub struct Pattern {
    pub guard: Guard,
    pub text: &'static str,
    pub tree: Tree,
    pub steps: Vec<Step>,
}

pub enum Tree {
    Node(Op, Vec<Tree>),
    Value { name: &'static str, lane_bits: Option<u32> },
    Immediate(&'static str, Kind),
    StackObject(&'static str),
    Anything,
}

/// One instruction of a pattern's output.
pub struct Step {
    pub temporary: Option<&'static str>,
    pub opcode: &'static str,
    pub operands: Vec<&'static str>,
}

impl Pattern {
    pub fn of_row(guard: Guard, (tree, output): Row) -> Vec<Self> {
        if !tree.contains("{s}") {
            return vec![Self::new(guard, tree, output)];
        }
        let with_sign = |sign: &str| {
            let spell = |text: &str| text.replace("{s}", sign).replace("{S}", &sign.to_uppercase());
            Self::new(guard, spell(tree).leak(), spell(output).leak())
        };
        vec![with_sign("s"), with_sign("u")]
    }

    fn new(guard: Guard, text: &'static str, output: &'static str) -> Self {
        let steps = output.split("; ").map(step).collect();
        Self { guard, text, tree: tree(&mut { text }), steps }
    }

    pub fn root(&self) -> Op {
        match self.tree {
            Tree::Node(op, _) => op,
            _ => unreachable!("`{}` has no operation", self.text),
        }
    }

    /// How much of a graph it covers.
    pub fn size(&self) -> usize {
        fn size(tree: &Tree) -> usize {
            match tree {
                Tree::Node(_, args) => 2 + args.iter().map(size).sum::<usize>(),
                Tree::Immediate(..) | Tree::StackObject(_) => 1,
                Tree::Value { .. } | Tree::Anything => 0,
            }
        }
        size(&self.tree)
    }
}

fn tree(rest: &mut &'static str) -> Tree {
    let word;
    (word, *rest) = rest.split_at(rest.find(['(', ',', ')']).unwrap_or(rest.len()));
    let Some(inside) = rest.strip_prefix('(') else { return leaf(word) };
    *rest = inside;
    let mut args = Vec::new();
    while !rest.starts_with(')') {
        args.push(tree(rest));
        *rest = rest.trim_start_matches(", ");
    }
    *rest = &rest[1..];
    Tree::Node(Op::named(word).unwrap_or_else(|| unreachable!("no operation `{word}`")), args)
}

fn leaf(word: &'static str) -> Tree {
    if let Some(name) = word.strip_prefix('#') {
        let kind = Kind::named(name).unwrap_or_else(|| unreachable!("no immediate `{word}`"));
        return Tree::Immediate(name, kind);
    }
    match word.split_once(':') {
        Some((name, bits)) => Tree::Value { name, lane_bits: bits.parse().ok() },
        None if word == "_" => Tree::Anything,
        None if word.starts_with('@') => Tree::StackObject(&word[1..]),
        None => Tree::Value { name: word, lane_bits: None },
    }
}

fn step(text: &'static str) -> Step {
    let (temporary, text) =
        text.split_once(" = ").map_or((None, text), |(t, rest)| (Some(t), rest));
    let mut words = text.split(' ');
    Step { temporary, opcode: words.next().unwrap_or(text), operands: words.collect() }
}
