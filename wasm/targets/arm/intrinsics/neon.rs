//! `llvm.arm.neon.*`.

use crate::arm::intrinsics::scalar::Lanewise;
use passlens_exec::Bits;
use passlens_exec::ir::intrinsics::vectors::deinterleaved;
use passlens_exec::ir::layout::{Form, Lanes};
use passlens_exec::ir::poison::select;
use passlens_exec::ir::step::{Input, Step};
use passlens_exec::lanes::Lane;

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    match name.split_at_checked(3)? {
        ("vld" | "vst", form) => structures(form, x),
        ("vtb", _) => look_up(name.starts_with("vtbx"), x),
        ("vcv", _) => convert(name.strip_prefix("vcvt")?, x),
        _ => without_sign(name, x).or_else(|| with_sign(name, x)),
    }
}

fn without_sign(name: &str, x: &Step) -> Option<Lanes> {
    let stem = &name[1..];
    match name {
        "vabs" | "vqabs" | "vqneg" | "vcls" => x.apply(stem, true, &[0]),
        "vrecpe" | "vrsqrte" => x.apply(stem, false, &[0]),
        "vacge" | "vacgt" | "vminnm" | "vmaxnm" | "vrecps" | "vrsqrts" | "vqdmulh" | "vqrdmulh" => {
            x.apply(stem, true, &[0, 1])
        }
        "vraddhn" | "vrsubhn" | "vqdmull" => x.apply(&stem[..stem.len() - 1], true, &[0, 1]),
        "vqrdmlah" | "vqrdmlsh" => x.apply(stem, true, &[1, 2, 0]),
        "vmulp" | "vmullp" => x.apply("pmul", false, &[0, 1]),
        "vrshiftn" => x.apply("rshl", false, &[0, 1]),
        "vbsl" => x.each(|[mask, a, b]| b.blend(mask, a)),
        "vpadd" => pairwise("add", true, x),
        "vshiftins" => {
            let amount = x.input(2).extended(0).value as i128;
            let size = [Bits::of(amount.unsigned_abs())];
            let size = Input::new(&size, Form::NOTHING);
            let sources = [x.source(1, false), size, x.source(0, false)];
            x.apply_to(if amount < 0 { "sri" } else { "sli" }, false, &sources)
        }
        "vcadd.rot90" | "vcadd.rot270" => x.complex_sum(
            ["add", "sub"],
            [0, 1].map(|it| x.source(it, true)),
            name.ends_with("270"),
        ),
        "sdot" | "udot" | "usdot" => {
            let (a, b) = (x.source(1, name == "sdot"), x.source(2, name != "udot"));
            let add = |sum: Bits, at| sum + a.extended(at) * b.extended(at);
            x.lanes(|index| (index * 4..index * 4 + 4).fold(x.input(0).at(index), add))
        }
        _ => None,
    }
}

/// The name ends in `s`, in `u`, or in `su` for a signed input with an unsigned result.
fn with_sign(name: &str, x: &Step) -> Option<Lanes> {
    let is_signed = name.ends_with('s');
    let (base, reads_signed) = match name.strip_suffix("su") {
        Some(base) => (base, true),
        None => (name.strip_suffix(['s', 'u'])?, is_signed),
    };
    let [a, b] = [0, 1].map(|index| x.source(index, reads_signed));
    let apply = |stem: &str, sources: &[Input]| x.apply_to(stem, is_signed, sources);
    match base.strip_prefix('v')? {
        stem @ ("abd" | "min" | "max" | "hadd" | "rhadd" | "hsub") => apply(stem, &[a, b]),
        "mull" => apply("mul", &[a, b]),
        "qmovn" => apply("qmov", &[a]),
        stem @ ("pmin" | "pmax") => pairwise(&stem[1..], is_signed, x),
        "paddl" => apply("ada", &[a.alternate(false), a.alternate(true)]),
        "padal" => apply("ada", &[b.alternate(false), b.alternate(true), a]),
        stem => {
            let kind = stem.trim_end_matches('n').strip_suffix("shift")?;
            apply(&format!("{kind}shl"), &[a, b])
        }
    }
}

fn pairwise(stem: &str, is_signed: bool, x: &Step) -> Option<Lanes> {
    let both = [x.input(0).lanes, x.input(1).lanes].concat();
    let both = Input::new(&both, x.input(0).form).signed_if(is_signed);
    x.apply_to(stem, is_signed, &[both.alternate(false), both.alternate(true)])
}

fn convert(kind: &str, x: &mut Step) -> Option<Lanes> {
    let (mut from, is_signed) = (x.input(0), !kind.contains('u'));
    match kind {
        "fp2fxs" | "fp2fxu" | "fxs2fp" | "fxu2fp" => x.convert(from, is_signed, "", x.number(1)),
        // Halves are passed as integers.
        "hf2fp" | "fp2hf" => {
            *if kind == "hf2fp" { &mut from.form.lane } else { &mut x.to.lane } = Lane::float(16);
            x.convert(from, true, "", 0)
        }
        _ => x.convert(from, is_signed, kind.strip_suffix(['s', 'u'])?, 0),
    }
}

/// An index outside the table gives zero, or for `vtbx` the lane of the first input.
fn look_up(extends: bool, x: &Step) -> Option<Lanes> {
    let (indices, table) = x.inputs.get(usize::from(extends)..)?.split_last()?;
    let table: Lanes = table.iter().flat_map(|part| part.lanes).copied().collect();
    x.lanes(|at| {
        let outside = select(extends.into(), x.input(0).at(at), Bits::ZERO);
        let index = indices.at(at);
        table.get(index.value as usize).unwrap_or(&outside).tainted_by([index])
    })
}

/// `form` follows `vld` or `vst`: `1`, `3`, `1x4`, `2lane` or `4dup`.
fn structures(form: &str, x: &mut Step) -> Option<Lanes> {
    let vectors: Vec<_> = x.inputs.iter().filter(|input| input.form.is_vector).copied().collect();
    let is_load = x.to.is_vector;
    let (shape, fields) = if is_load {
        (x.to, x.result.leaves.len())
    } else {
        (vectors.first()?.form, vectors.len())
    };
    let (pointer, width, count) = (x.scalar(0), shape.lane.bits, shape.count as usize);
    let address = |index: u32| pointer + (index * width / 8).into();
    let (is_partial, lane) =
        (form.ends_with("lane") || form.ends_with("dup"), x.number(fields + 1));
    let total = if is_partial { fields } else { fields * count };
    if !is_load {
        let element = |index: usize| match form {
            _ if is_partial => vectors[index].at(lane),
            _ if form.starts_with('1') => vectors[index / count].at((index % count) as u32),
            _ => vectors[index % fields].at((index / fields) as u32),
        };
        let lanes: Lanes = (0..total).map(element).collect();
        return x.scatter(
            Input::new(&lanes, Form { count: total as u32, ..shape }),
            width,
            address,
        );
    }
    let loaded: Lanes = x.gather(total as u32, width, address)?.into_iter().flatten().collect();
    let replaced = |index: usize| {
        let (field, at) = (index / count, (index % count) as u32);
        vectors.get(field).filter(|_| at != lane).map_or(loaded[field], |old| old.at(at))
    };
    Some(match form {
        _ if is_partial => (0..fields * count).map(replaced).collect(),
        _ if form.starts_with('1') => loaded,
        _ => deinterleaved(&loaded, fields),
    })
}
