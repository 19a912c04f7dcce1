//! An IR function's edges are the `label` operands of its terminators.

use crate::listing::{Edge, Listing, Token, TokenKind};

pub fn find(listing: &Listing) -> Vec<Edge> {
    let block_of = listing.blocks_by_symbol();
    let mut edges = vec![];
    for block in 0..listing.blocks.len() as u32 {
        let Some(last) = listing.instructions(block).next_back() else { continue };
        let lines = last..listing.block(block).lines.end;
        let tokens: Vec<_> = lines.flat_map(|line| listing.tokens(line)).collect();
        let word = |index: Option<usize>| index.map_or("", |it| listing.text_of(tokens[it]));
        let is_target = |&index: &usize| {
            tokens[index].kind == TokenKind::Block && word(index.checked_sub(1)) == "label"
        };
        let targets: Vec<_> = (0..tokens.len()).filter(is_target).collect();
        let opcode = listing.opcode(last).unwrap_or("");
        let shares = branch_weights(listing, &tokens).filter(|it| it.len() == targets.len());
        for (position, &index) in targets.iter().enumerate() {
            let condition = match (opcode, position) {
                _ if word(index.checked_sub(2)) == "unwind" => Some("unwind"),
                ("br", 0) if targets.len() > 1 => Some("true"),
                ("br", 1) => Some("false"),
                ("switch", 0) => Some("default"),
                ("switch", _) => Some(word(index.checked_sub(3))),
                _ => None,
            };
            if let Some(to) = tokens[index].symbol.and_then(&block_of) {
                let probability = shares.as_ref().map(|shares| shares[position]);
                edges.push(Edge { probability, ..Edge::new(block, to, condition.map(Into::into)) });
            }
        }
    }
    edges
}

/// The shares in the comment that `-print-prof-data` adds: `!{!"branch_weights", i32 1, i32 9}`.
fn branch_weights(listing: &Listing, tokens: &[&Token]) -> Option<Vec<f32>> {
    let comment = tokens.iter().rfind(|token| token.kind == TokenKind::Comment)?;
    let (_, list) = listing.text_of(comment).split_once("\"branch_weights\"")?;
    let numbers = list.split([' ', ',', '}']).filter_map(|word| word.parse::<i64>().ok());
    let weights: Vec<_> = numbers.map(|number| number as u32 as f32).collect();
    let total: f32 = weights.iter().sum();
    (total > 0.0).then(|| weights.iter().map(|weight| weight / total).collect())
}
