//! `llvm.arm.mve.*`. A `.predicated` form is the plain one, with a mask and the inactive lanes.

mod arithmetic;
mod memory;
mod reductions;
mod sequences;

use passlens_exec::Bits;
use passlens_exec::bits::ones;
use passlens_exec::ir::floats::either;
use passlens_exec::ir::layout::{Lanes, regrouped};
use passlens_exec::ir::poison::select;
use passlens_exec::ir::step::{Input, Step};

/// Of these, the first vector is only there to give the inactive lanes.
const INACTIVE_FIRST: [&str; 15] = [
    "vcaddq",
    "vcmulq",
    "vcvta",
    "vcvtm",
    "vcvtn",
    "vcvtp",
    "vcvt.fix",
    "vcvt.widen",
    "vbrsr",
    "vidup",
    "vddup",
    "viwdup",
    "vdwdup",
    "vadc",
    "vsbc",
];

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let Some(name) = name.strip_suffix(".predicated") else { return plain(name, x) };
    let position = x.inputs.iter().position(|input| input.form.is_vector && input.bits() == 1)?;
    x.mask = Some(x.inputs.remove(position));
    if name.starts_with("vldr") || name.starts_with("vstr") || !x.to.is_vector {
        return plain(name, x);
    }
    let first = x.inputs.iter().position(|input| input.form.is_vector);
    let inactive = match name {
        _ if position < x.inputs.len() => x.inputs.remove(position),
        _ if INACTIVE_FIRST.contains(&name) => x.inputs.remove(first?),
        "fma" => x.input(2),
        _ => x.input(first?),
    };
    // `vfmas` adds a scalar, and keeps its first factor.
    let may_be_scalar =
        name == "fma" && inactive.lanes.windows(2).all(|it| it[0].value == it[1].value);
    let mut lanes = plain(name, x)?;
    for (lane, index) in lanes.iter_mut().zip(0..x.to.count) {
        let old = inactive.at(index);
        let old = if may_be_scalar { either(old, x.input(0).at(index)) } else { old };
        *lane = select(x.is_active(index, x.to.count), *lane, old);
    }
    Some(lanes)
}

fn plain(name: &str, x: &mut Step) -> Option<Lanes> {
    predicates(name, x)
        .or_else(|| memory::run(name, x))
        .or_else(|| reductions::run(name, x))
        .or_else(|| sequences::run(name, x))
        .or_else(|| arithmetic::run(name, x))
}

fn predicates(name: &str, x: &Step) -> Option<Lanes> {
    let first: Input = x.input(0);
    match name {
        // The register has a bit for each byte. A lane whose bits disagree is partly on.
        "pred.i2v" => x.lanes(|index| {
            let width = 16 / x.to.count;
            let bits = first.at(0).lane(index, width);
            let is_whole = bits == Bits::ZERO || bits == Bits::of(ones(width));
            Bits { value: bits.value & 1, undefined: (!is_whole).into() }
        }),
        "pred.v2i" => {
            Some(vec![Bits::join(1, (0..16).map(|it| first.at(it * first.form.count / 16)))])
        }
        "vreinterpretq" => Some(regrouped(first.lanes, [first.bits(), x.bits()], false)),
        _ => {
            let elements = 128u32.checked_div(name.strip_prefix("vctp")?.parse().ok()?)?;
            let is_inside = |index: u32, count| u128::from(index * elements / x.to.count) < count;
            x.lanes(|index| Bits::derive([first.at(0)], |[count]| is_inside(index, count).into()))
        }
    }
}
