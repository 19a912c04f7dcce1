//! Integer operations on lanes of up to 64 bits.

use passlens_ir::truncate;

use super::{Lane, Operation};

pub fn operation(stem: &str) -> Option<Operation> {
    arithmetic(stem).or_else(|| product(stem)).or_else(|| shift(stem)).or_else(|| test(stem))
}

fn arithmetic(stem: &str) -> Option<Operation> {
    Some(match stem {
        "mov" => |_, [a, ..]| a,
        "qmov" => |to, [a, ..]| to.saturate(a),
        "add" => |_, [a, b, _]| a + b,
        "sub" => |_, [a, b, _]| a - b,
        "qadd" => |to, [a, b, _]| to.saturate(a + b),
        "qsub" => |to, [a, b, _]| to.saturate(a - b),
        "hadd" => |_, [a, b, _]| (a + b) >> 1,
        "rhadd" => |_, [a, b, _]| (a + b + 1) >> 1,
        "hsub" => |_, [a, b, _]| (a - b) >> 1,
        "addh" => |to, [a, b, _]| (a + b) >> to.bits,
        "subh" => |to, [a, b, _]| (a - b) >> to.bits,
        "raddh" => |to, [a, b, _]| rounded(a + b, to.bits),
        "rsubh" => |to, [a, b, _]| rounded(a - b, to.bits),
        "ada" => |_, [a, b, sum]| sum + a + b,
        "abd" => |_, [a, b, _]| (a - b).abs(),
        "aba" => |_, [a, b, sum]| sum + (a - b).abs(),
        "min" => |_, [a, b, _]| a.min(b),
        "max" => |_, [a, b, _]| a.max(b),
        "mina" => |_, [a, b, _]| a.min(b.abs()),
        "maxa" => |_, [a, b, _]| a.max(b.abs()),
        "abs" => |_, [a, ..]| a.abs(),
        "neg" => |_, [a, ..]| -a,
        "qabs" => |to, [a, ..]| to.saturate(a.abs()),
        "qneg" => |to, [a, ..]| to.saturate(-a),
        "clz" => |to, [a, ..]| leading_zeros(to, a),
        "cls" => |to, [a, ..]| leading_zeros(to, a ^ (a >> 127)) - 1,
        "cnt" => |to, [a, ..]| truncate(a as u128, to.bits).count_ones().into(),
        "recpe" => |_, [a, ..]| if a >> 31 & 1 == 0 { -1 } else { reciprocal(a >> 23 & 511) << 23 },
        "rsqrte" => {
            |_, [a, ..]| if a >> 30 & 3 == 0 { -1 } else { inverse_root(a >> 23 & 511) << 23 }
        }
        _ => return None,
    })
}

/// The inputs have at most 32 bits, but for `mul` and `pmul`.
fn product(stem: &str) -> Option<Operation> {
    Some(match stem {
        "mul" => |_, [a, b, _]| a.wrapping_mul(b),
        "mla" => |_, [a, b, sum]| sum + a * b,
        "mls" => |_, [a, b, sum]| sum - a * b,
        "mulh" => |to, [a, b, _]| (a * b) >> to.bits,
        "rmulh" => |to, [a, b, _]| rounded(a * b, to.bits),
        "qdmul" => |to, [a, b, _]| to.saturate(2 * a * b),
        "qdmla" => |to, [a, b, sum]| to.saturate(sum + to.saturate(2 * a * b)),
        "qdmls" => |to, [a, b, sum]| to.saturate(sum - to.saturate(2 * a * b)),
        "qdmulh" | "qdmlah" => |to, [a, b, sum]| to.saturate(sum + ((2 * a * b) >> to.bits)),
        "qrdmulh" | "qrdmlah" => |to, [a, b, sum]| to.saturate(sum + rounded(2 * a * b, to.bits)),
        "qrdmlsh" => |to, [a, b, sum]| to.saturate(sum + rounded(-2 * a * b, to.bits)),
        "pmul" => |_, [a, b, _]| {
            (0..64).filter(|bit| b >> bit & 1 != 0).fold(0, |sum, bit| sum ^ a << bit)
        },
        _ => return None,
    })
}

/// `shl` and its like take a signed byte, and go right if it is negative.
fn shift(stem: &str) -> Option<Operation> {
    Some(match stem {
        "shl" => |_, [a, b, _]| shifted(a, b as i8, false),
        "rshl" => |_, [a, b, _]| shifted(a, b as i8, true),
        "qshl" => |to, [a, b, _]| to.saturate(shifted(a, b as i8, false)),
        "qrshl" => |to, [a, b, _]| to.saturate(shifted(a, b as i8, true)),
        "shr" | "sra" => |_, [a, b, sum]| sum + (a >> amount(b)),
        "rshr" | "rsra" => |_, [a, b, sum]| sum + rounded(a, amount(b)),
        "qshr" => |to, [a, b, _]| to.saturate(a >> amount(b)),
        "qrshr" => |to, [a, b, _]| to.saturate(rounded(a, amount(b))),
        "sli" => |_, [a, b, old]| a << amount(b) | old & !(-1 << amount(b)),
        "sri" => |to, [a, b, old]| {
            let moved = |bits: i128| (truncate(bits as u128, to.bits) >> amount(b)) as i128;
            moved(a) | old & !moved(-1)
        },
        _ => return None,
    })
}

/// All ones, or zero.
fn test(stem: &str) -> Option<Operation> {
    Some(match stem {
        "ceq" => |_, [a, b, _]| -i128::from(a == b),
        "cne" => |_, [a, b, _]| -i128::from(a != b),
        "cge" => |_, [a, b, _]| -i128::from(a >= b),
        "cgt" => |_, [a, b, _]| -i128::from(a > b),
        "cle" => |_, [a, b, _]| -i128::from(a <= b),
        "clt" => |_, [a, b, _]| -i128::from(a < b),
        "tst" => |_, [a, b, _]| -i128::from(a & b != 0),
        _ => return None,
    })
}

fn amount(count: i128) -> u32 {
    count.clamp(0, 100) as u32
}

fn rounded(number: i128, shift: u32) -> i128 {
    (number + (1 << shift >> 1)) >> shift
}

fn shifted(number: i128, by: i8, rounds: bool) -> i128 {
    let count = amount(i128::from(by).abs());
    match (by < 0, rounds) {
        // Past 64 bits it only matters that the result is too large, with its low bits clear.
        (false, _) if count >= 64 => number.signum() << 64,
        (false, _) => number << count,
        (true, false) => number >> count,
        (true, true) => rounded(number, count),
    }
}

fn leading_zeros(lane: Lane, number: i128) -> i128 {
    (truncate(number as u128, lane.bits).leading_zeros() - (128 - lane.bits)).into()
}

/// Nine bits of the reciprocal of a fraction from 256/512 to 511/512.
pub(super) fn reciprocal(fraction: i128) -> i128 {
    ((1 << 19) / (fraction * 2 + 1) + 1) / 2
}

/// Nine bits of one over the root of a fraction from 128/512 to 511/512.
pub(super) fn inverse_root(fraction: i128) -> i128 {
    let middle = if fraction < 256 { fraction * 2 + 1 } else { (fraction | 1) * 2 };
    ((((1 << 28) - 1) / middle).isqrt() + 1) / 2
}
