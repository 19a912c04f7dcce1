//! The rules that judge each instruction by itself.

use crate::arm::is_vpred;
use crate::arm::{Traits, op, reg};
use passlens_mir::{Function, Inst, InstId};

use crate::arm::instructions::vector;
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::words::{name, predicated_intrinsic};

/// How LLVM takes an instruction to read the mask.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaskUse {
    None,
    Predicate,
    /// `VPSEL` or `VPNOT`.
    Select,
    Data,
}

pub fn mask_use(inst: &Inst) -> MaskUse {
    match inst.opcode {
        op::MVE_VPSEL | op::MVE_VPNOT => return MaskUse::Select,
        op::MVE_VPST => return MaskUse::None,
        _ => {}
    }
    // A quirk of LLVM's `ValidateMVEInst`: it pairs operands with their declarations from the end,
    // so implicit ones shift the pairs.
    let pairs = inst.operands.iter().rev().zip(inst.opcode.operands().iter().rev());
    let reads =
        pairs.filter(|(it, _)| it.as_reg().is_some_and(|it| it.is_use() && it.reg == reg::VPR));
    reads.fold(MaskUse::None, |so_far, (_, declared)| {
        if is_vpred(*declared) && so_far != MaskUse::Data {
            MaskUse::Predicate
        } else {
            MaskUse::Data
        }
    })
}

/// An MVE instruction that is unpredicated, though LLVM's tables do not call it safe so.
pub fn needs_predicate(inst: &Inst) -> bool {
    let traits = Traits::of(inst.opcode);
    traits.is_mve()
        && !traits.valid_for_tail_predication()
        && inst.opcode != op::MQPRCopy
        && mask_use(inst) == MaskUse::None
}

pub fn check(candidate: &Candidate, vctp: InstId, checklist: &mut Checklist) {
    let function = candidate.function;
    let each = || candidate.body.iter().copied();
    checklist.record(Check::NoSelect, each().filter_map(|inst| no_select(function, inst)));
    checklist.record(Check::MaskAsData, each().filter_map(|inst| mask_as_data(function, inst)));
    checklist.record(Check::LaneWise, each().filter_map(|inst| lane_wise(function, inst)));
    checklist.record(Check::Widening, each().filter_map(|inst| widening(function, inst, vctp)));
}

fn no_select(function: &Function, inst: InstId) -> Option<Failure> {
    let (cause, remedy) = match function[inst].opcode {
        op::MVE_VPSEL => (
            "`MVE_VPSEL` picks lanes by the mask in `$vpr`, which would no longer hold the tail",
            "Replace `vpselq` or `?:` with the `_m` form of the operation that makes one side.",
        ),
        op::MVE_VPNOT => (
            "`MVE_VPNOT` inverts the mask, which turns on lanes that the loop would keep off",
            "Instead of `vpnot` or `~`, make the opposite comparison under the `VCTP`, \
             as in `vcmpleq_m(a, b, p)`.",
        ),
        _ => return None,
    };
    Some(Failure::new(inst, cause, remedy))
}

fn mask_as_data(function: &Function, id: InstId) -> Option<Failure> {
    let inst = Some(&function[id]).filter(|inst| mask_use(inst) == MaskUse::Data)?;
    let (what, remedy) = if vector::is_masked(inst) {
        (
            "has so many implicit operands that LLVM mistakes its predicate for data",
            "Keep the result out of a register tuple, such as the operand of `vst2q`.",
        )
    } else if inst.may_store() {
        (
            "saves the mask to memory, and a tail-predicated loop has no copy of it",
            "There is one mask register, so two masks that overlap force a spill: finish with \
             each before making the next, or derive it from the last with `vcmp…q_m`.",
        )
    } else {
        (
            "reads the mask as a number, and a tail-predicated loop has no copy of it",
            "Pass a `mve_pred16_t` only to intrinsics. Combine masks with `vcmp…q_m`, not with \
             `&` or `|`.",
        )
    };
    Some(Failure::new(id, format!("{} {what}", name(function, id)), remedy))
}

fn lane_wise(function: &Function, id: InstId) -> Option<Failure> {
    let inst = &function[id];
    let traits = Traits::of(inst.opcode);
    if !needs_predicate(inst) || traits.has_double_width_result() {
        return None;
    }
    let predicate_it =
        || format!("Predicate it on the `VCTP`: use {}.", predicated_intrinsic(inst));
    let (what, remedy) = match vector::predicate(inst) {
        None if inst.may_store() => (
            "interleaves whole vectors, and no mask can stop it at the end of the data",
            "Replace `vst2q` or `vst4q` with predicated scatter stores.".into(),
        ),
        None => (
            "moves a single lane, which may lie past the end",
            "Keep `vgetq_lane`, `vsetq_lane` and shuffles out of the loop.".into(),
        ),
        Some(_) if traits.is_horizontal_reduction() => {
            ("is not predicated, and combines all lanes, those past the end too", predicate_it())
        }
        Some(_) if moves_between_lanes(inst) => {
            ("is not predicated, and moves data between lanes", predicate_it())
        }
        Some(_) => ("is not predicated, and LLVM does not list it as safe to mask", predicate_it()),
    };
    Some(Failure::new(id, format!("{} {what}", name(function, id)), remedy))
}

fn moves_between_lanes(inst: &Inst) -> bool {
    const FAMILIES: [&str; 10] =
        ["VREV", "VCADD", "VHCADD", "VCMLA", "VCMUL", "VADC", "VSBC", "VSHLC", "MLADH", "MLSDH"];
    FAMILIES.iter().any(|family| inst.opcode.name().contains(family))
}

fn widening(function: &Function, id: InstId, vctp: InstId) -> Option<Failure> {
    let inst = &function[id];
    let [made, masked] =
        [id, vctp].map(|it| 8 << Traits::of(function[it].opcode).element_size_log2());
    let widens = needs_predicate(inst) && Traits::of(inst.opcode).has_double_width_result();
    (widens && made > masked).then(|| {
        let cause = format!(
            "{} makes {made}-bit lanes under a mask of {masked}-bit lanes, so the mask could cut \
             a result in half",
            name(function, id)
        );
        let remedy = format!(
            "Count {made}-bit elements with `vctp{made}q` and widen as you load, or use {}.",
            predicated_intrinsic(inst)
        );
        Failure::new(id, cause, remedy).see([vctp])
    })
}
