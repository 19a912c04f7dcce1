//! The semantics of x86's intrinsics on integer vectors, from SSE2 to AVX-512.
//!
//! Most work on each 128 bits by themselves, which is called a group here.

use passlens_exec::Bits;
use passlens_exec::bits::ones;
use passlens_exec::ir::layout::{Lanes, regrouped};
use passlens_exec::ir::poison::{is_poison, poison_if, select};
use passlens_exec::ir::step::{Input, Step};
use passlens_exec::lanes::Lane;

/// `None` for a name or for types that have no semantics here.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let (extension, name) = name.strip_prefix("x86.")?.split_once('.')?;
    // These have masks of their own, or vectors of 64 bits that are typed as one number.
    let is_mmx = extension == "mmx" || extension == "ssse3" && !name.ends_with(".128");
    if is_mmx
        || name.starts_with("mask")
        || x.bits() > 64
        || x.inputs.iter().any(|it| it.bits() > 64)
    {
        return None;
    }
    let (stem, variant) = name.split_once('.').unwrap_or((name, ""));
    shift(stem, x)
        .or_else(|| arithmetic(stem, variant, x))
        .or_else(|| permutation(stem, x))
        .or_else(|| scalar(stem, x))
}

/// A function of lanes, each of which is read with a sign or without.
fn computed<const N: usize>(lanes: [(Bits, Lane); N], of: impl Fn([i128; N]) -> i128) -> Bits {
    let number = of(lanes.map(|(bits, lane)| lane.number(bits.value)));
    let result = Bits::of(number as u128).tainted_by(lanes.map(|it| it.0));
    poison_if(lanes.iter().any(|it| is_poison(it.0)), result.low(64))
}

fn shift(stem: &str, x: &Step) -> Option<Lanes> {
    let (direction, source) = stem.split_at_checked(4)?;
    matches!(direction, "psll" | "psrl" | "psra").then_some(())?;
    let (width, counts) = (x.bits(), x.input(1));
    let whole = regrouped(counts.lanes, [counts.bits(), 64], false).first().copied();
    let count = |index| match source {
        "" => whole,
        "i" | "v" => Some(counts.at(index)),
        _ => None,
    };
    let lane = |index| {
        let data = (x.input(0).at(index), Lane::integer(width, direction == "psra"));
        Some(computed([data, (count(index)?, Lane::unsigned(64))], |[a, by]| match direction {
            "psll" => a << by.min(64),
            _ => a >> by.min(64),
        }))
    };
    (0..x.to.count).map(lane).collect()
}

