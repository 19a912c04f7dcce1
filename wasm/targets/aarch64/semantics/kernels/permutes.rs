//! Bitwise operations, and those that move lanes about. They keep track of each undefined bit.

use passlens_exec::Bits;
use passlens_exec::lanes::Kind::Unsigned;
use passlens_exec::lanes::{bitwise, interleaving, reverse_within};

use super::Widths::Same;
use super::{Kernel, Task};

pub fn named(mnemonic: &str) -> Option<Kernel> {
    match mnemonic {
        "not" | "mvn" => whole(|[a]| !a),
        "bsl" | "bsp" => whole(|[mask, a, b]| b.blend(mask, a)),
        "bit" => whole(|[old, a, mask]| old.blend(mask, a)),
        "bif" => whole(|[old, a, mask]| old.blend(!mask, a)),
        "eor3" => whole(|[a, b, c]| a ^ b ^ c),
        "bcax" => whole(|[a, b, c]| a ^ b & !c),
        "rbit" => whole(|[a]| reverse_within(a, 1, 8)),
        "rev16" | "rev32" | "rev64" => {
            let group = mnemonic[3..].parse().ok()?;
            Some(Kernel::new(move |task| {
                Some(reverse_within(task.inputs.first()?.bits, task.lane, group))
            }))
        }
        "ext" => Some(Kernel::new(|task| {
            let ([a, b, bytes], width) = (task.take()?, task.lane * task.count);
            let skipped = (bytes.bits.value as u32).saturating_mul(8).min(width);
            Some(a.bits >> skipped | b.bits << (width - skipped))
        })),
        "tbl" | "tbx" => {
            let keeps = mnemonic == "tbx";
            Some(Kernel::new(move |task| look_up(task, keeps)).on(Unsigned, Unsigned, Same))
        }
        _ => match mnemonic.strip_suffix(['1', '2']).and_then(interleaving) {
            Some(source) => Some(interleave(source, mnemonic.ends_with('2').into())),
            None => bitwise(mnemonic).and_then(|combine| whole(move |[a, b]| combine(a, b))),
        },
    }
}

fn whole<const N: usize>(of: impl Fn([Bits; N]) -> Bits + 'static) -> Option<Kernel> {
    let kernel = Kernel::new(move |task| Some(of(task.take()?.map(|input| input.bits))));
    Some(Kernel { lane: Some(8), ..kernel })
}

fn interleave(source: fn(u32, u32) -> u32, half: u32) -> Kernel {
    Kernel::new(move |task| {
        let (inputs, count) = (task.take::<2>()?, task.count);
        task.lanes(|index| {
            let from = source(half * count + index, count);
            inputs[(from / count).min(1) as usize].at(from % count)
        })
    })
}

/// An index past the table gives zero, or keeps the old byte.
fn look_up(task: &Task, keeps: bool) -> Option<Bits> {
    let (indexes, table) = task.inputs.get(usize::from(keeps)..)?.split_last()?;
    task.lanes(|lane| {
        let (index, old) =
            (indexes.at(lane), if keeps { task.inputs[0].at(lane) } else { Bits::ZERO });
        let at = index.value as u32;
        table
            .get(at as usize / 16)
            .map_or(old, |part| part.bits.lane(at % 16, 8))
            .tainted_by([index])
    })
}
