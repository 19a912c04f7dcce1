//! What the survey has to know of a vector unit. Each family is one file, and one row of [`of`].

mod aarch64;
mod arm;
mod riscv;
mod x86;

use crate::read::assembly::Instruction;
use crate::read::locations::number_after;

/// The families that have verdicts, as a message lists them.
pub const NAMES: &str = "Arm, AArch64, RISC-V and x86";

pub fn of(triple: &str) -> Option<&'static dyn Unit> {
    let all: [&'static dyn Unit; 4] = [&aarch64::AArch64, &arm::Arm, &riscv::RiscV, &x86::X86];
    let architecture = triple.split('-').next()?;
    all.into_iter().find(|unit| unit.is_named_by(architecture))
}

/// What an instruction does with vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Nothing, or what scalar code does too: a copy of a register, or a move of one lane.
    Scalar,
    Memory,
    Arithmetic,
}

/// The type of a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Integer(u32),
    Float(u32),
}

/// Why the vectoriser cannot use the unit for a type.
pub enum Lack {
    Arithmetic,
    /// The unit has it, but not as IEEE 754 asks.
    ExactArithmetic,
}

pub trait Unit: Sync {
    fn is_named_by(&self, architecture: &str) -> bool;

    /// `None` if this processor has no vectors.
    fn name(&self, processor: &Processor) -> Option<&'static str>;

    fn work(&self, instruction: &Instruction) -> Work;

    /// A processor that `llvm-mca` can time, for one that it cannot.
    fn stand_in(&self, processor: &Processor) -> &'static str;

    fn lacks(&self, _: &Processor, _: Element) -> Option<Lack> {
        None
    }

    fn divides_integers(&self, _: &Processor) -> bool {
        false
    }

    /// Whether it also takes their square roots.
    fn divides_floats(&self) -> bool {
        true
    }

    fn predicates_tails(&self, _: &Processor) -> bool {
        false
    }

    fn closes_tail_predicated_loop(&self, _: &Instruction) -> bool {
        false
    }

    fn closes_hardware_loop(&self, _: &Instruction) -> bool {
        false
    }

    /// The destination and the source of a copy between vector registers.
    fn copy<'t>(&self, _: &Instruction<'t>) -> Option<[&'t str; 2]> {
        None
    }

    /// The registers that an instruction has to find in a row.
    fn tuple<'t>(&self, _: &Instruction<'t>) -> Vec<&'t str> {
        vec![]
    }

    /// Whether it sets a mode on which the timing of later instructions depends.
    fn sets_mode(&self, _: &Instruction) -> bool {
        false
    }

    /// What `llvm-mca` has to be told before it reads this code.
    fn directive(&self, _code: &[String]) -> &'static str {
        ""
    }

    /// The value of `-fveclib` that brings vector forms of `sinf` and its like.
    fn library(&self, _triple: &str) -> Option<&'static str> {
        None
    }
}

/// What a function is compiled for, as the text of its attribute group.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Processor(pub std::rc::Rc<str>);

impl Processor {
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.0.split_once(&format!("\"{key}\"=\""))?.1.split('"').next()
    }

    pub fn has(&self, feature: &str) -> bool {
        let mut features = self.attribute("target-features").unwrap_or_default().split(',');
        features.any(|it| it.strip_prefix('+') == Some(feature))
    }

    pub fn least_vscale(&self) -> u32 {
        number_after(&self.0, "vscale_range(").unwrap_or(1)
    }
}

/// Whether `word` is a register of this bank, such as `q3`, or `v3.4s` with its arrangement.
fn is_register(word: &str, bank: char) -> bool {
    let number = word.strip_prefix(bank).and_then(|rest| rest.split('.').next());
    number.is_some_and(|number| number.parse::<u8>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::Work::{Arithmetic, Memory, Scalar};
    use super::*;

    #[test]
    fn scalar_code_in_vector_registers_is_no_vector_work() {
        let cases = [
            ("x86_64", "vaddss (%rdi), %xmm0, %xmm0", Scalar),
            ("x86_64", "vmovaps %xmm1, %xmm0", Scalar),
            ("x86_64", "vxorps %xmm0, %xmm0, %xmm0", Scalar),
            ("x86_64", "cvtsi2sd %eax, %xmm0", Scalar),
            ("x86_64", "vpmaxsd %ymm1, %ymm0, %ymm0", Arithmetic),
            ("x86_64", "vmovups %ymm0, (%rdi)", Memory),
            ("x86_64", "movups xmm0, xmmword ptr [rdi]", Memory),
            ("aarch64", "fadd s0, s0, s1", Scalar),
            ("aarch64", "mov v0.16b, v1.16b", Scalar),
            ("aarch64", "fmul s0, s1, v2.s[1]", Scalar),
            ("aarch64", "fmla v2.4s, v0.4s, v1.s[0]", Arithmetic),
            ("arm64", "add.4s v0, v1, v2", Arithmetic),
            ("aarch64", "ldr z3, [x13, #1, mul vl]", Memory),
            ("thumbv8.1m.main", "vadd.f64 d0, d1, d2", Scalar),
            ("thumbv8.1m.main", "vmov q0[2], q0[0], r7, r6", Scalar),
            ("thumbv8.1m.main", "vldrwt.u32 q3, [r0], #16", Memory),
            ("armv7", "vadd.i16 d16, d17, d18", Arithmetic),
            ("armv7", "vcvt.f32.f64 s0, d16", Scalar),
            ("riscv64", "vsetvli a6, a2, e32, m2, ta, ma", Scalar),
            ("riscv64", "vsll.vi v8, v8, 1", Arithmetic),
            ("riscv64", "vse32.v v10, (a4)", Memory),
        ];
        for (triple, text, work) in cases {
            assert_eq!(of(triple).unwrap().work(&Instruction::new(text, "")), work, "{text}");
        }
    }
}
