//! Finds the leftmost, longest match.
//!
//! The expression is laid out as a row of items. Each item offers the places where it can end, the
//! furthest first, and the search backtracks over the row. No item is tried twice at one place,
//! unless it lies between a group and a back-reference to that group.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::{memmem, memrchr};
use rustc_hash::FxHashSet;

use super::row::{Item, Lead, Row};
use super::{Anchor, ByteSet, Fuel, Match, Node, OutOfFuel, Regex};

/// A scan for plain text covers this many bytes in the time of one step.
const BYTES_A_STEP: usize = 64;
/// A larger record of tries misses the processor's cache, and takes real memory.
const CHEAP_TRIES: usize = 1 << 16;
const STEPS_A_COSTLY_TRY: usize = 32;
/// So does a longer row.
const CHEAP_ITEMS: usize = 1024;
const STEPS_A_COSTLY_ITEM: usize = 4;

/// The ends, not yet followed, of the item before `next`, which started at `from`.
struct Fork {
    next: usize,
    from: usize,
    ends: Range<usize>,
}

struct Search<'a> {
    regex: &'a Regex,
    text: &'a [u8],
    groups: Vec<Option<Range<usize>>>,
    fuel: &'a mut Fuel,
}

type Step<T> = Result<T, OutOfFuel>;

pub fn find(regex: &Regex, text: &[u8], from: usize, fuel: &mut Fuel) -> Step<Option<Match>> {
    let mut row = Row::of(&regex.root);
    fuel.spend(row.items.len())?;
    let landmark = row.landmark();
    let mut search = Search { regex, text, groups: vec![None; regex.groups + 1], fuel };
    let mut next = from;
    while next <= text.len() {
        let Some(starts) = search.starts(landmark, next)? else { break };
        next = starts.end;
        for start in starts {
            if start > row.furthest_tried && !row.tried.is_empty() {
                row.tried = FxHashSet::default();
            }
            if let Some(end) = search.longest(&mut row, start, text.len())? {
                search.groups[0] = Some(start..end);
                return Ok(Some(Match(search.groups)));
            }
        }
    }
    Ok(None)
}

