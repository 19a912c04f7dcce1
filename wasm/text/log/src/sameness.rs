//! Tells whether two dumps of different extent show the same code.
//!
//! Metadata and attribute groups are numbered afresh for each dump, so a function reads differently
//! alone and in its module.

use memchr::{memchr2, memchr3};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::body::{is_label, lines};

/// Whether the texts differ only by a one-to-one renumbering of `!N` and `#N`.
pub fn equal_but_for_numbering(mut a: &[u8], mut b: &[u8]) -> bool {
    let (mut forward, mut backward) = (FxHashMap::default(), FxHashMap::default());
    while let Some(sigil) = memchr2(b'!', b'#', a) {
        if a.get(..=sigil) != b.get(..=sigil) {
            return false;
        }
        let (number_a, number_b);
        (number_a, a) = a[sigil..].split_at(1 + digits(&a[sigil + 1..]));
        (number_b, b) = b[sigil..].split_at(1 + digits(&b[sigil + 1..]));
        if *forward.entry(number_a).or_insert(number_b) != number_b
            || *backward.entry(number_b).or_insert(number_a) != number_a
        {
            return false;
        }
    }
    a == b
}

fn digits(text: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_digit()).count()
}

/// The blocks of an IR function, which is all that a patch shows of it.
pub fn blocks_text(function: &[u8]) -> &[u8] {
    let is_header =
        |line: &&[u8]| line.starts_with(b"; Function Attrs") || line.starts_with(b"define ");
    let header: usize = lines(function).take_while(is_header).map(<[u8]>::len).sum();
    function[header..].strip_suffix(b"}\n").unwrap_or(&function[header..])
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    Numbered,
    /// For when a change out of sight may have shifted their numbers.
    Unnumbered,
}

/// A digest of each block of an IR function or loop, without comments or the numbers of metadata.
pub fn block_digests(text: &[u8], values: Values) -> Vec<u64> {
    let (mut digests, mut block) = (vec![], vec![]);
    for line in lines(blocks_text(text)).chain([&b"\n"[..]]) {
        if line.starts_with(b"  ") {
            append_without_numbers(&mut block, line, values);
            continue;
        }
        if !block.is_empty() {
            digests.push(xxh3_64(&block));
            block.clear();
        }
        if is_label(line) && (values == Values::Numbered || digits(line) == 0) {
            block.extend(line.iter().take_while(|&&byte| byte != b':'));
        }
    }
    digests
}

fn append_without_numbers(out: &mut Vec<u8>, mut line: &[u8], values: Values) {
    let third = if values == Values::Unnumbered { b'%' } else { b'!' };
    while let Some(sigil) = memchr3(b'!', b'#', third, line) {
        out.extend_from_slice(&line[..=sigil]);
        line = &line[sigil + 1 + digits(&line[sigil + 1..])..];
    }
    out.extend_from_slice(line);
}
