//! What stands between the parentheses of an attribute, in the one form that LLVM prints.

use super::{sign_extend, truncate};

/// The words of `nofpclass`, as masks of `llvm.is.fpclass`. A class comes before its parts.
pub const FLOAT_CLASSES: [(&str, u32); 16] = [
    ("all", 0x3ff),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
];
const CAPTURED: [(&str, u32); 5] = [
    ("address", 3),
    ("address_is_null", 1),
    ("provenance", 12),
    ("read_provenance", 4),
    ("none", 0),
];
const ALLOCATION_KINDS: [(&str, u32); 6] = [
    ("alloc", 1),
    ("realloc", 2),
    ("free", 4),
    ("uninitialized", 8),
    ("zeroed", 16),
    ("aligned", 32),
];
const MEMORY: [&str; 5] = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];

/// `None` if LLVM 22 does not have these details.
pub(crate) fn canonical_details(keyword: &str, text: &str) -> Option<String> {
    let is_number = |text: &str| text.parse::<u32>().is_ok();
    match keyword {
        "memory" => memory(text),
        "captures" => captures(text),
        "range" => range(text),
        "nofpclass" => {
            let bits = text.parse().ok().or_else(|| mask(&FLOAT_CLASSES, text.split(' ')))?;
            (1..=0x3ff).contains(&bits).then(|| words(&FLOAT_CLASSES, bits).join(" "))
        }
        "allockind" => {
            let bits = mask(&ALLOCATION_KINDS, text.trim_matches('"').split(','))?;
            Some(format!("\"{}\"", words(&ALLOCATION_KINDS, bits).join(",")))
        }
        "vscale_range" if is_number(text) => Some(format!("{text},{text}")),
        "vscale_range" | "allocsize" => text.splitn(2, ',').all(is_number).then(|| text.into()),
        "uwtable" => matches!(text, "sync" | "async").then(|| text.into()),
        _ => Some(text.into()),
    }
}

fn mask<'a>(table: &[(&str, u32)], mut words: impl Iterator<Item = &'a str>) -> Option<u32> {
    words.try_fold(0, |bits, word| Some(bits | table.iter().find(|it| it.0 == word)?.1))
}

fn words(table: &[(&'static str, u32)], mut bits: u32) -> Vec<&'static str> {
    let mut words = vec![];
    for &(word, own) in table {
        if own != 0 && bits & own == own {
            bits &= !own;
            words.push(word);
        }
    }
    words
}

fn captures(text: &str) -> Option<String> {
    let (other, returned) = text.split_once("ret: ").map_or((text, None), |(a, b)| (a, Some(b)));
    let bits = |list: &str| mask(&CAPTURED, list.split_terminator(", "));
    let (other, returned) = (bits(other)?, bits(returned.unwrap_or(other))?);
    let list = |bits| if bits == 0 { "none".into() } else { words(&CAPTURED, bits).join(", ") };
    Some(match other {
        _ if other == returned => list(other),
        0 => format!("ret: {}", list(returned)),
        _ => format!("{}, ret: {}", list(other), list(returned)),
    })
}

/// The access to all other memory comes first, then each location that differs from it.
fn memory(text: &str) -> Option<String> {
    let (mut other, mut listed) = ("none", [None; MEMORY.len()]);
    for part in text.split(", ") {
        let (location, access) = part.split_once(": ").unwrap_or(("", part));
        matches!(access, "none" | "read" | "write" | "readwrite").then_some(())?;
        match location {
            "" if listed.iter().all(Option::is_none) => other = access,
            _ => listed[MEMORY.iter().position(|it| *it == location)?] = Some(access),
        }
    }
    let differing = MEMORY.iter().zip(listed).filter_map(|(location, access)| {
        Some(format!("{location}: {}", access.filter(|access| *access != other)?))
    });
    let mut parts: Vec<_> = differing.collect();
    if other != "none" || parts.is_empty() {
        parts.insert(0, other.into());
    }
    Some(parts.join(", "))
}

fn range(text: &str) -> Option<String> {
    let (ty, bounds) = text.split_once(' ')?;
    let (bits, (low, high)) = (ty.strip_prefix('i')?.parse().ok()?, bounds.split_once(", ")?);
    let signed = |bound: &str| match bound.parse::<u128>() {
        Ok(value) if bits <= 128 && truncate(value, bits) == value => {
            sign_extend(value, bits).to_string()
        }
        _ => bound.to_owned(),
    };
    Some(format!("{ty} {}, {}", signed(low), signed(high)))
}
