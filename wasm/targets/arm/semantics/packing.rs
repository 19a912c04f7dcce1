//! Extension, bit fields, reversal and saturation.

use passlens_exec::Bits;
use passlens_exec::lanes::{Lane, reverse_within};
use passlens_exec::machine::{Semantics, does};

fn unary(of: fn(Bits) -> Bits) -> Option<Semantics> {
    does(move |cpu| cpu.output(0, of(cpu.input(0))))
}

pub fn decode(stem: &str) -> Option<Semantics> {
    let is_signed = !stem.starts_with('U');
    match stem {
        "CLZ" => unary(|a| Bits::word([a], |[a]| a.leading_zeros())),
        "RBIT" => unary(|a| a.reversed(1, 32)),
        "REV" => unary(|a| a.reversed(8, 32)),
        "REV16" => unary(|a| reverse_within(a, 8, 16)),
        "REVSH" => unary(|a| a.reversed(8, 16).sign_extended(16)),
        // The immediate of these two has zeros where the field is.
        "BFC" => does(|cpu| cpu.output(0, cpu.input(0) & cpu.input(1))),
        "BFI" => does(|cpu| {
            let [old, new, kept] = cpu.inputs();
            cpu.output(0, old.blend(!kept, new << kept.value.trailing_ones()));
        }),
        "UBFX" | "SBFX" => does(move |cpu| {
            let width = cpu.number(2).saturating_add(1);
            cpu.output(0, (cpu.input(0) >> cpu.number(1)).extended(width, is_signed));
        }),
        "PKHBT" => does(|cpu| {
            cpu.output(0, (cpu.input(1) << cpu.number(2)).with_field(0, 16, cpu.input(0)))
        }),
        "PKHTB" => does(|cpu| {
            let amount = if cpu.number(2) == 0 { 32 } else { cpu.number(2) };
            cpu.output(0, cpu.input(0).with_field(0, 16, cpu.input(1).sign_extended(32) >> amount));
        }),
        "SSAT" | "USAT" | "SSAT16" | "USAT16" => {
            saturate(is_signed, if stem.ends_with("16") { 16 } else { 32 })
        }
        _ => extend(stem),
    }
}

/// The inputs are the width, the value and, for a whole word, its shift.
fn saturate(is_signed: bool, width: u32) -> Option<Semantics> {
    does(move |cpu| {
        let to = Lane::integer((cpu.number(0) & 31) + u32::from(is_signed), is_signed);
        let (word, code) =
            (cpu.input(1).sign_extended(32), if width == 32 { cpu.number(2) } else { 0 });
        let shifted = match (code & 32 != 0, code & 31) {
            (true, 0) => word >> 32,
            (true, amount) => word >> amount,
            (false, amount) => word << amount,
        };
        let clamp = |[bits]: [u128; 1]| to.saturate(Lane::signed(width).number(bits)) as u128;
        let lanes = (0..32 / width).map(|index| Bits::derive([shifted.lane(index, width)], clamp));
        cpu.output(0, Bits::join(width, lanes));
    })
}

/// `SXTB`, `UXTAH`, `SXTAB16` and their like: from a sum and a word.
pub fn extension(stem: &str) -> Option<impl Fn(Bits, Bits) -> Bits + use<>> {
    let (from, to) = match stem.get(1..)?.strip_prefix("XT")?.trim_start_matches('A') {
        "B" => (8, 32),
        "H" => (16, 32),
        "B16" => (8, 16),
        _ => return None,
    };
    let is_signed = stem.starts_with('S');
    Some(move |sum: Bits, word: Bits| {
        let lane = |index| sum.lane(index, to) + word.lane(index, to).extended(from, is_signed);
        Bits::join(to, (0..32 / to).map(lane))
    })
}

/// Thumb1 has no rotation.
fn extend(stem: &str) -> Option<Semantics> {
    let (extension, first) = (extension(stem)?, usize::from(stem.contains('A')));
    does(move |cpu| {
        let turns = if cpu.input_count() > first + 1 { cpu.number(first + 1) & 3 } else { 0 };
        let sum = if first == 1 { cpu.input(0) } else { Bits::ZERO };
        cpu.output(0, extension(sum, cpu.input(first).rotated_right(turns * 8, 32)));
    })
}
