//! The addresses of globals, most of them relative to the program counter.

use crate::arm::ArmSubtarget;
use std::collections::HashMap;

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Constant, Inst, Operand, Symbol};

use super::constant::{HIGH_HALF, LOW_HALF, piece};
use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome, def_like};

/// What the expansions of one function share.
#[derive(Default)]
pub struct Addresses {
    /// Each addition of the program counter has a label, numbered from 0.
    labels: i64,
    literals: HashMap<String, u32>,
}

/// The instruction that adds the program counter, and may then load from there.
fn add_pc(x: &Expansion, label: Operand) -> Outcome<Inst> {
    let (result, flags) = x.reg(0)?;
    let opcode = match x.pseudo.opcode {
        op::MOV_ga_pcrel | op::LDRLIT_ga_pcrel => op::PICADD,
        op::MOV_ga_pcrel_ldr | op::LDRLIT_ga_pcrel_ldr => op::PICLDR,
        _ => op::tPICADD,
    };
    let inst = x.start(opcode).reg_with(result, def_like(flags)).reg(result).operand(label);
    Ok(if opcode == op::tPICADD { inst } else { inst.always() })
}

fn reason(x: &Expansion, how: &str) -> Reason {
    let last = x.made.last().map(|&inst| x.function[inst].opcode);
    let message = match last {
        Some(op::PICLDR) => format!("{how} an offset, at which `PICLDR` finds the address."),
        Some(op::PICADD | op::tPICADD) => format!("{how} an offset, to which `pc` is then added."),
        _ => format!("{how} the address."),
    };
    Reason::applied(&rules::ADDRESS, message)
}

impl Addresses {
    fn new_label(&mut self) -> i64 {
        self.labels += 1;
        self.labels - 1
    }

    pub fn by_moves(&mut self, x: &mut Expansion) -> Outcome {
        let (result, global, label) = (x.reg(0)?.0, x.operand(1)?, self.new_label());
        let [low, high] = match x.pseudo.opcode {
            op::t2MOV_ga_pcrel => [op::t2MOVi16_ga_pcrel, op::t2MOVTi16_ga_pcrel],
            _ => [op::MOVi16_ga_pcrel, op::MOVTi16_ga_pcrel],
        };
        let low = x.start(low).def(result).operand(piece(x, &global, LOW_HALF)?);
        let high = x.start(high).def(result).reg(result).operand(piece(x, &global, HIGH_HALF)?);
        let add = add_pc(x, Operand::Imm(label))?;
        let add = if add.opcode == op::PICLDR { x.with_memory(add) } else { add };
        for inst in [low.imm(label), high.imm(label), add] {
            x.emit(x.with_implicit(inst));
        }
        Ok(reason(x, "Two moves build"))
    }

    /// Loads the pseudo's result from the constant pool.
    fn load_literal(&mut self, x: &mut Expansion, load: Opcode, value: String) -> Outcome<()> {
        let index = *self.literals.entry(value.clone()).or_insert_with(|| {
            x.function.constants.push(Constant { value, alignment: 4, target_specific: true });
            x.function.constants.len() as u32 - 1
        });
        let inst = x.start(load).def(x.reg(0)?.0).operand(Operand::symbol(Symbol::Constant(index)));
        x.emit(if load == op::LDRi12 { inst.imm(0) } else { inst }.always());
        Ok(())
    }

    /// A quirk of LLVM's `ARMExpandPseudo::ExpandMI`: the entry gets a label that nothing uses, and
    /// so is never shared.
    pub fn load_routine(&mut self, x: &mut Expansion, name: &str) -> Outcome<()> {
        self.new_label();
        self.literals.remove(name);
        let load = if x.subtarget.is_thumb() { op::tLDRpci } else { op::LDRi12 };
        self.load_literal(x, load, name.into())
    }

    pub fn by_literal(&mut self, x: &mut Expansion) -> Outcome {
        let global = x.operand(1)?;
        let Some((Symbol::Global(name), flags)) = global.address().map(|a| (&a.symbol, &a.flags))
        else {
            return Err(x.refusal("needs a named global as operand 1"));
        };
        let (load, pc_ahead) = match x.pseudo.opcode {
            op::tLDRLIT_ga_abs | op::tLDRLIT_ga_pcrel => (op::tLDRpci, 4),
            op::t2LDRLIT_ga_pcrel => (op::t2LDRpci, 4),
            _ => (op::LDRi12, 8),
        };
        let is_absolute = matches!(x.pseudo.opcode, op::LDRLIT_ga_abs | op::tLDRLIT_ga_abs);
        let label = (!is_absolute).then(|| self.new_label());
        let value = match label {
            None => name.clone(),
            Some(label) if flags.iter().any(|flag| flag == "arm-got") => {
                format!("{name}(GOT_PREL)-(LPC{label}+{pc_ahead}-.)")
            }
            Some(label) => format!("{name}-(LPC{label}+{pc_ahead})"),
        };
        self.load_literal(x, load, value)?;
        if let Some(label) = label {
            x.emit(add_pc(x, Operand::Imm(label))?);
        }
        Ok(reason(x, "An entry of the constant pool holds"))
    }
}

/// The offset is in the constant pool already.
pub fn pooled(x: &mut Expansion, load: Opcode) -> Outcome {
    let inst = x.start(load).def(x.reg(0)?.0).operand(x.operand(1)?).always();
    x.emit(x.with_memory(x.with_implicit(inst)));
    x.emit(x.with_implicit(add_pc(x, x.operand(2)?)?));
    Ok(reason(x, "An entry of the constant pool holds"))
}
