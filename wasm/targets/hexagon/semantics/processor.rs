//! Hexagon as the interpreter sees it.

use passlens_exec::machine::Semantics;
use passlens_exec::{Bits, Convention, Processor, Roles};
use passlens_mir::Inst;

use crate::hexagon::{Hexagon, reg};

impl Processor for Hexagon {
    fn roles(&self) -> &'static Roles {
        &Roles {
            pointer_bits: 32,
            stack_pointer: reg::R29,
            link_register: reg::R31,
            restores_link: false,
            flags: None,
            fixed: &[],
            hidden: &[reg::PC, reg::USR, reg::USR_OVF],
            pushed_by_call: 0,
            // Offsets count from the frame pointer.
            argument_bias: 8,
        }
    }

    fn conventions(&self, _triple: &str, _named: &str) -> Vec<Convention> {
        vec![Convention::in_registers(&[reg::R0, reg::R1, reg::R2, reg::R3, reg::R4, reg::R5])]
    }

    fn decode(&self, name: &str, inst: &Inst) -> Option<Semantics> {
        super::decode(name, inst)
    }

    fn address_piece(&self, flag: &str, address: Bits) -> Option<Bits> {
        matches!(flag, "hexagon-lo16" | "hexagon-hi16")
            .then(|| address.lane((flag == "hexagon-hi16").into(), 16))
    }

    fn reads_own_bundle(&self, inst: &Inst) -> bool {
        inst.opcode.name().replace("combinew", "").contains("new")
    }

    fn routine<'a>(&self, name: &'a str) -> &'a str {
        name.trim_start_matches("hexagon_")
    }
}