impl Search<'_> {
    /// The next places where a match may start.
    fn starts(
        &mut self,
        landmark: Option<(&[u8], Lead)>,
        from: usize,
    ) -> Step<Option<Range<usize>>> {
        let Some((needle, lead)) = landmark else { return Ok(Some(from..self.text.len() + 1)) };
        let rest = &self.text[from..];
        let found = if self.regex.ignore_case && !needle.is_empty() {
            rest.windows(needle.len()).position(|window| {
                let pairs = window.iter().zip(needle);
                let same = pairs.take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
                self.fuel.spend(same).is_err() || same == needle.len()
            })
        } else {
            memmem::find(rest, needle)
        };
        self.fuel.spend(1 + needle.len() + found.unwrap_or(rest.len()) / BYTES_A_STEP)?;
        Ok(found.map(|found| {
            let first = match lead {
                Lead::Nothing => found,
                Lead::SameLine => memrchr(b'\n', &rest[..found]).map_or(0, |feed| feed + 1),
                Lead::Anything => 0,
            };
            from + first..from + found + 1
        }))
    }

    /// The furthest end, up to `limit`, of a match from `start`. It leaves that match's groups.
    fn longest(&mut self, row: &mut Row<'_>, start: usize, limit: usize) -> Step<Option<usize>> {
        let mut best = None;
        let mut forks = Vec::new();
        let mut state = Some((0, start));
        while let Some((next, at)) = state {
            if let Some(end) = self.follow(row, next, at, &mut forks)?
                && end <= limit
                && best.as_ref().is_none_or(|(longest, _)| end > *longest)
            {
                self.fuel.spend(self.groups.len())?;
                best = Some((end, self.groups.clone()));
            }
            state = self.backtrack(row, &mut forks)?;
        }
        Ok(best.map(|(end, groups)| {
            self.groups = groups;
            end
        }))
    }

    fn backtrack(&mut self, row: &Row<'_>, forks: &mut Vec<Fork>) -> Step<Option<(usize, usize)>> {
        while let Some(fork) = forks.last_mut() {
            if let Some(end) = fork.ends.next_back() {
                if let (Item::Node(node), true) =
                    (row.items[fork.next - 1], self.regex.inner_groups)
                {
                    self.find_inner_groups(node, fork.from..end)?;
                }
                return Ok(Some((fork.next, end)));
            }
            forks.pop();
        }
        Ok(None)
    }

    /// Goes along the row until an item fails or forks. Gives the end if the row is through.
    fn follow(
        &mut self,
        row: &mut Row<'_>,
        first: usize,
        mut at: usize,
        forks: &mut Vec<Fork>,
    ) -> Step<Option<usize>> {
        for index in first..row.items.len() {
            self.fuel.spend(if index < CHEAP_ITEMS { 1 } else { STEPS_A_COSTLY_ITEM })?;
            match row.items[index] {
                Item::Open(group) => self.groups[group] = Some(at..at),
                Item::Close(group) => self.groups[group].iter_mut().for_each(|span| span.end = at),
                Item::Node(node @ (Node::Repeat { .. } | Node::Choice(_))) => {
                    self.fork(row, index, node, at, forks)?;
                    return Ok(None);
                }
                Item::Node(leaf) => match self.end_of_leaf(leaf, at)? {
                    Some(end) => at = end,
                    None => return Ok(None),
                },
            }
        }
        Ok(Some(at))
    }

    fn fork(
        &mut self,
        row: &mut Row<'_>,
        index: usize,
        node: &Node,
        from: usize,
        forks: &mut Vec<Fork>,
    ) -> Step<()> {
        let (next, independent) = (index + 1, row.independent[index]);
        if independent {
            if row.offered[index].contains(&from) || !row.tried.insert((index, from)) {
                return Ok(());
            }
            if row.tried.len() > CHEAP_TRIES {
                self.fuel.spend(STEPS_A_COSTLY_TRY)?;
            }
            row.furthest_tried = row.furthest_tried.max(from);
        }
        if let Node::Repeat { node, min, max } = node
            && let Node::Set(set) = &**node
        {
            let known = (independent && max.is_none()).then_some(&mut row.offered[index]);
            let ends = self.ends_of_run(set, from, *min, *max, known)?;
            forks.push(Fork { next, from, ends });
        } else {
            let ends = self.ends(node, vec![from])?;
            forks.extend(ends.into_iter().map(|end| Fork { next, from, ends: end..end + 1 }));
        }
        Ok(())
    }

    /// The ends of a run of bytes, without those that a run from a later start has offered.
    fn ends_of_run(
        &mut self,
        set: &ByteSet,
        from: usize,
        min: usize,
        max: Option<usize>,
        offered: Option<&mut Range<usize>>,
    ) -> Step<Range<usize>> {
        let later = offered.as_deref().filter(|later| later.start > from).cloned();
        let most = max.or(later.as_ref().map(|later| later.start + min - from));
        let bytes = self.text[from..].iter().take(most.unwrap_or(usize::MAX));
        let end = from + bytes.take_while(|&&byte| set.contains(byte)).count();
        self.fuel.spend(end - from)?;
        let joined = later.filter(|later| end == later.start + min);
        if let Some(offered) = offered {
            *offered = from..joined.as_ref().map_or(end + 1, |later| later.end);
        }
        Ok(from + min..end + usize::from(joined.is_none()))
    }

    fn end_of_leaf(&mut self, leaf: &Node, at: usize) -> Step<Option<usize>> {
        let text = self.text;
        let wanted = match leaf {
            Node::Bytes(bytes) => Some(bytes.as_slice()),
            Node::BackReference(group) => self.groups[*group].clone().map(|span| &text[span]),
            Node::Set(set) => {
                return Ok(text.get(at).filter(|&&b| set.contains(b)).map(|_| at + 1));
            }
            Node::Anchor(anchor) => return Ok(holds(*anchor, text, at).then_some(at)),
            _ => None,
        };
        let Some(wanted) = wanted else { return Ok(None) };
        self.fuel.spend(wanted.len() / BYTES_A_STEP)?;
        // As in LLVM, a back-reference always minds case.
        let folds = self.regex.ignore_case && matches!(leaf, Node::Bytes(_));
        let equal = |found: &&[u8]| *found == wanted || folds && found.eq_ignore_ascii_case(wanted);
        Ok(text.get(at..at + wanted.len()).filter(equal).map(|found| at + found.len()))
    }

    /// Where a node can end, given where it may start. Both are in ascending order.
    fn ends(&mut self, node: &Node, starts: Vec<usize>) -> Step<Vec<usize>> {
        self.fuel.spend(4 + starts.len())?;
        match node {
            _ if starts.is_empty() => Ok(starts),
            Node::Group(_, inside) => self.ends(inside, starts),
            Node::Sequence(nodes) => nodes.iter().try_fold(starts, |at, node| self.ends(node, at)),
            Node::Choice(branches) => {
                let mut all = BTreeSet::new();
                for branch in branches {
                    all.extend(self.ends(branch, starts.clone())?);
                }
                Ok(all.into_iter().collect())
            }
            Node::Repeat { node, min, max } => {
                let starts = (0..*min).try_fold(starts, |at, _| self.ends(node, at))?;
                self.ends_of_rounds(node, starts, max.map_or(usize::MAX, |max| max - min))
            }
            leaf => {
                starts.into_iter().filter_map(|at| self.end_of_leaf(leaf, at).transpose()).collect()
            }
        }
    }

    /// Where up to `rounds` repetitions of a node can end.
    fn ends_of_rounds(
        &mut self,
        node: &Node,
        mut new: Vec<usize>,
        rounds: usize,
    ) -> Step<Vec<usize>> {
        let mut all: BTreeSet<usize> = new.iter().copied().collect();
        for _ in 0..rounds {
            new = self.ends(node, new)?;
            new.retain(|&end| all.insert(end));
            if new.is_empty() {
                break;
            }
        }
        Ok(all.into_iter().collect())
    }

    /// Sets the groups inside an alternation or a repetition that is known to match `span`.
    fn find_inner_groups(&mut self, node: &Node, span: Range<usize>) -> Step<()> {
        let (part, start) = match node {
            Node::Choice(branches) => (self.first_to_match(branches, &span)?, span.start),
            Node::Repeat { node, .. } if matches!(**node, Node::Group(..)) && !span.is_empty() => {
                (Some(&**node), self.start_of_last_round(node, span.clone())?)
            }
            _ => return Ok(()),
        };
        part.map_or(Ok(()), |part| self.longest(&mut Row::of(part), start, span.end).map(drop))
    }

    fn first_to_match<'n>(
        &mut self,
        nodes: &'n [Node],
        span: &Range<usize>,
    ) -> Step<Option<&'n Node>> {
        for node in nodes {
            if self.ends(node, vec![span.start])?.contains(&span.end) {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    fn start_of_last_round(&mut self, node: &Node, mut span: Range<usize>) -> Step<usize> {
        let mut ends = self.ends(node, vec![span.start])?;
        while let Some(end) = ends.pop().filter(|&end| end > span.start && end != span.end) {
            if self.ends_of_rounds(node, vec![end], usize::MAX)?.contains(&span.end) {
                span.start = end;
                ends = self.ends(node, vec![end])?;
            }
        }
        Ok(span.start)
    }
}

fn holds(anchor: Anchor, text: &[u8], at: usize) -> bool {
    let (before, after) = (text[..at].last(), text.get(at));
    let in_word = |byte: Option<&u8>| byte.is_some_and(|b| b.is_ascii_alphanumeric() || *b == b'_');
    match anchor {
        Anchor::LineStart => matches!(before, None | Some(b'\n')),
        Anchor::LineEnd => matches!(after, None | Some(b'\n')),
        Anchor::WordStart => !in_word(before) && in_word(after),
        Anchor::WordEnd => in_word(before) && !in_word(after),
        Anchor::WordEdge => in_word(before) != in_word(after),
    }
}
