//! Markdown, such as a bug report: prose around blocks of commands, code and output.

use std::cmp::Reverse;
use std::ops::Range;

use super::uncover;
use crate::source::Format;

/// Keeps the block that is most like an input, provided that no code stands above the blocks.
/// Returns where another block of code starts, if one is left out.
pub(super) fn keep_code(lines: &mut [&str]) -> Option<usize> {
    let blocks = blocks(lines);
    let has_code = |lines: &[&str]| lines.iter().any(|line| Format::is_surely_code(line));
    if has_code(&lines[..blocks.first()?.start]) {
        return None;
    }
    let mut ranked: Vec<_> = blocks.iter().map(|it| (rank(&lines[it.clone()]), it)).collect();
    ranked.sort_by_key(|&(rank, _)| Reverse(rank));
    let kept = ranked[0].1.clone();
    lines[..kept.start].fill("");
    if blocks.len() == 1 && has_code(&lines[kept.end..]) {
        // The fence was closed too early.
        lines[kept.end] = "";
    } else {
        lines[kept.end..].fill("");
    }
    ranked.get(1).filter(|(rank, _)| *rank >= Rank::C).map(|(_, block)| block.start - 1)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Other,
    /// Lines of IR or MIR without a function, as a message quotes them.
    Excerpt,
    C,
    Functions,
}

fn rank(block: &[&str]) -> Rank {
    let mut lines = block.to_vec();
    uncover(&mut lines);
    let starts_function =
        |line: &&str| ["define ", "body:"].iter().any(|it| line.trim_start().starts_with(it));
    match Format::of_lines(lines.iter().copied()) {
        Format::Other => Rank::Other,
        _ if lines.iter().any(starts_function) => Rank::Functions,
        Format::C => Rank::C,
        Format::Ir | Format::Mir => Rank::Excerpt,
    }
}

/// The lines between each pair of fences. The last block may be left open.
fn blocks(lines: &[&str]) -> Vec<Range<usize>> {
    let (mut blocks, mut open) = (vec![], None);
    for (index, line) in lines.iter().enumerate() {
        let Some(mark) = fence_mark(line) else { continue };
        match open {
            None => open = Some((mark, index + 1)),
            Some((opening, start)) if opening == mark => {
                blocks.push(start..index);
                open = None;
            }
            Some(_) => {}
        }
    }
    blocks.extend(open.map(|(_, start)| start..lines.len()));
    blocks
}

/// A compiler's `~~~^~~` is no fence, and neither is code between backticks on one line.
fn fence_mark(line: &str) -> Option<char> {
    let line = line.trim_start();
    let mark = ["```", "~~~"].iter().find(|it| line.starts_with(*it))?.chars().next()?;
    (!line.trim_start_matches(mark).contains([mark, '^'])).then_some(mark)
}
