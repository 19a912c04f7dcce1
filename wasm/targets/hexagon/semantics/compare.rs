//! Comparisons, tests of bits, and choices.

use super::{Formula, predicate, shift, yields};
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;

pub fn formula(stem: &str) -> Option<Formula> {
    match stem {
        "true" => yields(|_| predicate(true.into())),
        "false" => yields(|_| Bits::ZERO),
        "mux" | "muxii" | "muxir" | "muxri" | "pselect" => yields(|[p, a, b, _]| p.choose(a, b)),
        "vmux" => yields(|[p, a, b, _]| b.blend(bytes_of(p), a)),
        "any8" => yields(|[p, ..]| predicate(!p.low(8).is_zero())),
        "all8" => yields(|[p, ..]| predicate((!p).low(8).is_zero())),
        _ => comparison(stem).or_else(|| bit_test(stem)),
    }
}

/// A byte of ones for each bit of a predicate.
pub fn bytes_of(predicate: Bits) -> Bits {
    Bits::join(8, (0..8).map(|bit| predicate.bit(bit).sign_extended(1)))
}

/// The name is `cmp`, a size, a relation, `u` for unsigned, then `i` for an immediate or `p` for pairs.
fn comparison(stem: &str) -> Option<Formula> {
    let (to_register, rest) = (stem.starts_with('r'), stem.trim_start_matches('r'));
    let rest = rest.strip_prefix("cmp")?.trim_end_matches('i');
    let sizes =
        [(rest.strip_prefix('b'), 8), (rest.strip_prefix('h'), 16), (rest.strip_suffix('p'), 64)];
    let (rest, bits) = sizes.into_iter().find_map(|(it, n)| Some((it?, n))).unwrap_or((rest, 32));
    let lane = Lane::integer(bits, !rest.ends_with('u'));
    let relation = match rest.trim_end_matches('u') {
        "neq" => "ne",
        "lte" => "le",
        relation => relation,
    };
    let test = lane.operation(&format!("c{relation}"))?;
    yields(move |[a, b, ..]| {
        let holds = lane.apply(test, &[(a, lane), (b, lane)]).bit(0);
        if to_register { holds } else { predicate(holds) }
    })
}

fn bit_test(stem: &str) -> Option<Formula> {
    let is_negated = stem.starts_with('n');
    let test: fn(Bits, Bits) -> Bits = match stem.trim_start_matches('n') {
        "bitsclr" | "bitsclri" => |a, mask| (a & mask).low(32).is_zero(),
        "bitsset" => |a, mask| (!a & mask).low(32).is_zero(),
        "tstbit_i" | "tstbit_r" => |a, index| !(a & shift::one_at(index)).low(32).is_zero(),
        _ => return None,
    };
    yields(move |[a, b, ..]| predicate(test(a, b) ^ is_negated.into()))
}