fn arithmetic(stem: &str, variant: &str, x: &Step) -> Option<Lanes> {
    let (a, b, from) = (x.input(0), x.input(1), x.input(0).bits());
    let (signed, unsigned, to) = (Lane::signed(from), Lane::unsigned(from), Lane::signed(x.bits()));
    let each = |lane: Lane, of: &dyn Fn([i128; 2]) -> i128| {
        x.lanes(|at| computed([(a.at(at), lane), (b.at(at), lane)], of))
    };
    // In each group, the first half of the result comes from the first input.
    let half = 64 / x.bits().max(1);
    let halved = |at: u32| -> (Input, u32) {
        (if (at / half).is_multiple_of(2) { a } else { b }, at / (2 * half) * half + at % half)
    };
    let products = |first: Lane, of: &dyn Fn(i128) -> i128| {
        x.lanes(|at| {
            let factors = [
                (a.at(2 * at), first),
                (b.at(2 * at), signed),
                (a.at(2 * at + 1), first),
                (b.at(2 * at + 1), signed),
            ];
            computed(factors, |[a, b, c, d]| of(a * b + c * d))
        })
    };
    match (stem, variant.split('.').next()?) {
        _ if a.form.lane.is_float() => None,
        ("pavg", _) => each(unsigned, &|[a, b]| (a + b + 1) >> 1),
        ("psign", _) => each(signed, &|[a, b]| a * b.signum()),
        ("pmulh", _) => each(signed, &|[a, b]| (a * b) >> 16),
        ("pmulhu", _) => each(unsigned, &|[a, b]| (a * b) >> 16),
        ("pmul", "hr") => each(signed, &|[a, b]| (a * b + 0x4000) >> 15),
        ("pmadd", "wd") | ("pmaddw", "d") => products(signed, &|sum| sum),
        ("pmadd", "ub") | ("pmaddubs", "w") => products(unsigned, &|sum| to.saturate(sum)),
        ("phadd" | "phsub", size) => x.lanes(|at| {
            let (input, pair) = halved(at);
            computed([2 * pair, 2 * pair + 1].map(|it| (input.at(it), signed)), |[a, b]| {
                let exact = if stem == "phadd" { a + b } else { a - b };
                if size == "sw" { to.saturate(exact) } else { exact }
            })
        }),
        ("packsswb" | "packssdw" | "packuswb" | "packusdw", _) => x.lanes(|at| {
            let ((input, index), narrow) =
                (halved(at), Lane::integer(x.bits(), stem.starts_with("packss")));
            computed([(input.at(index), signed)], |[a]| narrow.saturate(a))
        }),
        ("psad", "bw") => x.lanes(|at| {
            let bytes: [_; 16] =
                std::array::from_fn(|it| ([a, b][it % 2].at(8 * at + it as u32 / 2), unsigned));
            computed(bytes, |all| all.chunks(2).map(|it| (it[0] - it[1]).abs()).sum())
        }),
        _ => None,
    }
}

fn permutation(stem: &str, x: &Step) -> Option<Lanes> {
    let (data, control, width) = (x.input(0), x.input(1), x.bits());
    let picked =
        |index: Bits, at: u32| poison_if(is_poison(index), data.at(at).tainted_by([index]));
    let group = 128 / width.max(1);
    match stem {
        "pshuf" if width == 8 => x.lanes(|at| {
            let index = control.at(at);
            let lane = picked(index, at / 16 * 16 + index.value as u32 % 16);
            poison_if(is_poison(index), select(index.bit(7), Bits::ZERO, lane))
        }),
        "permd" | "permps" | "permvar" => {
            x.lanes(|at| picked(control.at(at), control.at(at).value as u32 % x.to.count))
        }
        // For doubles it is bit 1 that chooses.
        "vpermilvar" => x.lanes(|at| {
            picked(
                control.at(at),
                at / group * group + (control.at(at).value >> (width / 64)) as u32 % group,
            )
        }),
        "pblendvb" | "blendvps" | "blendvpd" | "blendv" => x.lanes(|at| {
            let mask = x.input(2).at(at);
            poison_if(is_poison(mask), select(mask.bit(width - 1), control.at(at), data.at(at)))
        }),
        "pmovmskb" | "movmsk" => {
            let signs = Bits::join(1, data.lanes.iter().map(|it| it.bit(data.bits() - 1)));
            Some(vec![poison_if(data.lanes.iter().copied().any(is_poison), signs)])
        }
        _ => None,
    }
}

fn scalar(stem: &str, x: &Step) -> Option<Lanes> {
    let set = |mask: u128| (0..x.bits()).filter(move |at| mask >> at & 1 != 0).zip(0u32..);
    let of: &dyn Fn([u128; 2]) -> u128 = match stem {
        "bzhi" => &|[a, count]| a & ones(count as u32 & 255),
        "bextr" | "bextri" => {
            &|[a, field]| a.unbounded_shr(field as u32 & 255) & ones((field >> 8) as u32 & 255)
        }
        "pext" => &|[a, mask]| set(mask).map(|(from, to)| (a >> from & 1) << to).sum(),
        "pdep" => &|[a, mask]| set(mask).map(|(to, from)| (a >> from & 1) << to).sum(),
        _ => return None,
    };
    x.each(|inputs| Bits::derive(inputs, of).low(x.bits()))
}
