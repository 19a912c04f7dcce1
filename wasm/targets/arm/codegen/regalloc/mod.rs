//! `lens-regalloc`: gives each virtual register a physical one.
//!
//! Values that are alive at once need different registers, and the two sides of a copy should get
//! the same. Everything is counted in [32-bit lanes](crate::arm::codegen::lanes), so a Q register
//! taken from a tuple keeps only its own lanes alive.
//!
//! ```text
//! before                     after
//! %0 = COPY $q0
//! %1 = VADDv4i32 %0, %0      $q0 = VADDv4i32 $q0, $q0
//! $q0 = COPY %1
//! ```
//!
//! 1. Find the live ranges (`liveness`).
//! 2. Join the registers that copies connect into groups (`group`), and place those (`assign`).
//! 3. If something finds no place, `spill` it and start again from 1.
//! 4. Put in the physical registers, and drop the copies that move nothing (`rewrite`).
//! 5. Confirm the result with a checker that shares none of this reasoning (`check`).

mod assign;
mod check;
mod explain;
mod group;
mod liveness;
mod pressure;
mod ranges;
mod rewrite;
pub mod rules;
mod spill;

use assign::Placement;
use liveness::Liveness;
use passlens_mir::Function;
use passlens_pass::{Context, Refusal};
use pressure::Pressures;
use spill::Spiller;
pub use spill::recomputable;

/// Each round spills at least one register; two or three are usual.
const MOST_ROUNDS: usize = 64;

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    admit(function)?;
    let original = function.clone();
    let mut spiller = Spiller::default();
    let first_liveness = context.wants_reasons().then(|| Liveness::new(&original));
    let pressures =
        first_liveness.as_ref().map(|it| Pressures::new(&original, it, context.subtarget));
    for _ in 0..MOST_ROUNDS {
        let liveness = Liveness::new(function);
        let placement = Placement::new(function, &liveness, &spiller, context.subtarget)?;
        if placement.spilled.is_empty() {
            if let Some((report, pressures)) = context.report.as_mut().zip(pressures.as_ref()) {
                report.allocation = Some(ranges::allocation(pressures, &placement, &spiller));
            }
            explain::copies(function, &liveness, &placement, context);
            rewrite::rewrite(function, &liveness, &placement);
            return check::check(&original, function).map_err(|fault| {
                Refusal(format!("the checker rejects the allocation, which is a bug: {fault}"))
            });
        }
        for &reg in &placement.spilled {
            let shortage = pressures.as_ref().map(|it| it.shortage(reg)).unwrap_or_default();
            spiller.spill(function, &liveness, reg, &shortage, context);
        }
    }
    Err(Refusal::new("the registers do not suffice, even with spills"))
}

fn admit(function: &Function) -> Result<(), Refusal> {
    for id in function.all_insts() {
        let inst = &function[id];
        let is_tied_apart = |operand: &passlens_mir::RegOperand| {
            operand.tied_to.is_some_and(|other| inst.reg_at(other.into()) != operand.reg)
        };
        let is_ssa_only = inst.is_phi()
            || inst
                .operands
                .iter()
                .any(|operand| matches!(operand, passlens_mir::Operand::SubRegIndex(_)));
        if is_ssa_only || inst.reg_operands().any(is_tied_apart) {
            return Err(Refusal::new("it is still in SSA form: run `lens-leave-ssa` first"));
        }
        if inst.opcode.is_call()
            || inst.is_inline_asm()
            || inst.is_debug()
            || function.is_inside_bundle(id)
        {
            let name = function.names.opcode(inst.opcode);
            return Err(Refusal(format!(
                "`{name}` is not supported: no calls, bundles, inline assembly or debug values"
            )));
        }
        for reg in inst.reg_operands().filter_map(|operand| operand.reg.virt()) {
            let class = function.class_of(reg).map(crate::arm::codegen::lanes::allocatable_part);
            if class
                .and_then(|class| {
                    crate::arm::codegen::lanes::of_register(*class.members().first()?)
                })
                .is_none()
            {
                return Err(Refusal(format!("`{reg}` is no core, S, D, Q, QQ or QQQQ register")));
            }
        }
    }
    Ok(())
}
