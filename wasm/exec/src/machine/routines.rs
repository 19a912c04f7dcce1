//! The routines that a code generator calls where it has no instruction: GCC's arithmetic, blocks
//! of memory, and the exact functions of the C library.

use std::cmp::Ordering;

use super::Cpu;
use crate::Bits;
use crate::lanes::Lane;
use crate::lanes::float::Conversion;

type Body = Box<dyn Fn(&mut Cpu, [Bits; 3]) -> [Bits; 2]>;

pub struct Routine {
    /// The bits of each parameter.
    pub parameters: Vec<u32>,
    /// The bits of its result. A division has the remainder as a second one.
    pub result: u32,
    pub body: Body,
}

fn pure(
    parameters: &[u32],
    result: u32,
    of: impl Fn([Bits; 3]) -> Bits + 'static,
) -> Option<Routine> {
    let body: Body = Box::new(move |_, arguments| [of(arguments), Bits::UNDEFINED]);
    Some(Routine { parameters: parameters.into(), result, body })
}

/// `name` is without its `__`. `word` is the size of a pointer.
pub fn find(name: &str, word: u32) -> Option<Routine> {
    on_memory(name, word).or_else(|| of_gcc(name)).or_else(|| of_math(name))
}

fn on_memory(name: &str, word: u32) -> Option<Routine> {
    type Act = fn(&mut Cpu, [Bits; 3]);
    let (sizes, act): (&[u32], Act) = match name {
        "memcpy" | "memmove" => {
            (&[word; 3], |cpu, [to, from, size]| cpu.copy_block(to, from, size))
        }
        "memset" => (&[word, 8, word], |cpu, [to, byte, size]| cpu.fill_block(to, byte, size)),
        // No library has this name. It is for a `memset` that takes the size first.
        "memfill" => (&[word, word, 8], |cpu, [to, size, byte]| cpu.fill_block(to, byte, size)),
        "bzero" => (&[word; 2], |cpu, [to, size, _]| cpu.fill_block(to, Bits::ZERO, size)),
        _ => return None,
    };
    let body: Body = Box::new(move |cpu, arguments| {
        act(cpu, arguments);
        [arguments[0], Bits::UNDEFINED]
    });
    Some(Routine { parameters: sizes.into(), result: word, body })
}

/// Takes the mode that a name of GCC's ends in, such as `si` or `df`.
fn without_mode(name: &str) -> Option<(&str, Lane)> {
    let (rest, mode) = name.split_at_checked(name.len().checked_sub(2)?)?;
    let lane = match mode {
        "si" => Lane::signed(32),
        "di" => Lane::signed(64),
        "ti" => Lane::signed(128),
        "hf" => Lane::float(16),
        "sf" => Lane::float(32),
        "df" => Lane::float(64),
        _ => return None,
    };
    Some((rest, lane))
}

fn of_gcc(name: &str) -> Option<Routine> {
    let (stem, last) = without_mode(name.trim_end_matches(['2', '3']))?;
    let bits = last.bits;
    if let Some((stem, from)) = without_mode(stem) {
        return conversion(stem, from, last);
    }
    match stem {
        "add" | "sub" | "mul" | "div" if last.is_float() => lanewise(stem, last, 2),
        _ if last.is_float() => comparison(stem, last),
        "mul" => pure(&[bits; 2], bits, |[a, b, _]| a * b),
        "ashl" | "lshr" | "ashr" => {
            let (goes_left, is_signed) = (stem == "ashl", stem == "ashr");
            pure(&[bits, 32], bits, move |[a, count, _]| {
                let (by, sign) = (count.value as u32, a.bit(bits - 1).sign_extended(1));
                let above = if is_signed { sign << bits.saturating_sub(by) } else { Bits::ZERO };
                let shifted = if goes_left { a << by } else { a >> by | above };
                if by < bits { shifted.tainted_by([count]) } else { shifted.forgotten() }
            })
        }
        "div" | "udiv" | "mod" | "umod" => {
            let (is_signed, wants_remainder) = (!stem.starts_with('u'), stem.ends_with("mod"));
            let body: Body = Box::new(move |_, [a, b, _]| {
                let quotient = Bits::derive([a, b], |[a, b]| match is_signed {
                    true => last.number(a).checked_div(last.number(b)).unwrap_or(0) as u128,
                    false => a.checked_div(b).unwrap_or(0),
                });
                let remainder = a - quotient * b;
                [if wants_remainder { remainder } else { quotient }, remainder]
            });
            Some(Routine { parameters: vec![bits; 2], result: bits, body })
        }
        _ => None,
    }
}

fn conversion(stem: &str, from: Lane, to: Lane) -> Option<Routine> {
    let [from, to] = match stem {
        _ if from.bits.max(to.bits) > 64 => return None,
        "extend" | "trunc" | "fix" | "float" => [from, to],
        "fixuns" => [from, Lane::unsigned(to.bits)],
        "floatun" => [Lane::unsigned(from.bits), to],
        _ => return None,
    };
    pure(&[from.bits], to.bits, move |[a, ..]| Conversion::new(from, to, "").of(a))
}

/// GCC's give a number that compares with zero as the operands do. Those whose name starts with
/// `is` are no library's, and give 0 or 1.
fn comparison(stem: &str, lane: Lane) -> Option<Routine> {
    let answer: fn(Option<Ordering>) -> i32 = match stem {
        "eq" | "ne" | "lt" | "le" => |order| order.map_or(1, |it| it as i32),
        "gt" | "ge" => |order| order.map_or(-1, |it| it as i32),
        "unord" => |order| order.is_none().into(),
        "iseq" => |order| order.is_some_and(Ordering::is_eq).into(),
        "islt" => |order| order.is_some_and(Ordering::is_lt).into(),
        "isle" => |order| order.is_some_and(Ordering::is_le).into(),
        "isgt" => |order| order.is_some_and(Ordering::is_gt).into(),
        "isge" => |order| order.is_some_and(Ordering::is_ge).into(),
        _ => return None,
    };
    pure(&[lane.bits; 2], 32, move |[a, b, _]| {
        Bits::derive([a, b], |[a, b]| answer(lane.order(a as i128, b as i128)) as u128)
    })
}

fn of_math(name: &str) -> Option<Routine> {
    let (stem, lane) = name.strip_suffix('f').map_or((name, 64), |stem| (stem, 32));
    let (operation, count) = match stem {
        "sqrt" => ("sqrt", 1),
        "fabs" => ("abs", 1),
        "floor" => ("rintm", 1),
        "ceil" => ("rintp", 1),
        "trunc" => ("rintz", 1),
        "round" => ("rinta", 1),
        "rint" | "nearbyint" | "roundeven" => ("rintn", 1),
        "fmod" => ("rem", 2),
        "fmin" => ("minnm", 2),
        "fmax" => ("maxnm", 2),
        "fma" => ("fma", 3),
        _ => return None,
    };
    lanewise(operation, Lane::float(lane), count)
}

fn lanewise(stem: &str, lane: Lane, count: usize) -> Option<Routine> {
    let operation = lane.operation(stem)?;
    pure(&vec![lane.bits; count], lane.bits, move |arguments| {
        lane.apply(operation, &arguments.map(|it| (it, lane))[..count])
    })
}
