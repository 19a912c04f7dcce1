//! Checksums, the steps of AES, SHA-1 and SHA-256, and the rotations of SHA-3.

use std::array::from_fn;

use passlens_exec::Bits;
use passlens_exec::lanes::Kind::Unsigned;

use super::Widths::Same;
use super::{Kernel, Task};

type Words = [u32; 4];

pub fn named(mnemonic: &str) -> Option<Kernel> {
    match mnemonic {
        "aese" => opaque(8, |[a, b]| substitute(a ^ b, 5, forward_box)),
        "aesd" => opaque(8, |[a, b]| substitute(a ^ b, 13, inverse_box)),
        "aesmc" => opaque(8, |[a]| mix_columns(a, [2, 3, 1, 1])),
        "aesimc" => opaque(8, |[a]| mix_columns(a, [14, 11, 13, 9])),
        "sha1h" => on_words(|[a]| [a[0].rotate_left(30), 0, 0, 0]),
        "sha1c" => on_words(|it| sha1_rounds(it, choose)),
        "sha1p" => on_words(|it| sha1_rounds(it, |a, b, c| a ^ b ^ c)),
        "sha1m" => on_words(|it| sha1_rounds(it, majority)),
        "sha1su0" => {
            on_words(|[a, b, c]| from_fn(|at| [a[2], a[3], b[0], b[1]][at] ^ a[at] ^ c[at]))
        }
        "sha1su1" => on_words(|[a, b]| {
            let mixed: Words = from_fn(|at| (a[at] ^ b.get(at + 1).unwrap_or(&0)).rotate_left(1));
            [mixed[0], mixed[1], mixed[2], mixed[3] ^ mixed[0].rotate_left(1)]
        }),
        "sha256h" => on_words(|[low, high, schedule]| sha256_rounds(low, high, schedule)[0]),
        "sha256h2" => on_words(|[high, low, schedule]| sha256_rounds(low, high, schedule)[1]),
        "sha256su0" => on_words(|[a, b]| {
            from_fn(|at| a[at].wrapping_add(small_sigma([a[1], a[2], a[3], b[0]][at], [7, 18, 3])))
        }),
        "sha256su1" => on_words(|[a, b, c]| {
            let mut words = vec![c[2], c[3]];
            for (at, earlier) in [b[1], b[2], b[3], c[0]].into_iter().enumerate() {
                words.push(
                    small_sigma(words[at], [17, 19, 10]).wrapping_add(a[at]).wrapping_add(earlier),
                );
            }
            from_fn(|at| words[at + 2])
        }),
        "rax1" => Some(Kernel {
            lane: Some(64),
            ..Kernel::new(|task| {
                let [a, b] = task.take()?;
                task.lanes(|index| a.at(index) ^ b.at(index).rotated_right(63, 64))
            })
        }),
        "xar" => Some(Kernel {
            lane: Some(64),
            ..Kernel::new(|task| {
                let [a, b, by] = task.take()?;
                task.lanes(|index| {
                    (a.at(index) ^ b.at(index)).rotated_right(by.bits.value as u32, 64)
                })
            })
        }),
        _ => checksum(mnemonic.strip_prefix("crc32")?),
    }
}

/// The suffix is the size of the data, after a `c` for Castagnoli's polynomial.
fn checksum(suffix: &str) -> Option<Kernel> {
    let polynomial = if suffix.starts_with('c') { 0x82f6_3b78 } else { 0xedb8_8320 };
    let bits =
        8 << ["b", "h", "w", "x"].iter().position(|&it| it == suffix.trim_start_matches('c'))?;
    Some(Kernel::new(move |task| {
        let [sum, data] = task.take()?;
        let step = |sum: u128, _| sum >> 1 ^ if sum & 1 != 0 { polynomial } else { 0 };
        Some(Bits::derive([sum.bits.low(32) ^ data.bits.low(bits)], |[sum]| {
            (0..bits).fold(sum, step)
        }))
    }))
}

