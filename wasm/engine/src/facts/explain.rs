//! Hovers: what an opcode does, and what an operand means.

use passlens_base::trace::{Language, Snapshot};
use passlens_isa::{Opcode, PhysReg};
use passlens_mir::{Function, InstId, Operand, Reg, RegFlags, RegOperand, print_reg};
use passlens_targets::toolkit;
use schemars::JsonSchema;
use serde::Serialize;

use super::guide::Guide;

/// A hover. Its texts are plain, with `backticks` around code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Explanation {
    pub title: String,
    pub details: Vec<String>,
}

const FLAGS: &[(RegFlags, &str)] = &[
    (RegFlags::KILL, "`killed`: this is the last use of the value."),
    (RegFlags::DEAD, "`dead`: nothing reads the value."),
    (RegFlags::UNDEF, "`undef`: what the register held before does not matter."),
    (RegFlags::INTERNAL, "`internal`: the value comes from inside the same bundle."),
    (RegFlags::EARLY_CLOBBER, "`early-clobber`: it is written before all inputs are read."),
    (
        RegFlags::RENAMABLE,
        "`renamable`: no convention fixes the register, so a pass may change it.",
    ),
];

type Property = (fn(Opcode) -> bool, &'static str);

const PROPERTIES: &[Property] = &[
    (Opcode::is_pseudo, "a pseudo-instruction"),
    (Opcode::is_call, "a call"),
    (Opcode::is_return, "a return"),
    (Opcode::is_conditional_branch, "a conditional branch"),
    (Opcode::is_unconditional_branch, "a jump"),
    (Opcode::is_compare, "a compare"),
    (Opcode::is_select, "a select"),
    (Opcode::may_load, "may load"),
    (Opcode::may_store, "may store"),
    (Opcode::has_side_effects, "has side effects"),
    (Opcode::is_predicable, "can be predicated"),
    (Opcode::is_commutable, "commutes"),
    (Opcode::has_delay_slot, "has a delay slot"),
];

/// Explains an operand of the instruction on a line (from 0) of a snapshot, or else its opcode.
/// An IR instruction is explained as a whole.
pub fn explain(
    triple: Option<&str>,
    snapshot: &Snapshot,
    line: u32,
    operand: Option<u16>,
) -> Option<Explanation> {
    if snapshot.language == Language::Ir {
        let (name, details) = passlens_ir::explain(&snapshot.text, line)?;
        return Some(Explanation { title: format!("`{name}`"), details });
    }
    let function = super::machine_function(triple, snapshot)?;
    let id = function.all_insts().find(|&id| function[id].line == line.checked_add(1))?;
    match operand.map(usize::from).filter(|&index| index < function[id].operands.len()) {
        Some(index) => Some(of_operand(&function, id, index)),
        None => of_opcode(&function, id),
    }
}

fn decoded(function: &Function, id: InstId, index: usize) -> Option<String> {
    let by_code = toolkit(function.target?).explain_operand(function, id, index);
    by_code.or_else(|| Guide::new(function, id)?.operand(index))
}

fn list(function: &Function, regs: impl IntoIterator<Item = Reg>) -> String {
    regs.into_iter()
        .map(|reg| format!("`{}`", print_reg(function, reg)))
        .collect::<Vec<_>>()
        .join(", ")
}

fn of_opcode(function: &Function, id: InstId) -> Option<Explanation> {
    let (inst, opcode) = (&function[id], function[id].opcode);
    let mut details = Vec::from_iter(Guide::new(function, id).and_then(|guide| guide.opcode()));
    details.extend(opcode.mnemonic().map(|text| format!("In assembly: `{text}`.")));
    let properties: Vec<_> =
        PROPERTIES.iter().filter(|(has, _)| has(opcode)).map(|row| row.1).collect();
    let size = (opcode.size() > 0).then(|| format!("{} bytes", opcode.size()));
    let summary: Vec<_> = properties.into_iter().chain(size.as_deref()).collect();
    details.extend((!summary.is_empty()).then(|| crate::built_in::sentence(&summary.join("; "))));
    for (verb, operands) in
        [("Writes", inst.defs().collect::<Vec<_>>()), ("Reads", inst.uses().collect())]
    {
        let regs = list(function, operands.iter().map(|operand| operand.reg));
        details.extend((!regs.is_empty()).then(|| format!("{verb} {regs}.")));
    }
    for index in (0..inst.operands.len()).filter(|&index| inst.imm_at(index).is_some()) {
        details.extend(decoded(function, id, index).map(|text| format!("Operand {index}: {text}")));
    }
    let title = format!("`{}`", function.names.opcode(opcode));
    (!details.is_empty()).then_some(Explanation { title, details })
}

fn of_operand(function: &Function, id: InstId, index: usize) -> Explanation {
    let inst = &function[id];
    let title = format!("Operand {index} of `{}`", function.names.opcode(inst.opcode));
    let mut details: Vec<_> = decoded(function, id, index).into_iter().collect();
    match &inst.operands[index] {
        Operand::Reg(operand) if !operand.reg.is_none() => {
            details.push(role(function, id, index, operand));
            details.extend(operand.reg.phys().into_iter().flat_map(|reg| parts(function, reg)));
            let flags = FLAGS.iter().filter(|(flag, _)| operand.flags.contains(*flag));
            details.extend(flags.map(|(_, text)| (*text).to_owned()));
        }
        &Operand::Imm(value) if !(0..10).contains(&value) && details.is_empty() => {
            let bits = i32::try_from(value).map_or(value as u64, |word| (word as u32).into());
            details.push(format!("{value} is `{bits:#x}`."));
        }
        _ => {}
    }
    Explanation { title, details }
}

fn role(function: &Function, id: InstId, index: usize, operand: &RegOperand) -> String {
    let mut text = if operand.is_def() { "Written" } else { "Read" }.to_owned();
    let declared = function[id].opcode.operands().get(index).and_then(|declared| declared.class());
    match declared {
        _ if operand.is_implicit() => text += " implicitly",
        Some(class) => text += &format!("; a register of the class `{}`", class.name()),
        None => {}
    }
    if let Some(other) = operand.tied_to {
        text += &format!("; tied to operand {other}, which has to be the same register");
    }
    text + "."
}

/// The registers inside a wide one.
fn parts(function: &Function, reg: PhysReg) -> Vec<String> {
    let within = |wanted: &dyn Fn(PhysReg) -> bool| {
        let mut parts: Vec<_> =
            reg.sub_regs().iter().copied().filter(|&part| wanted(part)).collect();
        parts.sort();
        (!parts.is_empty())
            .then(|| format!("Covers {}.", list(function, parts.into_iter().map(Reg::from))))
    };
    let classes = function.target.map_or(&[][..], |target| toolkit(target).part_classes());
    let vectors: Vec<_> =
        classes.iter().filter_map(|class| within(&|part| class.contains(part))).collect();
    let is_named = |part: PhysReg| !part.is_phony() && part.is_in_allocatable_class();
    if vectors.is_empty() { within(&is_named).into_iter().collect() } else { vectors }
}
