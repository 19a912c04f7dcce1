//! Chains of shuffles, inserts and extracts.

use passlens_base::trace::Reason;
use passlens_ir::{Constant, Op, TypeId, Value};

use super::lanes::{self, Lane};
use super::{Rewrite, Site, rules};

/// The lanes of the shuffle at the site, as lanes of its operands.
fn own_lanes(site: &Site) -> Option<Vec<Lane>> {
    let all = 0..lanes::count(site, site.id.into())?;
    all.map(|at| lanes::before_shuffle(site, Lane::Of(site.id.into(), at))).collect()
}

/// The same lanes, behind those operands that are shuffles and that `may_skip` accepts.
fn deeper(site: &Site, own: &[Lane], may_skip: impl Fn(Value) -> bool) -> Option<Vec<Lane>> {
    let back = |&lane: &Lane| match lane {
        Lane::Of(vector, _) if may_skip(vector) => {
            lanes::before_shuffle(site, lane).unwrap_or(lane)
        }
        _ => lane,
    };
    Some(own.iter().map(back).collect()).filter(|deeper| deeper != own)
}

/// Merging with a shuffle that stays for others would only make this one harder.
fn serves_only_site(site: &Site, value: Value) -> bool {
    value.as_inst().is_some_and(|id| site.uses.of(id).iter().take(3).all(|&user| user == site.id))
}

pub fn shuffle_chain(site: &mut Site) -> Option<Rewrite> {
    let own = own_lanes(site)?;
    if let Some(source) = lanes::as_vector(site, &own) {
        return Rewrite::value(
            &rules::SHUFFLE_CHAIN,
            source,
            "the shuffle leaves every lane in its place",
        );
    }
    if let Some(source) = lanes::as_vector(site, &deeper(site, &own, |_| true)?) {
        return Rewrite::value(
            &rules::SHUFFLE_CHAIN,
            source,
            "the shuffles together put every lane back",
        );
    }
    let merged = deeper(site, &own, |value| serves_only_site(site, value))?;
    Rewrite::op(
        &rules::SHUFFLE_CHAIN,
        lanes::as_shuffle(site, &merged)?,
        "a shuffle of a shuffle needs just one mask",
    )
}

pub fn too_many_sources(site: &Site) -> Option<Reason> {
    let merged = deeper(site, &own_lanes(site)?, |value| serves_only_site(site, value))?;
    let count = Some(lanes::sources(&merged).len()).filter(|&count| count > 2)?;
    let message = format!(
        "Kept the shuffles behind {}: its lanes come from {count} vectors.",
        site.name(site.id.into())
    );
    Some(Reason::declined(&rules::SHUFFLE_SOURCES, message).about([site.id]))
}

pub fn extract_chain(site: &mut Site) -> Option<Rewrite> {
    let Op::ExtractElement { vector, index } = *site.op else { return None };
    let at = lanes::index(site, vector, index)?;
    let lane = lanes::before_shuffle(site, Lane::Of(vector, at))
        .unwrap_or_else(|| lanes::before_inserts(site, vector, at));
    let why = format!("lane {at} of {} is never set", site.name(vector));
    match lane {
        Lane::Scalar(element) => Rewrite::value(
            &rules::EXTRACT_CHAIN,
            element,
            format!("that is what was put in lane {at}"),
        ),
        Lane::Poison => Rewrite::value(
            &rules::EXTRACT_CHAIN,
            site.module.constant(site.ty, Constant::Poison),
            why,
        ),
        Lane::Undef => Rewrite::value(
            &rules::EXTRACT_CHAIN,
            site.module.constant(site.ty, Constant::Undef),
            why,
        ),
        Lane::Of(source, _) if source == vector => None,
        Lane::Of(source, there) => {
            let why = format!(
                "lane {at} of {} is lane {there} of {}",
                site.name(vector),
                site.name(source)
            );
            let index = site.module.number(TypeId::I32, there.into()).into();
            Rewrite::op(&rules::EXTRACT_CHAIN, Op::ExtractElement { vector: source, index }, why)
        }
    }
}

/// The last of a row of inserts, all of whose elements were extracted.
pub fn insert_chain(site: &mut Site) -> Option<Rewrite> {
    let Op::InsertElement { vector, index, .. } = *site.op else { return None };
    lanes::index(site, vector, index)?;
    let continues = |&user| matches!(site.function[user].op, Op::InsertElement { .. });
    if site.uses.of(site.id).first().is_some_and(continues) {
        return None;
    }
    let whole = Value::Inst(site.id);
    let put: Vec<_> =
        (0..lanes::count(site, whole)?).map(|at| lanes::before_inserts(site, whole, at)).collect();
    let all: Vec<_> =
        put.iter().map(|&lane| lanes::before_extract(site, lane)).collect::<Option<_>>()?;
    if let Some(source) = lanes::as_vector(site, &all) {
        return Rewrite::value(&rules::INSERT_CHAIN, source, "every lane is put back where it was");
    }
    let moved = Some(put.iter().filter(|lane| matches!(lane, Lane::Scalar(_))).count())
        .filter(|&moved| moved > 1)?;
    Rewrite::op(
        &rules::INSERT_CHAIN,
        lanes::as_shuffle(site, &all)?,
        format!("{moved} inserts only move lanes between vectors"),
    )
}

pub fn overwritten_lane(site: &mut Site) -> Option<Rewrite> {
    let Op::InsertElement { vector: first, element, index } = *site.op else { return None };
    let Op::InsertElement { vector, index: earlier, .. } = *site.function.op_of(first)? else {
        return None;
    };
    let at = lanes::index(site, first, index)
        .filter(|&at| lanes::index(site, vector, earlier) == Some(at))?;
    let why = format!("it overwrites the lane {at} that {} sets", site.name(first));
    Rewrite::op(&rules::INSERT_CHAIN, Op::InsertElement { vector, element, index }, why)
}
