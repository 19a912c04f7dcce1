//! Sums, differences, extremes and saturation.

use super::{Formula, half, saturated, word, yields};
use passlens_exec::lanes::Lane;

pub fn formula(stem: &str) -> Option<Formula> {
    match stem {
        "add" | "addi" | "addp" | "fi" => yields(|[a, b, ..]| a + b),
        "sub" | "subri" | "subp" => yields(|[a, b, ..]| a - b),
        "addsp" => yields(|[a, b, ..]| word(a) + b),
        "addaddi" | "acci" | "accii" => yields(|[a, b, c, _]| a + b + c),
        "subaddi" | "subacc" => yields(|[a, b, c, _]| a + b - c),
        "nacci" | "naccii" => yields(|[a, b, c, _]| a - b - c),
        "sat" => yields(|[a, ..]| saturated(a.sign_extended(64), 32, true)),
        "satb" | "satub" | "sath" | "satuh" => {
            let (bits, is_signed) = (if stem.ends_with('b') { 8 } else { 16 }, !stem.contains('u'));
            yields(move |[a, ..]| saturated(word(a), bits, is_signed))
        }
        _ => on_halves(stem).or_else(|| on_numbers(stem)),
    }
}

/// An operation, `u` for unsigned, `p` for pairs, and `sat`.
fn on_numbers(stem: &str) -> Option<Formula> {
    let (name, rest) = stem.split_at_checked(3)?;
    let saturation = if rest.ends_with("sat") { "q" } else { "" };
    let lane = match rest.trim_end_matches("sat") {
        "" => Lane::signed(32),
        "u" => Lane::unsigned(32),
        "p" => Lane::signed(64),
        "up" => Lane::unsigned(64),
        _ => return None,
    };
    let is_known = ["add", "sub", "abs", "neg", "min", "max"].contains(&name);
    let operation = lane.operation(&format!("{saturation}{name}")).filter(|_| is_known)?;
    let count = if matches!(name, "abs" | "neg") { 1 } else { 2 };
    yields(move |[a, b, ..]| lane.apply(operation, &[(a, lane), (b, lane)][..count]))
}

/// `addh_h16_sat_hl` adds a high half and a low one, saturates, and puts the sum in the high half.
fn on_halves(stem: &str) -> Option<Formula> {
    let parts: Vec<_> = stem.split('_').collect();
    let [name @ ("addh" | "subh"), place, ref saturation @ .., halves] = parts[..] else {
        return None;
    };
    let &[high, low] = halves.as_bytes() else { return None };
    // In the `l16` forms, the first letter is for the second operand.
    let (first, second, shift) = if place == "h16" { (high, low, 16) } else { (low, high, 0) };
    let (is_sum, saturates) = (name == "addh", !saturation.is_empty());
    yields(move |[a, b, ..]| {
        let (a, b) = (half(a, first, true), half(b, second, true));
        let exact = if is_sum { a + b } else { a - b };
        (if saturates { saturated(exact, 16, true) } else { exact }).sign_extended(16) << shift
    })
}
