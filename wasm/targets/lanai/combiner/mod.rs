//! `lanai-mem-alu-combiner`: lets a load or store do a nearby update of its base register.
//!
//! A Lanai access can add to its base before or after it uses the address, so a loop that walks an
//! array needs no separate addition.
//!
//! ```text
//! before                            after
//! $r3 = LDW_RI $r6, 0, 0            $r3 = LDW_RI killed $r6, 4, 128
//! $r6 = ADD_I_LO killed $r6, 4
//! ```
//!
//! In each block:
//!
//! 1. Count the updates of each register. An access whose base has none is passed over.
//! 2. For each other access, find an update that it can take over (`legality`).
//! 3. Replace the two by one instruction, and warn where LLVM's result is wrong.

mod legality;
pub mod rules;

use std::collections::HashMap;

use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{BlockId, Function, InstId, Reg, RegFlags, print_reg};
use passlens_pass::{Context, Refusal};

use crate::lanai::address::{self, BASE, UPDATES_AFTER, UPDATES_BEFORE, VALUE};
use legality::{Merge, Side, is_update_of};

pub const DISABLE: &str = "disable-lanai-mem-alu-combiner";

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    if context.options.switch(DISABLE, false) {
        let message = format!("`-{DISABLE}` turns the pass off.");
        context.reason(Reason::declined(&rules::DISABLED, message));
        return Ok(());
    }
    require_allocated_registers(function)?;
    for block in function.blocks().to_vec() {
        combine_block(function, block, context);
    }
    Ok(())
}

fn require_allocated_registers(function: &Function) -> Result<(), Refusal> {
    let mut operands = function.all_insts().flat_map(|inst| function[inst].reg_operands());
    operands.find(|operand| operand.reg.virt().is_some()).map_or(Ok(()), |operand| {
        let name = print_reg(function, operand.reg);
        Err(Refusal(format!("the pass runs after register allocation, but `{name}` is virtual")))
    })
}

fn combine_block(function: &mut Function, block: BlockId, context: &mut Context) {
    // An access whose base the block never updates is no candidate, and gets no reason.
    let mut updates: HashMap<Reg, usize> = HashMap::new();
    let insts: Vec<InstId> = function.top_level_insts(block).collect();
    for &inst in &insts {
        let result = function[inst].reg_at(0);
        *updates.entry(result).or_default() += usize::from(is_update_of(&function[inst], result));
    }
    let mut overlooked = None;
    for access in insts {
        let Some(opcode) = address::immediate_form(function[access].opcode) else { continue };
        let base = function[access].reg_at(BASE);
        let Some(updates) = updates.get_mut(&base).filter(|count| **count > 0) else { continue };
        match legality::find_merge(function, access, overlooked == Some(access)) {
            Ok(merge) => {
                let merged = combine(function, &merge, opcode, context);
                *updates -= 1;
                overlooked = function.next_inst(merged);
            }
            Err(reason) => context.reason(*reason),
        }
    }
}

fn combine(
    function: &mut Function,
    merge: &Merge,
    opcode: Opcode,
    context: &mut Context,
) -> InstId {
    let &Merge { access, update, step, side } = merge;
    let old = &function[access];
    let is_pre = side == Side::Before || !legality::has_zero_offset(old);
    // A quirk of LLVM's `insertMergedInstruction`: even a stored value is a definition, and the
    // base is killed but not defined.
    let new = function
        .derive(access, opcode)
        .made_from([update])
        .def(old.reg_at(VALUE))
        .reg_with(old.reg_at(BASE), RegFlags::KILL)
        .imm(step)
        .imm(if is_pre { UPDATES_BEFORE } else { UPDATES_AFTER })
        .with_memory(old.memory.clone());
    let merged = function.replace(access, new);
    function.remove(update);

    let (name, base) = (opcode.name(), print_reg(function, function[access].reg_at(BASE)));
    let (rule, when) = match is_pre {
        true => (&rules::PRE_UPDATE, "before"),
        false => (&rules::POST_UPDATE, "after"),
    };
    let message = format!(
        "`{name}` itself adds {step} to `{base}` {when} the access, so the `ADD_I_LO` \
            goes."
    );
    context.reason(Reason::applied(rule, message).about([merged, access, update]));
    if let Some(warning) = legality::miscompile(function, merge) {
        context.reason(warning.about([merged, access, update]));
    }
    merged
}
