//! NEON and SVE.

use super::{Element, Lack, Processor, Unit, Work, is_register};
use crate::read::assembly::Instruction;

pub struct AArch64;

impl Unit for AArch64 {
    fn is_named_by(&self, architecture: &str) -> bool {
        architecture.starts_with("aarch64") || architecture.starts_with("arm64")
    }

    fn name(&self, processor: &Processor) -> Option<&'static str> {
        [("sve", "SVE"), ("neon", "NEON")].iter().find(|it| processor.has(it.0)).map(|it| it.1)
    }

    fn work(&self, instruction: &Instruction) -> Work {
        let name = instruction.mnemonic.split('.').next().unwrap_or_default();
        let is_whole =
            |word: &str| "vzq".chars().any(|it| is_register(word, it)) && !word.contains('[');
        let moves_a_lane = instruction.operands.contains("}[");
        if !instruction.words().any(is_whole)
            || moves_a_lane
            || matches!(name, "mov" | "movi" | "fmov")
        {
            Work::Scalar
        } else if name.starts_with("ld") || name.starts_with("st") {
            Work::Memory
        } else {
            Work::Arithmetic
        }
    }

    fn stand_in(&self, _: &Processor) -> &'static str {
        "cortex-a510"
    }

    fn lacks(&self, _: &Processor, element: Element) -> Option<Lack> {
        matches!(element, Element::Integer(65..) | Element::Float(65..)).then_some(Lack::Arithmetic)
    }

    fn divides_integers(&self, processor: &Processor) -> bool {
        processor.has("sve")
    }

    fn copy<'t>(&self, instruction: &Instruction<'t>) -> Option<[&'t str; 2]> {
        let [to, from] = instruction.words().collect::<Vec<_>>()[..] else { return None };
        let is_whole =
            |word: &str| "vz".chars().any(|it| is_register(word, it)) && !word.contains('[');
        (instruction.mnemonic.starts_with("mov") && is_whole(to) && is_whole(from))
            .then(|| [to, from].map(without_arrangement))
    }

    fn tuple<'t>(&self, instruction: &Instruction<'t>) -> Vec<&'t str> {
        let list = instruction.operands.split(['{', '}']).nth(1);
        let list =
            list.filter(|list| list.contains(',') && !instruction.mnemonic.starts_with("ld"));
        list.into_iter().flat_map(|list| list.split(',')).map(without_arrangement).collect()
    }

    fn library(&self, triple: &str) -> Option<&'static str> {
        triple.ends_with("linux-gnu").then_some("libmvec")
    }
}

fn without_arrangement(register: &str) -> &str {
    register.trim().split('.').next().unwrap_or_default()
}
