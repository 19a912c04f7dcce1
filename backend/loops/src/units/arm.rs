//! MVE, and NEON on 32-bit Arm.

use super::{Element, Lack, Processor, Unit, Work, is_register};
use crate::read::assembly::Instruction;

pub struct Arm;

impl Unit for Arm {
    fn is_named_by(&self, architecture: &str) -> bool {
        architecture.starts_with("arm") || architecture.starts_with("thumb")
    }

    fn name(&self, processor: &Processor) -> Option<&'static str> {
        [("mve", "MVE"), ("neon", "NEON")].iter().find(|it| processor.has(it.0)).map(|it| it.1)
    }

    fn work(&self, instruction: &Instruction) -> Work {
        let (name, types) =
            instruction.mnemonic.split_once('.').unwrap_or((instruction.mnemonic, ""));
        let has = |bank| instruction.words().any(|word| is_register(word, bank));
        let is_structured = name.get(3..4).is_some_and(|it| "1234".contains(it));
        if !name.starts_with('v') || name == "vmov" || self.copy(instruction).is_some() {
            Work::Scalar
        } else if name.starts_with("vld") || name.starts_with("vst") {
            if has('q') || is_structured && has('d') { Work::Memory } else { Work::Scalar }
        } else if has('q')
            || has('d') && !types.contains("f64") && !matches!(name, "vpush" | "vpop")
        {
            Work::Arithmetic
        } else {
            Work::Scalar
        }
    }

    fn stand_in(&self, processor: &Processor) -> &'static str {
        if processor.has("neon") { "cortex-r52" } else { "cortex-m55" }
    }

    fn lacks(&self, processor: &Processor, element: Element) -> Option<Lack> {
        let is_mve = processor.has("mve");
        match element {
            Element::Float(64..) => Some(Lack::Arithmetic),
            Element::Integer(64..) if is_mve => Some(Lack::Arithmetic),
            Element::Float(_) if is_mve => (!processor.has("mve.fp")).then_some(Lack::Arithmetic),
            Element::Float(_) => Some(Lack::ExactArithmetic),
            Element::Integer(_) => None,
        }
    }

    fn divides_floats(&self) -> bool {
        false
    }

    fn predicates_tails(&self, processor: &Processor) -> bool {
        processor.has("mve")
    }

    fn closes_tail_predicated_loop(&self, instruction: &Instruction) -> bool {
        instruction.mnemonic == "letp"
    }

    fn closes_hardware_loop(&self, instruction: &Instruction) -> bool {
        matches!(instruction.mnemonic, "le" | "letp")
    }

    fn copy<'t>(&self, instruction: &Instruction<'t>) -> Option<[&'t str; 2]> {
        match (instruction.mnemonic, &instruction.words().collect::<Vec<_>>()[..]) {
            ("vmov", &[to, from]) if is_register(to, 'q') && is_register(from, 'q') => {
                Some([to, from])
            }
            ("vorr", &[to, from, same]) if from == same => Some([to, from]),
            _ => None,
        }
    }

    fn tuple<'t>(&self, instruction: &Instruction<'t>) -> Vec<&'t str> {
        const QUADS: [&str; 16] = [
            "q0", "q1", "q2", "q3", "q4", "q5", "q6", "q7", "q8", "q9", "q10", "q11", "q12", "q13",
            "q14", "q15",
        ];
        let takes_tuple = ["vst", "vtb"].iter().any(|it| instruction.mnemonic.starts_with(it));
        let list = instruction.operands.split(['{', '}']).nth(1).filter(|_| takes_tuple);
        let members: Vec<_> = list.into_iter().flat_map(|list| list.split(", ")).collect();
        // NEON lists halves, and copies whole registers.
        let whole = |half: &&str| QUADS.get(half.strip_prefix('d')?.parse::<usize>().ok()? / 2);
        let mut wholes: Vec<&str> = members.iter().filter_map(whole).copied().collect();
        wholes.dedup();
        if members.len() < 2 || wholes.len() == 1 { vec![] } else { [members, wholes].concat() }
    }
}
