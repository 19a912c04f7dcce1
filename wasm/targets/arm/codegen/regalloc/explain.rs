//! What the allocator tells: why each copy went or stayed.

use passlens_mir::{Function, Reg, print_reg};
use passlens_pass::Context;
use passlens_base::trace::Reason;

use super::assign::Placement;
use super::group::{self, Link, Track};
use super::liveness::Liveness;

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
            Reason::applied("regalloc.coalesced", message).about(gone.iter().map(|copy| copy.id)),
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
            "regalloc.copy.interference",
            format!("The copy stays: `{to}` and `{from}` are alive at once with different values."),
            "Finish with the old value before the instruction that overwrites it.",
        )
    } else if copy.sides.iter().any(|(reg, _)| reg.phys().is_some()) {
        Reason::declined(
            "regalloc.copy.convention",
            format!(
                "The copy from `{from}` to `{to}` stays: the calling convention fixes one side, and the other has to be elsewhere."
            ),
            "Inlining the function removes the fixed register.",
        )
    } else if copy.sides.iter().any(is_tuple) {
        Reason::declined(
            "regalloc.copy.tuple",
            format!(
                "The copy from `{from}` to `{to}` stays: a tuple takes consecutive registers, and this part cannot already be in its place."
            ),
            "Store vectors in the order in which they were loaded, or keep fewer tuples alive.",
        )
    } else {
        Reason::declined(
            "regalloc.copy.crowded",
            format!(
                "The copy stays: no register suits both `{to}` and `{from}`, and is free for the life of both."
            ),
            "Keep fewer values alive here.",
        )
    }
}
