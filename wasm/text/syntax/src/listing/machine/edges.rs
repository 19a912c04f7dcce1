//! A machine function's edges are its `successors:` lines. Branches only give them names.

use crate::listing::targets;
use rustc_hash::FxHashMap;

use super::conditions::Condition;
use crate::listing::{Edge, LineKind, Listing, Role, SymbolId, TokenKind};

struct Finder<'a, F> {
    listing: &'a Listing,
    block_of: F,
    /// The line of a dump's header that lists each jump table.
    jump_tables: FxHashMap<SymbolId, u32>,
}

pub fn find(listing: &Listing) -> Vec<Edge> {
    let header = 0..listing.blocks.first().map_or(0, |block| block.lines.start);
    let tables = header.filter_map(|line| Some((listing.tokens(line).first()?.symbol?, line)));
    let finder =
        Finder { listing, block_of: listing.blocks_by_symbol(), jump_tables: tables.collect() };
    (0..listing.blocks.len() as u32).flat_map(|block| finder.edges_of(block)).collect()
}

impl<F: Fn(SymbolId) -> Option<u32>> Finder<'_, F> {
    fn edges_of(&self, block: u32) -> Vec<Edge> {
        let mut edges = self.successors(block);
        if edges.len() > 1 {
            let mut names = self.branch_conditions(block, &edges);
            names.extend(self.table_entries(block));
            for edge in &mut edges {
                let unwinds = self.is_landing_pad(edge.to).then(|| "unwind".to_owned());
                edge.condition = unwinds.or_else(|| names.get(&edge.to).cloned());
            }
        }
        edges
    }

    /// Weights are fractions of 2³¹ today and were arbitrary in LLVM 3; both are shares of their sum.
    fn successors(&self, block: u32) -> Vec<Edge> {
        let listing = self.listing;
        let lines = listing.block(block).lines.clone();
        let lists = lines.filter(|&line| listing.line(line).kind == LineKind::Successors);
        let mut edges: Vec<Edge> = vec![];
        let mut awaits_weight = false;
        for token in lists.flat_map(|line| listing.visible_tokens(line)) {
            if let Some(symbol) = token.symbol {
                let to = (self.block_of)(symbol);
                edges.extend(to.map(|to| Edge::new(block, to, None)));
                awaits_weight = to.is_some();
            } else if let Some(edge) = edges.last_mut()
                && awaits_weight
                && token.kind == TokenKind::Immediate
            {
                edge.probability = parse_weight(listing.text_of(token));
            }
        }
        let total: Option<f32> = edges.iter().map(|edge| edge.probability).sum();
        for edge in &mut edges {
            let share = edge.probability.zip(total.filter(|&total| total > 0.0));
            edge.probability = share.map(|(weight, total)| weight / total);
        }
        edges
    }

    /// For each successor, when the block's branches lead to it.
    fn branch_conditions(&self, block: u32, edges: &[Edge]) -> FxHashMap<u32, String> {
        let branches: Vec<_> = self.branches(block).collect();
        let mut names = FxHashMap::default();
        let ordinary = || edges.iter().map(|edge| edge.to).filter(|&to| !self.is_landing_pad(to));
        let mut conditional = vec![];
        for (index, &(line, target)) in branches.iter().enumerate() {
            let is_first_of_two_ways = index == 0 && ordinary().count() == 2;
            let unnamed = is_first_of_two_ways.then_some(Condition::UNNAMED);
            if let Some(condition) = Condition::of(self.listing, line).or(unnamed) {
                let name = names.entry(target).or_insert_with(String::new);
                name.extend([if name.is_empty() { "" } else { ", " }, condition.taken]);
                conditional.push(condition);
            }
        }
        let rest: Vec<_> = ordinary().filter(|to| !names.contains_key(to)).collect();
        match (&rest[..], &conditional[..]) {
            (&[other], [only]) => names.insert(other, only.not_taken.to_owned()),
            (&[other], [_, ..]) => names.insert(other, "else".to_owned()),
            _ => None,
        };
        names
    }

    /// The instructions that name a block to go to, with that block.
    fn branches(&self, block: u32) -> impl Iterator<Item = (u32, u32)> {
        let names_without_going = |opcode: &str| {
            matches!(opcode, "PHI" | "G_PHI")
                || targets::all().any(|target| target.only_names_a_block(opcode))
        };
        let lines = self.listing.instructions(block);
        lines.filter_map(move |line| {
            let target = self.listing.symbols_of(line, Role::Use).find_map(&self.block_of)?;
            (!names_without_going(self.listing.opcode(line)?)).then_some((line, target))
        })
    }

    /// For each target of the jump table that the block uses, its indexes: `[2, 7]`.
    fn table_entries(&self, block: u32) -> FxHashMap<u32, String> {
        let listing = self.listing;
        let mut used = listing.instructions(block).flat_map(|it| listing.symbols_of(it, Role::Use));
        let mut indexes: FxHashMap<u32, Vec<String>> = FxHashMap::default();
        if let Some(&line) = used.find_map(|symbol| self.jump_tables.get(&symbol)) {
            let targets = listing.tokens(line).iter().filter_map(|it| (self.block_of)(it.symbol?));
            for (index, target) in targets.enumerate() {
                indexes.entry(target).or_default().push(index.to_string());
            }
        }
        indexes.into_iter().map(|(to, indexes)| (to, format!("[{}]", indexes.join(", ")))).collect()
    }

    fn is_landing_pad(&self, block: u32) -> bool {
        let mut label = self.listing.tokens(self.listing.block(block).lines.start).iter();
        label.any(|token| self.listing.text_of(token) == "landing-pad")
    }
}

fn parse_weight(text: &str) -> Option<f32> {
    let weight = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    weight.ok().map(|weight| weight as f32)
}
