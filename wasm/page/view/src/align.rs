//! Ways to pair the items of two sequences. Each returns pairs in the order of the side before.

use imara_diff::{Algorithm, Diff, Token};
use rustc_hash::FxHashMap;

use crate::sides::{Matching, Sides};
use crate::{Side, hash};

/// The items on each side that `most_alike` weighs against each other at once.
const WINDOW: usize = 48;
/// From `LONG` items on each side, `in_order` looks for runs of `RUN`.
const LONG: usize = 512;
const RUN: usize = 24;

/// Items of the two sides, each in ascending order.
pub type Stretch = Sides<Vec<u32>>;

/// A long common subsequence of the items' keys. Where few keys fill long sequences, finding it
/// is far from linear, so those are first cut at the runs of keys that occur once on each side.
pub fn in_order(items: &Stretch, key: impl Fn(Side, u32) -> u64) -> Vec<(u32, u32)> {
    if items.before.len().min(items.after.len()) < LONG {
        return common_subsequence(items.as_ref().map(Vec::as_slice), &key);
    }
    let keys: Sides<Vec<_>> =
        Sides::from_fn(|side| items[side].iter().map(|&it| key(side, it)).collect());
    let starts = keys.as_ref().map(|keys| (0..=(keys.len() - RUN) as u32).collect());
    let run =
        |side: Side, start: u32| hash::of_all(keys[side][start as usize..][..RUN].iter().copied());
    let anchors = staying(unique(&starts, run), |_| 1).into_iter();
    let anchors: Vec<_> =
        anchors.map(|(a, b)| (items.before[a as usize], items.after[b as usize])).collect();
    let pieces = between(items, &anchors);
    pieces
        .flat_map(|(gap, anchor)| common_subsequence(gap, &key).into_iter().chain(anchor))
        .collect()
}

fn common_subsequence(items: Sides<&[u32]>, key: impl Fn(Side, u32) -> u64) -> Vec<(u32, u32)> {
    if items.before.is_empty() || items.after.is_empty() {
        return vec![];
    }
    let mut numbers = FxHashMap::default();
    let tokens = Sides::from_fn(|side| {
        let number = |&item: &u32| {
            let next = Token(numbers.len() as u32);
            *numbers.entry(key(side, item)).or_insert(next)
        };
        items[side].iter().map(number).collect::<Vec<_>>()
    });
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &tokens.before, &tokens.after, numbers.len() as u32);
    let kept = (0..).zip(items.before).filter(|&(index, _)| !diff.is_removed(index));
    let found = (0..).zip(items.after).filter(|&(index, _)| !diff.is_added(index));
    kept.zip(found).map(|((_, &before), (_, &after))| (before, after)).collect()
}

/// The items whose key occurs once on each side, wherever they stand.
pub fn unique(items: &Stretch, key: impl Fn(Side, u32) -> u64) -> Vec<(u32, u32)> {
    if items.before.is_empty() || items.after.is_empty() {
        return vec![];
    }
    let mut seen: FxHashMap<u64, (Sides<u32>, u32)> = FxHashMap::default();
    for side in Side::BOTH {
        for &item in &items[side] {
            let (counts, last) = seen.entry(key(side, item)).or_default();
            counts[side] += 1;
            *last = item;
        }
    }
    let partner = |&before: &u32| {
        let (counts, after) = seen[&key(Side::Before, before)];
        (counts == Sides::new(1, 1)).then_some((before, after))
    };
    items.before.iter().filter_map(partner).collect()
}

/// The first item with a key to the first with that key, the second to the second, and so on.
pub fn by_occurrence(items: &Stretch, key: impl Fn(Side, u32) -> u64) -> Vec<(u32, u32)> {
    let mut waiting: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
    for &after in items.after.iter().rev() {
        waiting.entry(key(Side::After, after)).or_default().push(after);
    }
    let partner =
        |&before: &u32| Some((before, waiting.get_mut(&key(Side::Before, before))?.pop()?));
    items.before.iter().filter_map(partner).collect()
}

/// The pairs in order with the greatest total score; none scores 0. Long stretches are taken a
/// window at a time, which keeps the cost linear.
pub fn most_alike(items: &Stretch, score: impl Fn(u32, u32) -> u32) -> Vec<(u32, u32)> {
    let (mut before, mut after) = (&items.before[..], &items.after[..]);
    let mut pairs = vec![];
    while !before.is_empty() && !after.is_empty() {
        let (rows, columns) = (before.len().min(WINDOW), after.len().min(WINDOW));
        let mut found = best_path(rows, columns, |row, column| score(before[row], after[column]));
        let is_last = rows == before.len() && columns == after.len();
        if !is_last {
            // Near its far edge a window cannot see the better partners beyond.
            found.truncate(found.len().div_ceil(2));
        }
        pairs.extend(found.iter().map(|&(row, column)| (before[row], after[column])));
        let (row, column) = match found.last() {
            _ if is_last => break,
            Some(&(row, column)) => (row + 1, column + 1),
            None if before.len() > after.len() => (rows, 0),
            None => (0, columns),
        };
        (before, after) = (&before[row..], &after[column..]);
    }
    pairs
}

fn best_path(
    rows: usize,
    columns: usize,
    score: impl Fn(usize, usize) -> u32,
) -> Vec<(usize, usize)> {
    let at = |row: usize, column: usize| row * (columns + 1) + column;
    let mut best = vec![0; at(rows, columns) + 1];
    let mut is_pair = vec![false; best.len()];
    for row in (0..rows).rev() {
        for column in (0..columns).rev() {
            let score = score(row, column);
            let paired = score + best[at(row + 1, column + 1)];
            let skipped = best[at(row + 1, column)].max(best[at(row, column + 1)]);
            best[at(row, column)] = paired.max(skipped);
            is_pair[at(row, column)] = score > 0 && paired >= skipped;
        }
    }
    let (mut row, mut column, mut path) = (0, 0, vec![]);
    while row < rows && column < columns {
        if is_pair[at(row, column)] {
            path.push((row, column));
            (row, column) = (row + 1, column + 1);
        } else if best[at(row + 1, column)] >= best[at(row, column + 1)] {
            row += 1;
        } else {
            column += 1;
        }
    }
    path
}

