//! Infers what a pass made each new instruction from, within one language.

use passlens_syntax::listing::{LineKind, Listing, Role, SymbolId, Token, TokenKind};
use rustc_hash::FxHashMap;

use crate::diff::Slot;
use crate::pairing::shape_of;
use crate::sides::Sides;
use crate::{Change, Diff, Side, hash};

/// How many rows of its hunk, on either side, a new instruction is compared with.
const REACH: usize = 24;

struct Inference<'a> {
    diff: &'a Diff,
    listings: Sides<&'a Listing>,
    /// For each line after, the line that it was made from.
    sources: Vec<Option<u32>>,
}

pub fn infer(diff: &Diff) -> Vec<Sides<u32>> {
    let listings = diff.both();
    let mut inference =
        Inference { diff, listings, sources: vec![None; listings.after.lines.len()] };
    inference.by_result();
    diff.hunks().for_each(|hunk| inference.by_neighbourhood(hunk));
    inference.by_copying();
    inference.by_user();
    let sources = (0..).zip(inference.sources);
    sources.filter_map(|(after, before)| Some(Sides::new(before?, after))).collect()
}

impl<'a> Inference<'a> {
    fn instructions(&self, side: Side) -> impl DoubleEndedIterator<Item = u32> + use<'a> {
        let listing = self.listings[side];
        listing.line_numbers().filter(|&line| listing.line(line).kind == LineKind::Instruction)
    }

    fn is_unexplained(&self, after: u32) -> bool {
        self.listings.after.line(after).kind == LineKind::Instruction
            && self.diff.pairing.lines.is_free(Side::After, after)
            && self.sources[after as usize].is_none()
    }

    fn unexplained(&self) -> Vec<u32> {
        self.instructions(Side::After).filter(|&line| self.is_unexplained(line)).collect()
    }

    /// Whether an instruction is gone, or has been paired with one of another opcode.
    fn is_replaced(&self, before: u32) -> bool {
        let opcode = self.listings.before.opcode(before);
        let partner = self.diff.pairing.lines.partner(Side::Before, before);
        opcode.is_some() && partner.is_none_or(|after| self.listings.after.opcode(after) != opcode)
    }

    /// The registers and values of a line, as keys that mean the same on both sides.
    fn names(
        &self,
        side: Side,
        line: u32,
        role: Option<Role>,
        kind: TokenKind,
    ) -> impl Iterator<Item = u64> {
        let listing = self.listings[side];
        let tokens = listing.visible_tokens(line).filter(move |token| {
            token.kind == kind
                && token.symbol.is_some()
                && role.is_none_or(|role| token.role == Some(role))
        });
        tokens.map(move |token| self.diff.renaming.meaning(side, listing, token))
    }

    /// It defines a value that a replaced instruction did: each COPY of a REG_SEQUENCE does.
    fn by_result(&mut self) {
        let mut definitions = FxHashMap::default();
        for before in self.instructions(Side::Before).filter(|&line| self.is_replaced(line)) {
            definitions.extend(
                self.names(Side::Before, before, Some(Role::Def), TokenKind::Value)
                    .map(|it| (it, before)),
            );
        }
        let keeps_names = |symbol: SymbolId| {
            self.diff.pairing.keeps_numbers || !self.listings.after.symbols[symbol].is_numbered
        };
        for after in self.unexplained() {
            if self.listings.after.symbols_of(after, Role::Def).all(keeps_names) {
                let source = self
                    .names(Side::After, after, Some(Role::Def), TokenKind::Value)
                    .find_map(|it| definitions.get(&it));
                self.sources[after as usize] = source.copied();
            }
        }
    }

    /// It stands where an instruction was replaced, and shares its registers or its location.
    fn by_neighbourhood(&mut self, hunk: &[Slot]) {
        let replaced = |slot: &Slot| {
            let line = slot
                .lines
                .before
                .filter(|&line| slot.change != Change::Moved && self.is_replaced(line))?;
            Some((line, self.traits(Side::Before, line)))
        };
        let replaced: Vec<_> = hunk.iter().map(replaced).collect();
        for (row, slot) in hunk.iter().enumerate() {
            let Some(after) = slot.lines.after.filter(|&line| self.is_unexplained(line)) else {
                continue;
            };
            let traits = self.traits(Side::After, after);
            let nearby = row.saturating_sub(REACH)..hunk.len().min(row + REACH);
            let candidates = nearby.filter_map(|index| {
                let (before, known) = replaced[index].as_ref()?;
                let shared = traits.iter().filter(|it| known.contains(it)).count();
                (shared > 0).then_some((shared, REACH - row.abs_diff(index), *before))
            });
            self.sources[after as usize] = candidates.max().map(|(.., before)| before);
        }
    }

    /// A tuple, `$q8_q9`, has the traits of each of its parts.
    fn traits(&self, side: Side, line: u32) -> Vec<u64> {
        let listing = self.listings[side];
        let registers = listing
            .visible_tokens(line)
            .filter(|it| it.kind == TokenKind::Register && it.symbol.is_some());
        let parts = registers.flat_map(|token| {
            let parts = listing.text_of(token).trim_start_matches(['$', '%']).split('_');
            parts.map(|part| {
                hash::mix(hash::of_text(part), u64::from(token.role == Some(Role::Def)))
            })
        });
        let location =
            listing.source_location(line).map(|it| hash::mix(it.line.into(), it.column.into()));
        let named = [TokenKind::Value, TokenKind::Global]
            .into_iter()
            .flat_map(|kind| self.names(side, line, None, kind));
        parts.chain(named).chain(location).take(REACH).collect()
    }

    /// It is a copy of the only instruction like it: unrolled, duplicated or rematerialised.
    fn by_copying(&mut self) {
        let key = |listing: &Listing, line| {
            let words = listing
                .visible_tokens(line)
                .filter(|it| !matches!(it.kind, TokenKind::Keyword | TokenKind::Metadata));
            let word =
                |it: &Token| if it.kind == TokenKind::Value { 0 } else { shape_of(listing, it) };
            let location =
                listing.source_location(line).map(|it| hash::mix(it.line.into(), it.column.into()));
            hash::of_all(words.map(word).chain(location))
        };
        let unexplained = self.unexplained();
        if unexplained.is_empty() {
            return;
        }
        let mut only: FxHashMap<u64, Option<u32>> = FxHashMap::default();
        for before in self.instructions(Side::Before) {
            // These are made afresh far more often than they are copied.
            let is_common =
                matches!(self.listings.before.opcode(before), Some("COPY" | "PHI" | "phi" | "br"));
            only.entry(key(self.listings.before, before))
                .and_modify(|it| *it = None)
                .or_insert((!is_common).then_some(before));
        }
        for after in unexplained {
            self.sources[after as usize] =
                only.get(&key(self.listings.after, after)).copied().flatten();
        }
    }

    /// It computes an operand for a rewritten instruction, so it was made for that one.
    fn by_user(&mut self) {
        let after = self.listings.after;
        let mut made_for: FxHashMap<SymbolId, u32> = FxHashMap::default();
        let is_value = |&symbol: &SymbolId| after.symbols[symbol].kind == TokenKind::Value;
        // The second sweep serves users that stand above their operands, as phis do.
        for line in self.instructions(Side::After).rev().chain(self.instructions(Side::After).rev())
        {
            if self.is_unexplained(line) {
                self.sources[line as usize] =
                    after.symbols_of(line, Role::Def).find_map(|it| made_for.get(&it).copied());
            }
            let partner = self.diff.pairing.lines.partner(Side::After, line);
            let rewritten =
                partner.filter(|&before| self.diff.difference(before) == Change::Changed);
            if let Some(source) = rewritten.or(self.sources[line as usize]) {
                made_for.extend(
                    after.symbols_of(line, Role::Use).filter(is_value).map(|it| (it, source)),
                );
            }
        }
    }
}
