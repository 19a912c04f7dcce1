//! Guesses which text a failed pattern was meant to match.

use crate::regex::Fuel;

const WINDOW: usize = 4096;
const LONGEST_PATTERN: usize = 2048;
/// An edit weighs as much as this many lines further down.
const LINES_AN_EDIT: usize = 100;
const WORST_SCORE: usize = 50 * LINES_AN_EDIT;

/// The offset where the text is fewest edits from the pattern, unless that is its very start.
pub fn nearest_miss(pattern: &[u8], text: &[u8], fuel: &mut Fuel) -> Option<usize> {
    if pattern.len() > LONGEST_PATTERN {
        return None;
    }
    let mut distance = EditDistance::new(pattern);
    let (mut best, mut best_score, mut lines) = (0, WORST_SCORE, 0);
    // Moving on by a byte changes the distance by two at most, so some places need no look.
    let mut at_least = 0usize;
    for (at, &byte) in text.iter().enumerate().take(WINDOW) {
        lines += usize::from(byte == b'\n');
        let rest = &text[at..text.len().min(at + pattern.len())];
        let candidate = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        at_least = at_least.saturating_sub(2).max(pattern.len() - candidate.len());
        if byte != b' ' && byte != b'\t' && at_least * LINES_AN_EDIT + lines < best_score {
            fuel.spend(candidate.len() * distance.column.len()).ok()?;
            at_least = distance.to(candidate);
            if at_least * LINES_AN_EDIT + lines < best_score {
                (best, best_score) = (at, at_least * LINES_AN_EDIT + lines);
            }
        }
        if byte == b'\n' {
            at_least = 0;
        }
    }
    (best > 0).then_some(best)
}

/// Levenshtein distance by Myers' bit-parallel method: a column of the table is kept as the bits
/// where it rises and falls.
struct EditDistance {
    length: usize,
    /// For each block of 128 bytes of the pattern, where each byte occurs.
    occurrences: Vec<[u128; 256]>,
    column: Vec<(u128, u128)>,
}

impl EditDistance {
    fn new(pattern: &[u8]) -> Self {
        let mut occurrences = vec![[0; 256]; pattern.len().div_ceil(128)];
        for (at, &byte) in pattern.iter().enumerate() {
            occurrences[at / 128][usize::from(byte)] |= 1 << (at % 128);
        }
        Self { length: pattern.len(), column: vec![(0, 0); occurrences.len()], occurrences }
    }

    fn to(&mut self, text: &[u8]) -> usize {
        self.column.fill((!0, 0));
        for &byte in text {
            let (mut carried_rise, mut carried_fall) = (1, 0);
            for block in 0..self.column.len() {
                let (rises, falls) = self.column[block];
                let equal = self.occurrences[block][usize::from(byte)] | carried_fall;
                let same = ((equal & rises).wrapping_add(rises) ^ rises) | equal | falls;
                let (rises_across, falls_across) = (falls | !(same | rises), rises & same);
                let (up, down) =
                    (rises_across << 1 | carried_rise, falls_across << 1 | carried_fall);
                self.column[block] = (down | !(same | up), up & same);
                (carried_rise, carried_fall) = (rises_across >> 127, falls_across >> 127);
            }
        }
        self.column.iter().enumerate().fold(text.len(), |distance, (block, (rises, falls))| {
            let used = u128::MAX >> (128 - (self.length - block * 128).min(128));
            distance + (rises & used).count_ones() as usize - (falls & used).count_ones() as usize
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by_table(a: &[u8], b: &[u8]) -> usize {
        let mut row: Vec<usize> = (0..=b.len()).collect();
        for (i, x) in a.iter().enumerate() {
            let mut diagonal = std::mem::replace(&mut row[0], i + 1);
            for (j, y) in b.iter().enumerate() {
                let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
                diagonal = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[b.len()]
    }

    #[test]
    fn the_distance_is_levenshteins() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut text = || (0..random.usize(..300)).map(|_| random.u8(..3)).collect::<Vec<_>>();
        for _ in 0..50 {
            let (a, b) = (text(), text());
            assert_eq!(EditDistance::new(&a).to(&b), by_table(&a, &b));
        }
    }
}
