//! Arithmetic on the bytes or the halves of a word.

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Semantics, does};

use super::predication::ArmCpu;

/// The result and, for the forms that set them, the GE flags: one for each byte.
pub type Formula = Box<dyn Fn([Bits; 2]) -> (Bits, Option<Bits>)>;

/// By the mnemonic: `SADD16`, `UQSUB8`, `SHASX`, `QDADD` or `USAD8`.
pub fn formula(stem: &str) -> Option<Formula> {
    if stem == "USAD8" {
        let (byte, difference) = (Lane::unsigned(8), Lane::unsigned(8).operation("abd")?);
        return Some(Box::new(move |words| {
            let term = |index| byte.apply(difference, &words.map(|it| (it.lane(index, 8), byte)));
            ((0..4).map(term).fold(Bits::ZERO, |sum, term| sum + term), None)
        }));
    }
    let name = stem.trim_end_matches(char::is_numeric);
    let (prefix, kind) = name.split_at_checked(name.len().checked_sub(3)?)?;
    // What the even lanes do, and the odd ones.
    let stems = match kind {
        "ADD" => ["add"; 2],
        "SUB" => ["sub"; 2],
        "ASX" => ["sub", "add"],
        "SAX" => ["add", "sub"],
        _ => return None,
    };
    let (exchanges, doubles) = (kind.ends_with('X'), prefix == "QD");
    let bits = if exchanges { 16 } else { stem[name.len()..].parse().unwrap_or(32) };
    let lane = Lane::integer(bits, !prefix.starts_with('U'));
    let manner = match prefix {
        "S" | "U" => "",
        "Q" | "UQ" | "QD" => "q",
        "SH" | "UH" => "h",
        _ => return None,
    };
    let [even, odd] = stems.map(|stem| lane.operation(&format!("{manner}{stem}")));
    let (operations, double) = ([even?, odd?], lane.operation("qadd")?);
    Some(Box::new(move |[a, b]| {
        let exact = |index: u32| {
            let second = (b.lane(index ^ u32::from(exchanges), bits), lane);
            let second = if doubles { (lane.apply(double, &[second; 2]), lane) } else { second };
            let to = if manner.is_empty() { Lane::signed(32) } else { lane };
            to.apply(operations[index as usize % 2], &[(a.lane(index, bits), lane), second])
        };
        // An unsigned sum sets its flag if it carries, and all else if it is not negative.
        let flag = |index: u32| match !lane.is_signed() && stems[index as usize % 2] == "add" {
            true => exact(index).bit(bits).sign_extended(1),
            false => (!exact(index)).bit(31).sign_extended(1),
        };
        let flags = manner.is_empty().then(|| Bits::join(bits / 8, (0..32 / bits).map(flag)));
        (Bits::join(bits, (0..32 / bits).map(exact)), flags)
    }))
}

pub fn decode(stem: &str) -> Option<Semantics> {
    if stem == "SEL" {
        return does(|cpu| {
            let flags = cpu.arm().greater_or_equal.unwrap_or(Bits::UNDEFINED);
            let byte =
                |at| flags.bit(at).choose(cpu.input(0).lane(at, 8), cpu.input(1).lane(at, 8));
            cpu.output(0, Bits::join(8, (0..4).map(byte)));
        });
    }
    let accumulates = stem == "USADA8";
    let formula = formula(if accumulates { "USAD8" } else { stem })?;
    does(move |cpu| {
        let (result, flags) = formula(cpu.inputs());
        cpu.arm_mut().greater_or_equal = flags.or(cpu.arm().greater_or_equal);
        cpu.output(0, if accumulates { result + cpu.input(2) } else { result });
    })
}
