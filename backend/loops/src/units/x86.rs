//! SSE and AVX, in either syntax. Scalar floats live in the same registers.

use super::{Element, Lack, Processor, Unit, Work};
use crate::read::assembly::Instruction;

pub struct X86;

impl Unit for X86 {
    fn is_named_by(&self, architecture: &str) -> bool {
        architecture.starts_with("x86_64")
            || matches!(architecture, "i386" | "i486" | "i586" | "i686")
    }

    fn name(&self, processor: &Processor) -> Option<&'static str> {
        let all = [("avx512f", "AVX-512"), ("avx2", "AVX2"), ("avx", "AVX"), ("sse", "SSE")];
        all.iter().find(|it| processor.has(it.0)).map(|it| it.1)
    }

    fn work(&self, instruction: &Instruction) -> Work {
        let name = instruction.mnemonic.strip_prefix('v').unwrap_or(instruction.mnemonic);
        let is_vector = |word: &&str| {
            let register = word.trim_start_matches('%');
            register.get(1..3) == Some("mm") && register[3..].parse::<u8>().is_ok()
        };
        let registers: Vec<&str> = instruction.words().filter(is_vector).collect();
        let has_memory = instruction.operands.contains(['(', '[']);
        let is_on_one_float = !name.starts_with('p')
            && (name.ends_with("ss") || name.ends_with("sd") || name.ends_with("sh"))
            || ["ss2", "sd2", "si2", "sh2"].iter().any(|it| name.contains(it));
        let moves_a_lane = matches!(name, "movd" | "movq" | "movw")
            || ["pinsr", "pextr", "insertps", "extractps"].iter().any(|it| name.starts_with(it));
        let clears =
            name.contains("xor") && !has_memory && registers.windows(2).all(|it| it[0] == it[1]);
        let moves = name.contains("mov") || name.contains("gather") || name.contains("scatter");
        match () {
            _ if registers.is_empty() || is_on_one_float || moves_a_lane || clears => Work::Scalar,
            _ if moves && has_memory => Work::Memory,
            _ if ["mova", "movu", "movdq"].iter().any(|it| name.starts_with(it)) => Work::Scalar,
            _ => Work::Arithmetic,
        }
    }

    fn stand_in(&self, _: &Processor) -> &'static str {
        "skylake"
    }

    fn lacks(&self, _: &Processor, element: Element) -> Option<Lack> {
        matches!(element, Element::Integer(65..) | Element::Float(65..)).then_some(Lack::Arithmetic)
    }

    fn directive(&self, code: &[String]) -> &'static str {
        if code.iter().any(|line| line.contains('%')) { "" } else { ".intel_syntax noprefix" }
    }

    fn library(&self, triple: &str) -> Option<&'static str> {
        (triple.starts_with("x86_64") && triple.ends_with("linux-gnu")).then_some("libmvec")
    }
}
