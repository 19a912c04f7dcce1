//! Lanai as the interpreter sees it.

use passlens_exec::machine::{Cpu, Semantics, generic};
use passlens_exec::{Bits, Convention, Processor, Roles};
use passlens_mir::Inst;

use crate::lanai::{Lanai, reg};

impl Processor for Lanai {
    fn roles(&self) -> &'static Roles {
        &Roles {
            pointer_bits: 32,
            stack_pointer: reg::SP,
            link_register: reg::RCA,
            restores_link: false,
            flags: Some(reg::SR),
            fixed: &[reg::FP, reg::R0, reg::R1],
            hidden: &[reg::PC],
            pushed_by_call: 4,
            argument_bias: 0,
        }
    }

    fn conventions(&self, _triple: &str, named: &str) -> Vec<Convention> {
        vec![Convention {
            needs_inreg: named != "fastcc",
            aligns_pairs: false,
            ..Convention::in_registers(&[reg::R6, reg::R7, reg::R18, reg::R19])
        }]
    }

    fn decode(&self, name: &str, inst: &Inst) -> Option<Semantics> {
        if inst.opcode.is_generic() { generic::decode(inst) } else { super::decode(name) }
    }

    fn execute(&self, cpu: &mut Cpu, semantics: &Semantics) {
        semantics(cpu);
        self.enter(cpu);
    }

    /// Two registers are wired to a value, so a write to them is undone.
    fn enter(&self, cpu: &mut Cpu) {
        cpu.look = None;
        cpu.set_reg(reg::R0, Bits::ZERO);
        cpu.set_reg(reg::R1, !Bits::ZERO);
    }

    fn address_piece(&self, flag: &str, address: Bits) -> Option<Bits> {
        matches!(flag, "lanai-lo" | "lanai-hi")
            .then(|| address.lane((flag == "lanai-hi").into(), 16))
    }
}
