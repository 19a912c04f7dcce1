//! Follows the lanes of a vector back to where they come from.

use passlens_ir::{Constant, Op, Value, masks};

use super::Site;

/// Longer vectors are left alone, and longer chains are not followed.
const MOST_LANES: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Poison,
    /// Unlike poison, this may not be written as a hole in a mask.
    Undef,
    Of(Value, u32),
    Scalar(Value),
}

pub fn count(site: &Site, vector: Value) -> Option<u32> {
    site.module
        .types
        .as_vector(site.type_of(vector))
        .map(|(len, _)| len)
        .filter(|&len| len <= MOST_LANES)
}

/// A constant index that is within a vector.
pub fn index(site: &Site, vector: Value, index: Value) -> Option<u32> {
    let len = count(site, vector)?;
    u32::try_from(site.module.as_number(index)?).ok().filter(|&index| index < len)
}

pub fn of(site: &Site, vector: Value, index: u32) -> Lane {
    match site.module.as_constant(vector) {
        Some(Constant::Poison) => Lane::Poison,
        Some(Constant::Undef) => Lane::Undef,
        _ => Lane::Of(vector, index),
    }
}

/// One step back, if a shuffle makes the lane.
pub fn before_shuffle(site: &Site, lane: Lane) -> Option<Lane> {
    let Lane::Of(vector, index) = lane else { return None };
    let Op::Shuffle { lhs, rhs, mask } = site.function.op_of(vector)? else { return None };
    let len = count(site, *lhs)?;
    Some(
        mask[index as usize]
            .map_or(Lane::Poison, |at| of(site, if at < len { *lhs } else { *rhs }, at % len)),
    )
}

/// Back past every insert at a constant index. An element that was extracted is a lane again.
pub fn before_inserts(site: &Site, mut vector: Value, wanted: u32) -> Lane {
    for _ in 0..MOST_LANES {
        let Some(&Op::InsertElement { vector: below, element, index: at }) =
            site.function.op_of(vector)
        else {
            break;
        };
        match index(site, below, at) {
            Some(at) if at == wanted => return Lane::Scalar(element),
            Some(_) => vector = below,
            None => break,
        }
    }
    of(site, vector, wanted)
}

pub fn before_extract(site: &Site, lane: Lane) -> Option<Lane> {
    let Lane::Scalar(element) = lane else { return Some(lane) };
    let Op::ExtractElement { vector, index: at } = *site.function.op_of(element)? else {
        return None;
    };
    Some(of(site, vector, index(site, vector, at)?))
}

/// The vectors that some lanes come from, in order.
pub fn sources(lanes: &[Lane]) -> Vec<Value> {
    let mut sources = vec![];
    for lane in lanes {
        match *lane {
            Lane::Of(vector, _) if !sources.contains(&vector) => sources.push(vector),
            _ => {}
        }
    }
    sources
}

/// The vector that has all these lanes in these places.
pub fn as_vector(site: &Site, lanes: &[Lane]) -> Option<Value> {
    let [source] = sources(lanes)[..] else { return None };
    let place = |lane: &Lane| if let Lane::Of(_, index) = *lane { Some(index) } else { None };
    let places: Vec<_> = lanes.iter().map(place).collect();
    (site.can_be(source) && masks::follows(&places, |at| at)).then_some(source)
}

/// One shuffle that gives these lanes.
pub fn as_shuffle(site: &mut Site, lanes: &[Lane]) -> Option<Op> {
    let has_undef = lanes.contains(&Lane::Undef);
    let (lhs, rhs) = match sources(lanes)[..] {
        [only] => {
            let is_undef = has_undef || site.module.dialect.has_typed_pointers();
            let filler = if is_undef { Constant::Undef } else { Constant::Poison };
            (only, site.module.constant(site.type_of(only), filler).into())
        }
        [lhs, rhs] if !has_undef && site.type_of(lhs).is_spelled_as(site.type_of(rhs)) => {
            (lhs, rhs)
        }
        _ => return None,
    };
    let len = count(site, lhs)?;
    let mask = lanes.iter().map(|lane| match *lane {
        Lane::Of(vector, index) => Some(if vector == lhs { index } else { len + index }),
        Lane::Undef => Some(len),
        Lane::Poison | Lane::Scalar(_) => None,
    });
    Some(Op::Shuffle { lhs, rhs, mask: mask.collect() })
}
