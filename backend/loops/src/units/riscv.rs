//! RISC-V's vector extension.

use super::{Element, Lack, Processor, Unit, Work, is_register};
use crate::read::assembly::Instruction;

pub struct RiscV;

impl Unit for RiscV {
    fn is_named_by(&self, architecture: &str) -> bool {
        architecture.starts_with("riscv")
    }

    fn name(&self, processor: &Processor) -> Option<&'static str> {
        processor.has("zve32x").then_some("RVV")
    }

    fn work(&self, instruction: &Instruction) -> Work {
        let is_move = ["vmv", "vfmv"].iter().any(|it| instruction.mnemonic.starts_with(it));
        if is_move || !instruction.words().any(|word| is_register(word, 'v')) {
            Work::Scalar
        } else if instruction.operands.contains('(') {
            Work::Memory
        } else {
            Work::Arithmetic
        }
    }

    fn stand_in(&self, _: &Processor) -> &'static str {
        "sifive-p670"
    }

    fn lacks(&self, processor: &Processor, element: Element) -> Option<Lack> {
        let needed = match element {
            Element::Integer(..=32) => return None,
            Element::Integer(64) => "zve64x",
            Element::Float(16) => "zvfhmin",
            Element::Float(32) => "zve32f",
            Element::Float(64) => "zve64d",
            _ => return Some(Lack::Arithmetic),
        };
        (!processor.has(needed)).then_some(Lack::Arithmetic)
    }

    fn divides_integers(&self, _: &Processor) -> bool {
        true
    }

    fn sets_mode(&self, instruction: &Instruction) -> bool {
        instruction.mnemonic.starts_with("vset")
    }
}
