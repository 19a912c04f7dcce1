//! What the allocator tells: why each copy went or stayed.

use passlens_base::trace::Reason;
use passlens_mir::{Function, Reg, print_reg};
use passlens_pass::Context;

use super::assign::Placement;
use super::group::{self, Link, Track};
use super::liveness::Liveness;
use super::rules;

pub fn copies(
    function: &Function,
    liveness: &Liveness,
    placement: &Placement,
    context: &mut Context,
) {
    if !context.wants_reasons() {
        return;
    }
    let mut copies = group::copies(function, liveness);
    copies.sort_by_key(|copy| liveness.positions[copy.id]);
    let lane = |(reg, lane): (Reg, i32)| {
        lane + reg.virt().and_then(|reg| placement.lanes[reg]).unwrap_or(0) as i32
    };
    let (gone, kept): (Vec<_>, Vec<_>) =
        copies.iter().partition(|copy| lane(copy.sides[0]) == lane(copy.sides[1]));
    if !gone.is_empty() {
        let message = match gone.len() {
            1 => "One copy goes, because both of its sides got the same register.".into(),
            count => {
                format!("{count} copies go, because both of their sides got the same register.")
            }
        };
        context.reason(
            Reason::applied(&rules::COALESCED, message).about(gone.iter().map(|copy| copy.id)),
        );
    }
    kept.into_iter()
        .for_each(|copy| context.reason(why_kept(function, liveness, copy).about([copy.id])));
}

fn why_kept(function: &Function, liveness: &Liveness, copy: &Link) -> Reason {
    let [to, from] = copy.sides.map(|(reg, _)| print_reg(function, reg));
    let tracks = |position| {
        let lanes =
            function[copy.id].reg_operand(position).map(|side| liveness.variables(function, side));
        lanes.into_iter().flatten().map(|lane| Track::of(&liveness.segments[lane]))
    };
    let is_tuple = |&(reg, _): &(Reg, i32)| {
        reg.virt().and_then(|reg| function.class_of(reg)).is_some_and(|class| class.bits() > 128)
    };
    if tracks(0).zip(tracks(1)).any(|(to, from)| to.clashes_with(&from)) {
        Reason::declined(
            &rules::COPY_INTERFERENCE,
            format!("The copy stays: `{to}` and `{from}` are alive at once with different values."),
        )
    } else if copy.sides.iter().any(|(reg, _)| reg.phys().is_some()) {
        Reason::declined(
            &rules::COPY_CONVENTION,
            format!(
                "The copy from `{from}` to `{to}` stays: the calling convention fixes one side, and the other has to be elsewhere."
            ),
        )
    } else if copy.sides.iter().any(is_tuple) {
        Reason::declined(
            &rules::COPY_TUPLE,
            format!(
                "The copy from `{from}` to `{to}` stays: a tuple takes consecutive registers, and this part cannot already be in its place."
            ),
        )
    } else {
        Reason::declined(
            &rules::COPY_CROWDED,
            format!(
                "The copy stays: no register suits both `{to}` and `{from}`, and is free for the life of both."
            ),
        )
    }
}
