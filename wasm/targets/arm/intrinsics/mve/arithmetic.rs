//! MVE's arithmetic: lane by lane, widening, narrowing, and on complex numbers.

use super::super::scalar::lanewise;
use crate::arm::intrinsics::scalar::Lanewise;
use passlens_exec::Bits;
use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::step::{Input, Step, vector_lane};
use passlens_exec::lanes::{Lane, bitwise};

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    let stem = name.strip_prefix('v').unwrap_or(name);
    same_width(stem, x).or_else(|| resizing(stem, x)).or_else(|| across_lanes(stem, x))
}

/// The flag `q` or `r` of a shift.
fn letter(x: &Step, index: usize, letter: &'static str) -> &'static str {
    if x.flag(index) { letter } else { "" }
}

fn same_width(stem: &str, x: &Step) -> Option<Lanes> {
    let is_signed = !x.flag(2);
    match stem {
        "mvn" => x.each(|[a]| !a),
        "abs" | "neg" | "qabs" | "qneg" | "cls" | "clz" | "rinta" | "rintm" | "rintn" | "rintp"
        | "rintx" | "rintz" => x.apply(stem, true, &[0]),
        "min" | "max" if x.to.lane.is_float() => x.apply(&format!("{stem}nm"), true, &[0, 1]),
        "add" | "sub" | "mul" | "abd" | "min" | "max" | "mulh" | "rmulh" | "hadd" | "rhadd"
        | "hsub" | "qadd" | "qsub" | "qdmulh" | "qrdmulh" | "minnm" | "maxnm" | "minnma"
        | "maxnma" => x.apply(stem, is_signed, &[0, 1]),
        "mina" | "maxa" => x.apply_to(stem, false, &[x.source(0, false), x.source(1, true)]),
        "shl.imm" | "shr.imm" | "rshr.imm" | "qshl.imm" => {
            x.apply(stem.strip_suffix(".imm")?, is_signed, &[0, 1])
        }
        "qshlu.imm" => x.apply_to("qshl", false, &[x.source(0, true), x.input(1)]),
        "shl.scalar" | "shl.vector" => {
            x.apply(&format!("{}{}shl", letter(x, 2, "q"), letter(x, 3, "r")), !x.flag(4), &[0, 1])
        }
        "fma" => x.apply(stem, true, &[0, 1, 2]),
        "sli" | "sri" | "qdmlah" | "qrdmlah" => x.apply(stem, true, &[1, 2, 0]),
        "mla.n" => x.apply("mla", true, &[1, 2, 0]),
        // These multiply the two vectors, and add the scalar.
        "mlas.n" => x.apply("mla", true, &[0, 1, 2]),
        "qdmlash" | "qrdmlash" => x.apply(&stem.replace("sh", "h"), true, &[0, 1, 2]),
        "cmp.eq" | "cmp.ne" | "cmp.ge" | "cmp.gt" | "cmp.le" | "cmp.lt" => {
            x.apply(&stem.replace("mp.", ""), true, &[0, 1])
        }
        "cvt.fp.int" | "cvt.int.fp" => x.convert(x.input(0), !x.flag(1), "", 0),
        "cvt.fix" => x.convert(x.input(1), !x.flag(0), "", x.number(2)),
        "cvta" | "cvtm" | "cvtn" | "cvtp" => x.convert(x.input(1), !x.flag(0), &stem[3..], 0),
        "brsr" => x.each(|[a, count]| {
            let dropped = x.bits().saturating_sub(count.low(8).value as u32);
            (a.reversed(1, x.bits()) >> dropped).tainted_by([count.low(8)])
        }),
        _ => bitwise(stem).and_then(|combine| x.each(|[a, b]| combine(a, b))),
    }
}

/// The last input says whether the odd lanes of the narrow vector are meant, or the even ones.
fn resizing(stem: &str, x: &Step) -> Option<Lanes> {
    let is_top = x.flag(x.inputs.len().checked_sub(1)?);
    let widen = |stem, is_signed| {
        x.apply_to(stem, is_signed, &[0, 1].map(|it| x.source(it, is_signed).alternate(is_top)))
    };
    let narrowed = |stem: &str, flags: usize| {
        let to = Lane::integer(x.bits(), !x.flag(flags));
        lanewise(stem, to, x.to.count, &[x.source(1, !x.flag(flags + 1)), x.input(2)])
    };
    let narrow = match stem {
        "movl" => return widen("mov", !x.flag(1)),
        "shll.imm" => return widen("shl", !x.flag(2)),
        "mull" | "mull.int" => return widen("mul", !x.flag(2)),
        "mull.poly" => return widen("pmul", false),
        "qdmull" => return widen("qdmul", true),
        "cvt.widen" => return x.convert(x.input(0).alternate(is_top), true, "", 0),
        "cvt.narrow" => x.convert(x.input(1), true, "", 0)?,
        "movn" => narrowed("mov", 0)?,
        "qmovn" => narrowed("qmov", 2)?,
        "shrn" => narrowed(&format!("{}{}shr", letter(x, 3, "q"), letter(x, 4, "r")), 5)?,
        _ => return None,
    };
    x.lanes(|at| if (at % 2 == 1) == is_top { narrow[at as usize / 2] } else { x.input(0).at(at) })
}

fn across_lanes(stem: &str, x: &Step) -> Option<Lanes> {
    match stem {
        "rev" => x.lanes(|index| x.input(0).at(index ^ (x.number(1) / x.bits()).saturating_sub(1))),
        "caddq" => {
            let stems = if x.flag(0) { ["add", "sub"] } else { ["hadd", "hsub"] };
            x.complex_sum(stems, [2, 3].map(|index| x.source(index, true)), x.flag(1))
        }
        "cmulq" => half_product("mul", x, 1),
        "cmlaq" => half_product("fma", x, 2),
        "qdmlad" if x.input(1).bits() <= 32 && x.input(2).bits() <= 32 => dual_product(x),
        _ => None,
    }
}

/// One part of a complex number, times another that is turned by as many right angles as input 0.
fn half_product(stem: &str, x: &Step, first: usize) -> Option<Lanes> {
    let (turns, sign) = (x.number(0), Bits::of(1 << (x.bits() - 1)));
    let turned = |index: u32| {
        // Each turn swaps the parts, and negates what becomes the real one.
        let negations = (0..turns % 4).filter(|turn| (index ^ turn).is_multiple_of(2)).count();
        let lane = x.input(first + 1).at(index ^ (turns % 2));
        if negations % 2 == 1 { lane ^ sign } else { lane }
    };
    let factors = [x.lanes(|index| x.input(first).at(index & !1 | (turns % 2)))?, x.lanes(turned)?];
    let mut sources: Vec<_> =
        factors.iter().map(|it| Input::new(it, x.to).signed_if(true)).collect();
    sources.extend((first == 2).then(|| x.source(1, true)));
    x.apply_to(stem, true, &sources)
}

/// `vqdmladh` and its like write every other lane. The flags: exchange, round, subtract.
fn dual_product(x: &Step) -> Option<Lanes> {
    let (a, b, exchange) = (x.input(1), x.input(2), u32::from(x.flag(3)));
    let (lane, half) = (vector_lane(x.to.lane, true), i128::from(x.flag(4)) << (x.bits() - 1));
    let high_half = |products: [u128; 2]| {
        let [own, other] = products.map(|it| it as i128);
        let sum = if x.flag(5) { own - other } else { own + other };
        lane.saturate((2 * sum + half) >> lane.bits) as u128
    };
    let product = |index: u32| a.extended(index) * b.extended(index ^ exchange);
    x.lanes(|index| match index % 2 == exchange {
        true => Bits::derive([product(index), product(index ^ 1)], high_half),
        false => x.input(0).at(index),
    })
}
