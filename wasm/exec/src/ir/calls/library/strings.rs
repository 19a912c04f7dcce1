//! The routines of `string.h`.

use std::cmp::Ordering;

use crate::Bits;
use crate::bits::ones;
use crate::ir::attributes::{READ, WRITE};
use crate::ir::intrinsics::move_block;
use crate::ir::layout::{Form, Lanes};
use crate::ir::memory::Byte;
use crate::ir::poison::{POISON, is_poison, settled};
use crate::ir::scene::Want;
use crate::ir::step::{Input, Step};

const NO_LIMIT: u64 = u64::MAX;

pub fn run(name: &str, signature: &str, x: &mut Step) -> Option<Lanes> {
    let size = |x: &mut Step, input| {
        u64::try_from(x.frame.known(x.scalar(input), "a size")).unwrap_or(NO_LIMIT)
    };
    // `__memcpy_chk` is `memcpy` where the room, its last argument, is not known.
    let checked = name
        .strip_prefix("__")
        .and_then(|it| it.strip_suffix("_chk"))
        .filter(|_| signature.ends_with('i'));
    let (name, signature) = match checked {
        Some(plain) if x.inputs.last().is_some_and(|it| it.at(0) == Bits::of(ones(it.bits()))) => {
            (plain, &signature[..signature.len() - 1])
        }
        _ => (name, signature),
    };
    let lane = match (name, signature) {
        ("memcpy" | "memmove", "pppi") | ("memset", "ppii") => {
            move_block(name, x);
            x.scalar(0)
        }
        ("mempcpy", "pppi") => {
            move_block("memcpy", x);
            after(x, 0, x.scalar(2).value as u64)
        }
        ("bcopy", "vppi") | ("bzero", "vpi") => {
            let zero = Input::new(&[Bits::ZERO], Form::integer(8));
            let (name, inputs) = match name {
                "bcopy" => ("memmove", [x.input(1), x.input(0), x.input(2)]),
                _ => ("memset", [x.input(0), zero, x.input(1)]),
            };
            x.on(inputs.into(), |x| move_block(name, x));
            return Some(vec![]);
        }
        ("memcmp" | "bcmp", "ippi") => {
            let size = size(x, 2);
            for input in (0..2).filter(|_| size > 0) {
                x.frame.access((x.scalar(input), x.input(input).form), (size, 1), READ);
            }
            compare(x, size, name)
        }
        ("strcmp", "ipp") => compare(x, NO_LIMIT, name),
        ("strncmp", "ippi") => {
            let size = size(x, 2);
            compare(x, size, name)
        }
        ("strlen", "ip") => length(x, 0, NO_LIMIT).into(),
        ("strnlen", "ipi") => {
            let size = size(x, 1);
            length(x, 0, size).into()
        }
        ("memchr", "ppii") => {
            let (size, wanted) = (size(x, 2), x.frame.known(x.scalar(1), "a character") as u8);
            let found = scan(x, 0, size, |it| it == wanted);
            if found < size { after(x, 0, found) } else { Bits::ZERO }
        }
        ("strchr" | "strrchr", "ppi") => {
            let (wanted, mut last, mut index) =
                (x.frame.known(x.scalar(1), "a character") as u8, None, 0);
            scan(x, 0, NO_LIMIT, |it| {
                last = if it == wanted { Some(index) } else { last };
                index += 1;
                it == 0 || last.is_some() && name == "strchr"
            });
            last.map_or(Bits::ZERO, |at| after(x, 0, at))
        }
        ("strcpy" | "stpcpy" | "strcat", "ppp") | ("strncpy" | "stpncpy" | "strncat", "pppi") => {
            let limit = if signature.len() == 4 { size(x, 2) } else { NO_LIMIT };
            let start = if name.ends_with("cat") { length(x, 0, NO_LIMIT) } else { 0 };
            let count = length(x, 1, limit);
            copy(x, start, count, if name.ends_with("ncpy") { limit } else { count + 1 });
            after(x, 0, if name.starts_with("stp") { count } else { 0 })
        }
        _ => return None,
    };
    Some(vec![lane])
}

/// A pointer among the inputs, moved on.
fn after(x: &Step, input: usize, bytes: u64) -> Bits {
    x.input(input).form.fit(x.scalar(input) + bytes.into())
}

fn character(x: &mut Step, input: usize, index: u64) -> Bits {
    x.frame.spend(1);
    let at = x.frame.access((after(x, input, index), x.input(input).form), (1, 1), READ);
    let lane =
        x.frame.load_unit(at, 8, &Want { is_character: true, ..Want::plain(Form::integer(8)) }).0;
    if x.frame.is_second() { settled(lane) } else { lane }
}

/// The index of the first character that `is_last` holds for, or else the limit.
fn scan(x: &mut Step, input: usize, limit: u64, mut is_last: impl FnMut(u8) -> bool) -> u64 {
    let ends = |&index: &u64| {
        let lane = character(x, input, index);
        is_last(x.frame.known(lane, "a character") as u8) || x.frame.end.is_some()
    };
    (0..limit).find(ends).unwrap_or(limit)
}

fn length(x: &mut Step, input: usize, limit: u64) -> u64 {
    scan(x, input, limit, |it| it == 0)
}

/// Writes `total` bytes at `start`: `count` of the second input's, then zeros.
fn copy(x: &mut Step, start: u64, count: u64, total: u64) {
    if total > 0 {
        let to = x.frame.access((after(x, 0, start), x.input(0).form), (total, 1), WRITE);
        let from = x.frame.access((x.scalar(1), x.input(1).form), (count.max(1), 1), READ);
        let overlaps = to.object == from.object && to.offset.abs_diff(from.offset) <= total;
        if overlaps {
            x.frame.fail(crate::ir::Blame::Input, "copies between strings that overlap");
        }
        x.frame.copy(to, from, count);
        x.frame.fill(to.after(count), total - count, Byte::ZERO);
    }
}

/// Only the sign of the result means anything, and for `bcmp` only whether it is zero.
fn compare(x: &mut Step, limit: u64, name: &str) -> Bits {
    let width = x.bits();
    for index in 0..limit {
        let [a, b] = [0, 1].map(|input| character(x, input, index));
        if is_poison(a)
            || is_poison(b)
            || !a.is_defined()
            || !b.is_defined()
            || x.frame.end.is_some()
        {
            return POISON;
        }
        let (lowest_set, sign) = match a.value.cmp(&b.value) {
            Ordering::Equal if a.value == 0 && name.starts_with("str") => break,
            Ordering::Equal => continue,
            _ if x.frame.is_second() => return (a - b).low(width),
            _ if name == "bcmp" => (x.frame.choose(width), 0),
            Ordering::Less => (width - 1, 0),
            Ordering::Greater => (x.frame.choose(width - 1), 1 << (width - 1)),
        };
        // Each choice is all the numbers whose lowest set bit is one.
        let is_negative = a.value < b.value && name != "bcmp";
        let undefined =
            if is_negative { ones(width - 1) } else { ones(width) & !ones(lowest_set + 1) & !sign };
        return Bits { value: 1 << lowest_set, undefined };
    }
    Bits::ZERO
}
