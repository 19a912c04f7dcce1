//! Calls in a run that is compared with machine code. Each is recorded as machine code records it,
//! and only gives a result.

use passlens_ir::FloatKind;

use super::Site;
use crate::Bits;
use crate::ir::instruction::Slot;
use crate::ir::intrinsics;
use crate::ir::layout::{Class, Lanes, Layout};
use crate::ir::run::passed;
use crate::ir::step::Step;
use crate::shape::Shape;
use crate::world::{Named, World};

pub fn call(site: &Site, x: &mut Step) -> Option<Lanes> {
    if let Some(intrinsic) = as_intrinsic(site, x) {
        return intrinsics::run(intrinsic, x);
    }
    let is_passable = |it: &Layout| it.pieces.is_some() && it.wide.is_none();
    (site.arguments.iter().all(|it| is_passable(it)) && is_passable(x.result)).then_some(())?;
    let mut header = site.header.clone();
    let symbol = site.callee.as_ref().and_then(|name| x.frame.unit().symbol(name));
    if let Some(Ok(declared)) = symbol.as_ref().and_then(|it| it.header.as_ref()) {
        header.add(declared);
    }
    let mut arguments = vec![];
    if site.callee.is_none() {
        let address = x.input(site.arguments.len());
        arguments.push(Named::new("the address", Shape::scalar(address.form.lane), address.at(0)));
    }
    let slots = site.pass(x, &header);
    for (((slot, layout), passing), number) in
        slots.iter().zip(&site.arguments).zip(&header.parameters).zip(1..)
    {
        arguments.extend(passed(&format!("argument {number}"), (layout, passing), &slot.lanes));
    }
    let callee = site.callee.as_ref().map_or("a pointer".into(), |name| format!("@{name}"));
    let world = &mut x.frame.world;
    let key = world.call(callee, arguments);
    let pieces = x.result.pieces.iter().flatten().zip(0..);
    let returned = header.parameters.iter().zip(&slots).find(|(passing, _)| passing.is_returned);
    let lanes = match returned {
        Some((_, argument)) => argument.lanes.to_vec(),
        None => x.result.unpacked(pieces.map(|(&shape, index)| made_up(world, key + index, shape))),
    };
    world.calls.last_mut()?.results = passed("", (x.result, &header.result), &lanes);
    Some(x.receive(Slot::of(lanes, true), &header))
}

/// Selection may put an instruction in the place of these functions of libm. Where it keeps the
/// call, machine code runs the routine.
fn as_intrinsic<'a>(site: &'a Site, x: &Step) -> Option<&'a str> {
    let name = site.callee.as_deref()?;
    let (stem, kind) =
        name.strip_suffix('f').map_or((name, FloatKind::Double), |stem| (stem, FloatKind::Float));
    let (intrinsic, count) = match stem {
        "sqrt" | "fabs" | "floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint"
        | "roundeven" => (stem, 1),
        "fmin" => ("minnum", 2),
        "fmax" => ("maxnum", 2),
        _ => return None,
    };
    let is_usual = |layout: &Layout| match layout.leaves[..] {
        [(_, form)] => form.class == Class::Float(kind) && !form.is_vector,
        _ => false,
    };
    let fits = site.arguments.len() == count && site.arguments.iter().all(|it| is_usual(it));
    (fits && is_usual(x.result)).then_some(intrinsic)
}

/// As machine code gets it, which has a register for each word of an integer.
fn made_up(world: &World, key: u64, shape: Shape) -> Bits {
    if shape.count.is_some() || shape.lane.is_float() {
        return world.seeded(key);
    }
    let words = shape.bits().div_ceil(32);
    let value = Bits::join(32, (0..words).map(|word| world.seeded(key + u64::from(word))));
    if world.memory.is_big_endian { value.reversed(32, words * 32) } else { value }
}
