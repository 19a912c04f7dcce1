//! The functions, blocks and loops of a module as LLVM prints it.

use std::cell::OnceCell;

use passlens_base::graph::{Cfg, Dominators, LoopId, Loops, Node};
use rustc_hash::FxHashMap;

use super::locations::number_after;
use crate::Width;

/// One function's text, from `define` to its closing brace.
#[derive(Clone, Copy)]
pub struct Definition<'t> {
    pub name: &'t str,
    pub text: &'t str,
}

pub fn definitions(module: &str) -> impl Iterator<Item = Definition<'_>> {
    module.match_indices("\ndefine ").filter_map(|(start, _)| {
        let rest = &module[start + 1..];
        let text = &rest[..rest.find("\n}\n")? + 2];
        Some(Definition { name: name_at(&text[text.find('@')? + 1..]), text })
    })
}

/// The name that `text` starts with, without its quotes.
pub fn name_at(text: &str) -> &str {
    match text.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next().unwrap_or_default(),
        None => {
            let is_end = |c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c);
            &text[..text.find(is_end).unwrap_or(text.len())]
        }
    }
}

impl<'t> Definition<'t> {
    pub fn header(&self) -> &'t str {
        self.text.lines().next().unwrap_or_default()
    }

    /// The number of its attribute group.
    pub fn group(&self) -> Option<u32> {
        number_after(self.header().rsplit_once(") ")?.1, "#")
    }
}

/// The text of each attribute group, by its number.
pub fn attribute_groups(module: &str) -> FxHashMap<u32, &str> {
    let lines = module
        .match_indices("\nattributes #")
        .filter_map(|(at, _)| module[at + 1..].lines().next());
    lines.filter_map(|line| Some((number_after(line, "#")?, line))).collect()
}

/// An instruction, as its line.
#[derive(Clone, Copy)]
pub struct Line<'t>(pub &'t str);

impl<'t> Line<'t> {
    pub fn location(self) -> Option<u32> {
        number_after(self.0, "!dbg !")
    }

    pub fn loop_node(self) -> Option<u32> {
        number_after(self.0, "!llvm.loop !")
    }

    pub fn result(self) -> Option<&'t str> {
        self.0.strip_prefix('%').map(name_at)
    }

    /// What follows the result.
    pub fn operation(self) -> &'t str {
        self.result().and_then(|_| self.0.split_once(" = ")).map_or(self.0, |(_, rest)| rest)
    }

    /// The values and blocks that it names.
    pub fn operands(self) -> impl Iterator<Item = &'t str> {
        let operation = self.operation();
        operation.match_indices('%').map(|(at, _)| name_at(&operation[at + 1..]))
    }

    /// The lanes of each vector type that it names.
    pub fn widths(self) -> impl Iterator<Item = Width> {
        self.0.split('<').skip(1).filter_map(|rest| {
            let fixed = rest.strip_prefix("vscale x ");
            let lanes = fixed.unwrap_or(rest).split_once(" x ")?.0.parse().ok()?;
            Some(Width { lanes, scalable: fixed.is_some() })
        })
    }

    pub fn has_vectors(self) -> bool {
        self.widths().next().is_some()
    }
}

pub struct Block<'t> {
    pub name: &'t str,
    pub lines: Vec<Line<'t>>,
}

pub struct Outline<'t> {
    pub definition: Definition<'t>,
    blocks: Vec<Block<'t>>,
    by_name: FxHashMap<&'t str, Node>,
    by_result: OnceCell<FxHashMap<&'t str, Line<'t>>>,
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
}

impl<'t> Outline<'t> {
    pub fn new(definition: Definition<'t>) -> Self {
        let mut blocks: Vec<Block> = vec![];
        for line in definition.text.lines().skip(1).filter(|line| line.len() > 1) {
            match line.strip_prefix("  ").map(str::trim_ascii_start) {
                None => blocks.push(Block { name: name_at(line), lines: vec![] }),
                Some(record) if record.starts_with("#dbg_") => {}
                Some(instruction) => match blocks.last_mut() {
                    Some(block) => block.lines.push(Line(instruction)),
                    None => blocks.push(Block { name: "0", lines: vec![Line(instruction)] }),
                },
            }
        }
        let by_name: FxHashMap<_, _> =
            blocks.iter().enumerate().map(|(at, block)| (block.name, Node::new(at))).collect();
        let mut edges = vec![];
        for (from, block) in blocks.iter().enumerate() {
            let labels = block.lines.iter().flat_map(|line| line.0.split("label %").skip(1));
            let targets = labels.filter_map(|label| by_name.get(name_at(label)));
            edges.extend(targets.map(|to| (from, to.index())));
        }
        let cfg = Cfg::new(blocks.len(), edges);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Self { definition, blocks, by_name, by_result: OnceCell::new(), cfg, dominators, loops }
    }

    pub fn block(&self, node: Node) -> &Block<'t> {
        &self.blocks[node.index()]
    }

    pub fn node(&self, name: &str) -> Option<Node> {
        self.by_name.get(name).copied()
    }

    pub fn terminator(&self, node: Node) -> Line<'t> {
        self.block(node).lines.last().copied().unwrap_or(Line(""))
    }

    pub fn defining(&self, value: &str) -> Option<Line<'t>> {
        let lines = || self.blocks.iter().flat_map(|block| &block.lines);
        let index = || lines().filter_map(|&line| Some((line.result()?, line))).collect();
        self.by_result.get_or_init(index).get(value).copied()
    }

    pub fn header_name(&self, id: LoopId) -> &'t str {
        self.block(self.loops.header(id)).name
    }

    /// Without the blocks of the loops in it.
    pub fn own_blocks(&self, id: LoopId) -> impl Iterator<Item = &Block<'t>> {
        let nodes = self.loops.nodes(id).into_iter();
        nodes.filter(move |&it| self.loops.innermost(it) == Some(id)).map(|it| self.block(it))
    }

    pub fn own_lines(&self, id: LoopId) -> impl Iterator<Item = Line<'t>> {
        self.own_blocks(id).flat_map(|block| block.lines.iter().copied())
    }

    /// The blocks that strictly dominate `node`, the nearest first.
    pub fn above(&self, node: Node) -> impl Iterator<Item = Node> {
        let immediate = |&node: &Node| self.dominators.immediate(node);
        std::iter::successors(immediate(&node), immediate)
    }

    /// The condition of `branch`, and the value that it has whenever `node` runs.
    pub fn decision(&self, branch: Node, node: Node) -> Option<(&'t str, bool)> {
        let condition = name_at(self.terminator(branch).0.strip_prefix("br i1 %")?);
        let is_only_way = |&side: &Node| {
            let mut others = self.cfg.predecessors(side).iter().filter(|&&it| it != branch);
            self.dominators.dominates(side, node)
                && others.all(|&it| self.dominators.dominates(side, it))
        };
        Some((condition, self.cfg.successors(branch).iter().position(is_only_way)? == 0))
    }
}
