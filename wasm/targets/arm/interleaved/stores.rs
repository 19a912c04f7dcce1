//! Decides whether a store becomes a `vstN`.

use passlens_base::trace::Reason;
use passlens_ir::{InstId, Op, masks};

use super::{Access, Decision, Editor, Manner, WIDEST_STRIDE, legality, lowering, rules};

pub fn lower(editor: &mut Editor, access: Access) -> Decision {
    let store = access.id;
    let Some(shuffle) = editor.function[store].op.operands()[0].as_inst() else { return Ok(()) };
    let Op::Shuffle { lhs, mask, .. } = editor.function[shuffle].op.clone() else { return Ok(()) };
    let Some((inputs, element)) =
        editor.module.types.as_vector(editor.module.type_of(editor.function, lhs))
    else {
        return Ok(());
    };
    // Any mask interleaves as many fields as it has lanes, which is not worth a reason.
    let mut factors = (2..=WIDEST_STRIDE).filter(|&factor| 2 * factor as usize <= mask.len());
    let Some(factor) =
        factors.find(|&factor| masks::interleaved_runs(&mask, factor, 2 * inputs).is_some())
    else {
        return Ok(());
    };
    let lanes = mask.len() as u32 / factor;

    access.must_not_be(Manner::Ordered)?;
    stored_only(editor, shuffle, store)?;
    editor.unit.check_factor(factor)?;
    whole_registers(shuffle, lanes)?;
    access.must_not_be(Manner::Masked)?;
    let plan = legality::plan(editor, store, factor, lanes, element)?;

    let message = format!(
        "The store becomes {}: {} interleaves {factor} runs of {lanes} lanes, and nothing else uses it.",
        plan.describe("vst", editor.unit),
        editor.name(shuffle),
    );
    editor.reasons.push(Reason::applied(&rules::STORE, message).about([store, shuffle]));
    let parts: Vec<_> = mask.chunks((plan.lanes * factor) as usize).collect();
    if parts[1..].iter().any(|part| part[..factor as usize].contains(&None)) {
        let message = "A later `vstN` starts on a poison lane. LLVM 22 then looks at the wrong part of the mask, or \
            beyond it, and may store other lanes than are shown here.";
        editor.reasons.push(Reason::warning(&rules::POISON_START, message).about([shuffle]));
    }
    let runs: Vec<_> = parts
        .iter()
        .map(|part| masks::interleaved_runs(part, factor, 2 * inputs).unwrap_or_default())
        .collect();
    lowering::store(editor, store, shuffle, &runs, plan);
    Ok(())
}

fn stored_only(editor: &Editor, shuffle: InstId, store: InstId) -> Decision {
    let Some(other) = editor.users(shuffle).into_iter().find(|&user| user != store) else {
        return Ok(());
    };
    let message = format!(
        "The interleaved vector {} is also needed by {}.",
        editor.name(shuffle),
        editor.name(other)
    );
    Err(Reason::declined(&rules::OTHER_USER, message)
        .with_remedy("Let only the store use the shuffle.")
        .about([other, shuffle])
        .into())
}

fn whole_registers(shuffle: InstId, lanes: u32) -> Decision {
    if lanes.is_power_of_two() {
        return Ok(());
    }
    let message = format!("Each field has {lanes} lanes, which is no power of two.");
    Err(Reason::declined(&rules::LANE_COUNT, message).about([shuffle]).into())
}
