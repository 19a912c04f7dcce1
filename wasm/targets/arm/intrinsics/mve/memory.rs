//! MVE's gathers and scatters, and its loads and stores of structures.

use passlens_exec::Bits;
use passlens_exec::ir::intrinsics::vectors::deinterleaved;
use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::step::Step;

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let (base, offsets) = (x.input(0), x.input(1));
    let address = |index, shift: u32| (base.at(index) + (offsets.at(index) << shift)).low(32);
    let written_back = || {
        let moved = |index| base.at(index).with_field(0, 32, address(index, 0));
        (0..base.form.count).map(moved)
    };
    let or_zero = |lanes: Vec<Option<Bits>>| lanes.into_iter().map(Option::unwrap_or_default);
    Some(match name {
        "vldr.gather.base" | "vldr.gather.base.wb" => {
            let lanes = x.gather(x.to.count, x.bits(), |index| address(index, 0))?;
            or_zero(lanes).chain(written_back()).collect()
        }
        "vldr.gather.offset" => {
            let (width, shift, is_signed) = (x.number(2), x.number(3), !x.flag(4));
            let lanes = x.gather(x.to.count, width, |index| address(index, shift))?;
            or_zero(lanes).map(|lane| lane.extended(width, is_signed)).collect()
        }
        "vstr.scatter.base" | "vstr.scatter.base.wb" => {
            x.scatter(x.input(2), x.input(2).bits(), |index| address(index, 0))?;
            x.mask = None;
            written_back().collect()
        }
        "vstr.scatter.offset" => {
            let shift = x.number(4);
            x.scatter(x.input(2), x.number(3), |index| address(index, shift))?
        }
        "vld2q" | "vld4q" => {
            let (fields, width) = (x.result.leaves.len(), x.bits());
            let address = |index: u32| base.at(0) + (index * width / 8).into();
            let lanes = x.gather(x.to.count * fields as u32, width, address)?;
            deinterleaved(&or_zero(lanes).collect::<Lanes>(), fields)
        }
        "vst2q" => store_stage(2, x)?,
        "vst4q" => store_stage(4, x)?,
        _ => return None,
    })
}

/// Each stage stores two of the doublewords that the interleaved vectors make.
fn store_stage(fields: u32, x: &mut Step) -> Option<Lanes> {
    let (stage, form) = (x.number(fields as usize + 1), x.input(1).form);
    let doublewords = match fields {
        2 => *[[0, 3], [1, 2]].get(stage as usize)?,
        _ => *[[0, 5], [1, 6], [2, 7], [3, 4]].get(stage as usize)?,
    };
    let width = Some(form.lane.bits).filter(|bits| bits.is_multiple_of(8))?;
    for index in (0..fields * form.count).filter(|it| doublewords.contains(&(it * width / 64))) {
        let pointer = x.scalar(0) + (index * width / 8).into();
        let at = x.frame.reach(pointer, (width / 8).into(), 1, true);
        x.frame.store(at, width, x.input(1 + (index % fields) as usize).at(index / fields));
    }
    Some(vec![])
}
