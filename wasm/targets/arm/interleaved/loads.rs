//! Decides whether a load becomes a `vldN`.

use passlens_base::trace::Reason;
use passlens_ir::{InstId, masks};

use super::users::{self, Users};
use super::{Access, Decision, Editor, Manner, WIDEST_STRIDE, legality, lowering, rules};

pub fn lower(editor: &mut Editor, access: Access) -> Decision {
    let load = access.id;
    let mut users = Users::of(editor, load);
    let Some(first) = users.all_shuffles().next() else { return Ok(()) };
    let Some((loaded, element)) = editor.module.types.as_vector(editor.function[load].ty) else {
        return Ok(());
    };
    let stride = |shuffle| stride_of(editor.mask(shuffle));
    let Some(factor) = users.all_shuffles().find_map(stride) else { return Ok(()) };
    let lanes = editor.mask(first).len() as u32;

    access.must_not_be(Manner::Ordered)?;
    only_shuffles(editor, &users)?;
    editor.unit.check_factor(factor)?;
    same_stride(editor, &users, first, factor)?;
    within_the_load(editor, first, lanes * factor, loaded)?;
    // A quirk of LLVM's `InterleavedAccessImpl::lowerInterleavedLoad`: it rewrites the extracts and
    // the arithmetic before it asks the target, and leaves them so if the target declines.
    users::redirect_extracts(editor, &users)?;
    users::shuffle_before_arithmetic(editor, load, &mut users);
    access.must_not_be(Manner::Masked)?;
    let plan = legality::plan(editor, load, factor, lanes, element)?;

    let field = |&shuffle| (shuffle, masks::field_of(editor.mask(shuffle), factor).unwrap_or(0));
    let fields: Vec<_> = users.shuffles.iter().map(field).collect();
    let message = format!(
        "The load {} becomes {}: it is only read by shuffles with a stride of {factor}.",
        editor.name(load),
        plan.describe("vld", editor.unit),
    );
    editor
        .reasons
        .push(Reason::applied(&rules::LOAD, message).about([load]).about(users.shuffles.clone()));
    lowering::load(editor, load, &fields, plan);
    Ok(())
}

fn stride_of(mask: &[Option<u32>]) -> Option<u32> {
    (2..=WIDEST_STRIDE).find(|&factor| mask.len() >= 2 && masks::field_of(mask, factor).is_some())
}

fn only_shuffles(editor: &Editor, users: &Users) -> Decision {
    let Some(other) = users.other else { return Ok(()) };
    let message = format!("The whole vector is still needed, by {}.", editor.name(other));
    let remedy = "Read the load only by shuffles whose second operand is `poison`, or by extracts of constant lanes.";
    Err(Reason::declined(&rules::OTHER_USER, message).with_remedy(remedy).about([other]).into())
}

fn same_stride(editor: &Editor, users: &Users, first: InstId, factor: u32) -> Decision {
    let fits = |&id: &InstId| {
        editor.function[id].ty == editor.function[first].ty
            && masks::field_of(editor.mask(id), factor).is_some()
    };
    let Some(odd) = users.all_shuffles().find(|id| !fits(id)) else { return Ok(()) };
    let message = format!(
        "{} does not take one whole field at a stride of {factor}, as another shuffle of the load does.",
        editor.name(odd)
    );
    Err(Reason::declined(&rules::MIXED_SHUFFLES, message).about([odd]).into())
}

fn within_the_load(editor: &Editor, shuffle: InstId, needed: u32, loaded: u32) -> Decision {
    if needed <= loaded {
        return Ok(());
    }
    let message = format!(
        "All fields of {} would take {needed} elements, and only {loaded} are loaded.",
        editor.name(shuffle)
    );
    Err(Reason::declined(&rules::READS_TOO_FAR, message)
        .with_remedy(format!("Load all {needed}, if they may be read."))
        .about([shuffle])
        .into())
}
