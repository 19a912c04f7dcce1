//! How alike two lines are, for when no key pairs them.

use passlens_syntax::listing::{LineKind, Listing, Role, Token, TokenKind};

use super::keys::{shape_of, telling_tokens};
use crate::hash;

/// Of 100. Half of their words and nothing else does not make two instructions one.
const ENOUGH: u32 = 60;
const SAME_OPCODE: u32 = 30;
const SAME_RESULT: u32 = 45;
const SAME_SKELETON: u32 = 40;

pub struct Features {
    kind: LineKind,
    opcode: Option<u64>,
    /// The opcode with the constants, which register allocation leaves alone.
    skeleton: Option<u64>,
    /// The first thing that it defines, where that name means the same on both sides.
    result: Option<u64>,
    /// Sorted.
    words: Vec<u64>,
}

impl Features {
    pub fn of(listing: &Listing, line: u32, keeps_numbers: bool) -> Self {
        let words = telling_tokens(listing, line).filter(|token| token.kind != TokenKind::Plain);
        let word = |token: &Token| match token.kind {
            TokenKind::Value if keeps_numbers => hash::of_text(listing.text_of(token)),
            _ => shape_of(listing, token),
        };
        let mut words: Vec<_> = words.map(word).collect();
        words.sort_unstable();
        let explicit = listing.tokens(line).iter().take_while(|it| it.kind != TokenKind::Opcode);
        let result = explicit.filter(|it| it.role == Some(Role::Def)).find_map(|it| it.symbol);
        let result =
            result.map(|it| &listing.symbols[it]).filter(|it| keeps_numbers || !it.is_numbered);
        let opcode = listing.opcode(line).map(hash::of_text);
        let is_constant =
            |token: &&Token| matches!(token.kind, TokenKind::Immediate | TokenKind::Global);
        let constants = telling_tokens(listing, line).filter(is_constant).map(word);
        Self {
            kind: listing.line(line).kind,
            opcode,
            skeleton: opcode.map(|opcode| constants.fold(opcode, hash::mix)),
            result: result.map(|symbol| hash::of_text(&symbol.name)),
            words,
        }
    }

    /// 0 for lines that should not be paired.
    pub fn likeness(&self, other: &Self) -> u32 {
        if self.kind != other.kind {
            return 0;
        }
        let bonus = |a: Option<u64>, b, points| if a.is_some() && a == b { points } else { 0 };
        let all = self.words.len() + other.words.len();
        let score = (200 * shared(&self.words, &other.words) / all.max(1)) as u32
            + bonus(self.opcode, other.opcode, SAME_OPCODE)
            + bonus(self.skeleton, other.skeleton, SAME_SKELETON)
            + bonus(self.result, other.result, SAME_RESULT);
        if score >= ENOUGH || self.kind == LineKind::Annotation { score + 1 } else { 0 }
    }
}

/// The size of the intersection of two sorted lists.
pub fn shared(mut a: &[u64], mut b: &[u64]) -> usize {
    let mut count = 0;
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        count += usize::from(x == y);
        (a, b) = (if x <= y { a_rest } else { a }, if y <= x { b_rest } else { b });
    }
    count
}
