//! Products of words and of halves.

use super::{Formula, combiner, half, saturated, word, yields};
use passlens_exec::Bits;

pub fn formula(stem: &str) -> Option<Formula> {
    match stem {
        "mpyi" | "mpyui" | "mpysip" | "mpysmi" => yields(|[a, b, ..]| a * b),
        "mpysin" => yields(|[a, b, ..]| Bits::ZERO - a * b),
        "maci" | "macsip" | "mpyri_addi" | "mpyri_addr" | "mpyri_addr_u2" | "mpyrr_addi"
        | "mpyrr_addr" => yields(|[sum, a, b, _]| sum + a * b),
        "mnaci" | "macsin" => yields(|[sum, a, b, _]| sum - a * b),
        "mpy_up" => yields(|[a, b, ..]| (word(a) * word(b)) >> 32),
        "mpy_up_s1" => yields(|[a, b, ..]| (word(a) * word(b)) >> 31),
        "mpyu_up" => yields(|[a, b, ..]| (a * b) >> 32),
        "mpysu_up" => yields(|[a, b, ..]| (word(a) * b) >> 32),
        "dpmpyss_rnd_s0" => yields(|[a, b, ..]| (word(a) * word(b) + Bits::of(1 << 31)) >> 32),
        _ => scaled(stem),
    }
}

/// The name is a kind, options, the halves to take if it is of halves, and `s` with a shift.
fn scaled(stem: &str) -> Option<Formula> {
    let parts: Vec<_> = stem.split('_').collect();
    let [kind, ref options @ .., scale @ ("s0" | "s1")] = parts[..] else { return None };
    let halves = match (kind, options.last().map(|it| it.as_bytes())) {
        ("dpmpyss" | "dpmpyuu", _) => None,
        ("mpy" | "mpyu" | "mpyd" | "mpyud", Some(&[first, second])) => Some([first, second]),
        _ => return None,
    };
    let (is_signed, shift) = (!kind.contains('u'), u32::from(scale == "s1"));
    let accumulate = options.first().and_then(|option| combiner(option));
    let rounding = Bits::of(if options.contains(&"rnd") { 0x8000 } else { 0 });
    let saturates = options.contains(&"sat");
    yields(move |inputs| {
        let factor = |index: usize| {
            let input = inputs[index + usize::from(accumulate.is_some())];
            halves.map_or(input.extended(32, is_signed), |it| half(input, it[index], is_signed))
        };
        let product = ((factor(0) * factor(1)) << shift) + rounding;
        let old = if saturates { word(inputs[0]) } else { inputs[0] };
        let total = accumulate.map_or(product, |accumulate| accumulate(old, product));
        if saturates { saturated(total, 32, true) } else { total }
    })
}