/// The heaviest choice of `pairs` that is in order on both sides. The others have moved.
pub fn staying(pairs: Vec<(u32, u32)>, weight: impl Fn(u32) -> u64) -> Vec<(u32, u32)> {
    if pairs.is_sorted_by_key(|&(_, after)| after) {
        return pairs;
    }
    let mut afters: Vec<_> = pairs.iter().map(|&(_, after)| after).collect();
    afters.sort_unstable();
    // A Fenwick tree over the ranks of the side after, of the heaviest chain that ends there.
    let mut tree: Vec<(u64, Option<usize>)> = vec![(0, None); pairs.len() + 1];
    let heaviest = |tree: &[(u64, Option<usize>)], ranks: usize| {
        let cells = std::iter::successors(Some(ranks), |&it| (it > 0).then(|| it & (it - 1)));
        cells.map(|cell| tree[cell]).max().unwrap_or_default()
    };
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, &(before, after)) in pairs.iter().enumerate() {
        let rank = afters.partition_point(|&it| it < after);
        let (total, last) = heaviest(&tree, rank);
        previous.push(last);
        let mut cell = rank + 1;
        while cell < tree.len() {
            tree[cell] = tree[cell].max((total + weight(before), Some(index)));
            cell += cell & cell.wrapping_neg();
        }
    }
    let chain = std::iter::successors(heaviest(&tree, pairs.len()).1, |&index| previous[index]);
    let mut chain: Vec<_> = chain.map(|index| pairs[index]).collect();
    chain.reverse();
    chain
}

/// The pairs that have both ends among `items`.
pub fn pairs_within(items: &Stretch, matching: &Matching) -> Vec<(u32, u32)> {
    let pair = |&before: &u32| {
        let after = matching.partner(Side::Before, before)?;
        items.after.binary_search(&after).is_ok().then_some((before, after))
    };
    items.before.iter().filter_map(pair).collect()
}

/// What lies before each of the `anchors`, which are in order, and what lies after the last.
pub fn between<'a>(
    items: &'a Stretch,
    anchors: &'a [(u32, u32)],
) -> impl Iterator<Item = (Sides<&'a [u32]>, Option<(u32, u32)>)> {
    let mut rest = Sides::new(&items.before[..], &items.after[..]);
    anchors.iter().copied().map(Some).chain([None]).map(move |anchor| {
        let ends = anchor.map(|(before, after)| Sides::new(before, after));
        let gap = Sides::from_fn(|side| {
            let is_before = |&&item: &&u32| ends.is_none_or(|ends| item < ends[side]);
            let (gap, tail) = rest[side].split_at(rest[side].iter().take_while(is_before).count());
            rest[side] = tail.get(1..).unwrap_or_default();
            gap
        });
        (gap, anchor)
    })
}

/// The items without a partner.
pub fn free_among(items: Sides<&[u32]>, matching: &Matching) -> Stretch {
    Sides::from_fn(|side| {
        items[side].iter().copied().filter(|&it| matching.is_free(side, it)).collect()
    })
}

/// The free items between the pairs that stay in order, wherever both sides have some.
pub fn gaps(items: &Stretch, matching: &Matching) -> Vec<Stretch> {
    let has_free = |side| items[side].iter().any(|&item| matching.is_free(side, item));
    if !Side::BOTH.into_iter().all(has_free) {
        return vec![];
    }
    let anchors = staying(pairs_within(items, matching), |_| 1);
    let gaps = between(items, &anchors).map(|(gap, _)| free_among(gap, matching));
    gaps.filter(|gap| !gap.before.is_empty() && !gap.after.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn long_sequences_of_few_keys_lose_only_what_was_taken_out() {
        let mut random = Rng::with_seed(1);
        let before: Vec<_> = (0..5000).map(|_| random.u64(..2)).collect();
        let after: Vec<_> = before.iter().copied().filter(|_| random.u8(..100) > 0).collect();
        let keys = Sides::new(before, after);
        let items = keys.as_ref().map(|keys| (0..keys.len() as u32).collect());
        let pairs = in_order(&items, |side, item| keys[side][item as usize]);
        assert!(pairs.iter().all(|&(a, b)| keys.before[a as usize] == keys.after[b as usize]));
        assert!(pairs.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
        assert_eq!(pairs.len(), keys.after.len());
    }

    #[test]
    fn what_stays_is_the_heaviest_choice_in_order() {
        for seed in 0..200 {
            let mut random = Rng::with_seed(seed);
            let mut afters: Vec<_> = (0..8).collect();
            random.shuffle(&mut afters);
            let pairs: Vec<(u32, u32)> = (0..).zip(afters).collect();
            let weight = |before| u64::from(before % 3 + 1);
            let total = |pairs: &[(u32, u32)]| pairs.iter().map(|pair| weight(pair.0)).sum::<u64>();
            let choice = |mask: u32| {
                pairs.iter().copied().filter(|it| mask >> it.0 & 1 == 1).collect::<Vec<_>>()
            };
            let best = (0..256)
                .map(choice)
                .filter(|it| it.is_sorted_by_key(|pair| pair.1))
                .map(|it| total(&it))
                .max();
            assert_eq!(Some(total(&staying(pairs.clone(), weight))), best, "seed {seed}");
        }
    }
}