fn opaque<const N: usize>(lane: u32, of: impl Fn([u128; N]) -> u128 + 'static) -> Option<Kernel> {
    let run = move |task: &Task| Some(Bits::derive(task.take()?.map(|input| input.bits), &of));
    Some(Kernel { lane: Some(lane), ..Kernel::new(run).on(Unsigned, Unsigned, Same) })
}

fn on_words<const N: usize>(of: impl Fn([Words; N]) -> Words + 'static) -> Option<Kernel> {
    opaque(32, move |inputs: [u128; N]| {
        let words = of(inputs.map(|input| from_fn(|at| (input >> (32 * at)) as u32)));
        Bits::join(32, words.map(Bits::from)).value
    })
}

/// In the field of AES.
fn times(a: u8, b: u8) -> u8 {
    let step = |sum: u8, bit: u32| (sum << 1) ^ ((sum >> 7) * 0x1b) ^ ((b >> bit & 1) * a);
    (0..8).rev().fold(0, step)
}

/// The power of 254, by squaring.
fn inverse(a: u8) -> u8 {
    let power_127 = (0..6).fold(a, |power, _| times(times(power, power), a));
    times(power_127, power_127)
}

fn forward_box(a: u8) -> u8 {
    let inverse = inverse(a);
    (0..5).fold(0x63, |sum, by| sum ^ inverse.rotate_left(by))
}

fn inverse_box(a: u8) -> u8 {
    inverse(a.rotate_left(1) ^ a.rotate_left(3) ^ a.rotate_left(6) ^ 5)
}

/// Shifting the rows takes every byte from `stride` times as far on.
fn substitute(state: u128, stride: usize, of: fn(u8) -> u8) -> u128 {
    u128::from_le_bytes(from_fn(|at| of(state.to_le_bytes()[at * stride % 16])))
}

fn mix_columns(state: u128, factors: [u8; 4]) -> u128 {
    let term = |at: usize, next: usize| {
        times(state.to_le_bytes()[at & 12 | (at + next) & 3], factors[next])
    };
    u128::from_le_bytes(from_fn(|at| (0..4).fold(0, |sum, next| sum ^ term(at, next))))
}

fn choose(a: u32, b: u32, c: u32) -> u32 {
    a & b | !a & c
}

fn majority(a: u32, b: u32, c: u32) -> u32 {
    a & b | (a | b) & c
}

fn sum(words: &[u32]) -> u32 {
    words.iter().fold(0, |sum, &word| sum.wrapping_add(word))
}

fn sha1_rounds(
    [[a, b, c, d], [e, ..], schedule]: [Words; 3],
    mix: fn(u32, u32, u32) -> u32,
) -> Words {
    let round = |[a, b, c, d, e]: [u32; 5], word| {
        [sum(&[e, a.rotate_left(5), mix(b, c, d), word]), a, b.rotate_left(30), c, d]
    };
    let [a, b, c, d, _] = schedule.into_iter().fold([a, b, c, d, e], round);
    [a, b, c, d]
}

fn small_sigma(word: u32, [first, second, shift]: [u32; 3]) -> u32 {
    word.rotate_right(first) ^ word.rotate_right(second) ^ word >> shift
}

fn sha256_rounds(low: Words, high: Words, schedule: Words) -> [Words; 2] {
    let sigma =
        |word: u32, by: [u32; 3]| by.into_iter().fold(0, |sum, by| sum ^ word.rotate_right(by));
    schedule.into_iter().fold([low, high], |[[a, b, c, d], [e, f, g, h]], word| {
        let common = sum(&[h, sigma(e, [6, 11, 25]), choose(e, f, g), word]);
        [
            [sum(&[common, sigma(a, [2, 13, 22]), majority(a, b, c)]), a, b, c],
            [sum(&[common, d]), e, f, g],
        ]
    })
}
