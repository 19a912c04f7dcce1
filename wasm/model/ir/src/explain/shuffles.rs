//! Names the pattern of a shuffle's mask.

use super::Token;
use crate::masks::{field_of, follows, interleaved_runs};
use crate::read::lexer::Kind;

const WIDEST_STRIDE: u32 = 8;

pub fn describe(operands: &[Token]) -> Vec<String> {
    let Some((len, mask)) = read(operands) else { return vec![] };
    let holes = mask.iter().filter(|lane| lane.is_none()).count();
    let mut details: Vec<_> = pattern(&mask, len).into_iter().collect();
    details.extend(match holes {
        0 => None,
        _ => Some(format!("Lanes that may hold anything: {holes} of {}.", mask.len())),
    });
    details
}

/// The length of an operand, and the mask.
fn read(operands: &[Token]) -> Option<(u32, Vec<Option<u32>>)> {
    let length = |tokens: &[Token]| match tokens {
        [(_, "<"), (Kind::Int, len), (_, "x"), ..] => {
            len.parse::<u16>().ok().filter(|&len| len > 0)
        }
        _ => None,
    };
    let end = operands
        .iter()
        .position(|(kind, _)| *kind == Kind::Metadata)
        .map_or(operands.len(), |at| at.saturating_sub(1));
    let start = (0..end).rev().find(|&at| length(&operands[at..]).is_some())?;
    let lane = |&(kind, text): &Token| match text {
        "undef" | "poison" => Some(None),
        "zeroinitializer" => Some(Some(0)),
        _ => text.parse::<u16>().ok().filter(|_| kind == Kind::Int).map(|lane| Some(lane.into())),
    };
    let lanes: Vec<_> = operands.get(start + 5..end)?.iter().filter_map(lane).collect();
    let mask = if let [uniform] = lanes[..] {
        vec![uniform; length(&operands[start..])?.into()]
    } else {
        lanes
    };
    Some((length(operands)?.into(), mask))
}

fn pattern(mask: &[Option<u32>], len: u32) -> Option<String> {
    let count = mask.len() as u32;
    let (at, first) = (0..).zip(mask).find_map(|(at, lane)| Some((at, (*lane)?)))?;
    let place = |lane: u32| {
        format!("lane {} of the {} vector", lane % len, if lane < len { "first" } else { "second" })
    };
    if count > 1 && at + 1 < count && follows(mask, |_| first) && mask.iter().flatten().count() > 1
    {
        return Some(format!("Splat: every lane is {} (`vdup`).", place(first)));
    }
    let run = first.checked_sub(at).filter(|start| follows(mask, |at| start + at));
    if let Some(start) = run {
        return Some(match (start % len, count) {
            (0, _) if count == len => "Identity: it gives one operand as it is.".into(),
            (0, _) if count == 2 * len && mask.iter().flatten().any(|&lane| lane >= len) => {
                "Concatenation: the first vector, then the second.".into()
            }
            (0, _) if count > len => "Widening: one operand, with more lanes after it.".into(),
            _ if count == len => {
                format!("Extract: {count} neighbouring lanes, from {} on (`vext`).", place(start))
            }
            _ => format!("Part of a vector: {count} of its lanes, from {} on.", place(start)),
        });
    }
    reversal(mask, len).or_else(|| strided(mask, len)).or_else(|| paired(mask, len))
}

fn reversal(mask: &[Option<u32>], len: u32) -> Option<String> {
    if mask.len() as u32 == len && follows(mask, |at| len - 1 - at) {
        return Some("Reverse: the lanes in the opposite order.".into());
    }
    let group = [2, 4, 8].into_iter().find(|group| follows(mask, |at| at ^ (group - 1)))?;
    Some(format!("Reverse within each group of {group} lanes (`vrev`)."))
}

fn strided(mask: &[Option<u32>], len: u32) -> Option<String> {
    let strides = || 2..=WIDEST_STRIDE;
    if let Some((stride, field)) =
        strides().find_map(|stride| Some((stride, field_of(mask, stride)?)))
    {
        return Some(format!(
            "De-interleave: one lane in {stride}, from lane {field} on (a stride of {stride})."
        ));
    }
    let mut factors = strides().filter(|&factor| 2 * factor as usize <= mask.len());
    let (factor, starts) =
        factors.find_map(|factor| Some((factor, interleaved_runs(mask, factor, 2 * len)?)))?;
    let starts: Vec<_> = starts.iter().map(u32::to_string).collect();
    Some(format!("Interleave: {factor} runs in turn, which start at lanes {}.", starts.join(", ")))
}

fn paired(mask: &[Option<u32>], len: u32) -> Option<String> {
    let transposed = (0..2).find(|odd| follows(mask, |at| at / 2 * 2 + odd + at % 2 * len));
    if let Some(odd) = transposed {
        let which = if odd == 0 { "even" } else { "odd" };
        return Some(format!("Transpose: the {which} lanes of both vectors, in turn (`vtrn`)."));
    }
    let in_place = (0..).zip(mask).all(|(at, lane)| lane.is_none_or(|lane| lane % len == at));
    in_place.then(|| "Blend: each lane keeps its place, and comes from either vector.".into())
}
