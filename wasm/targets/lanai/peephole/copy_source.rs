//! Follows a value back through copies, to an earlier register that holds it too.

use std::iter::successors;

use passlens_isa::{RegClass, SubRegIndex, op};
use passlens_mir::{Function, Inst, InstId, Operand, VReg};

/// A virtual register, or a part of one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value {
    pub reg: VReg,
    pub part: Option<SubRegIndex>,
}

impl Value {
    pub fn at(inst: &Inst, index: usize) -> Option<Self> {
        let operand = inst.reg_operand(index)?;
        Some(Self { reg: operand.reg.virt()?, part: operand.sub_reg })
    }

    /// An operand that is not `undef`.
    fn defined_at(inst: &Inst, index: usize) -> Option<Self> {
        Self::at(inst, index).filter(|_| inst.reg_operand(index).is_some_and(|o| !o.is_undef()))
    }

    pub fn narrowed(self, part: Option<SubRegIndex>) -> Option<Self> {
        // Lanai's one sub-register has no parts of its own.
        (self.part.is_none() || part.is_none()).then_some(Self { part: self.part.or(part), ..self })
    }
}

pub fn part_at(inst: &Inst, index: usize) -> Option<SubRegIndex> {
    if let Operand::SubRegIndex(part) = inst.operands.get(index)? { Some(*part) } else { None }
}

/// The nearest earlier holder of `value` that can share a register with `destination`, and the
/// instruction that is thus skipped. Without `advanced`, only plain copies are followed.
pub fn earlier_source(
    function: &Function,
    value: Value,
    destination: Value,
    advanced: bool,
) -> Option<(Value, InstId)> {
    let step = |value: Value| {
        let definition = function.def_of(value.reg)?;
        let inst = &function[definition];
        let source = input_that_holds(function, inst, value.part);
        Some((source.filter(|_| advanced || inst.opcode == op::COPY)?, definition))
    };
    // Unreachable code may copy in a circle.
    let mut chain =
        successors(step(value), |&(source, _)| step(source)).take(function.vregs().len());
    let found = chain.find(|&(source, _)| can_share_a_register(function, destination, source));
    found.filter(|(source, _)| source.reg != value.reg)
}

/// The input of a copy-like instruction that ends up in `part` of its result.
fn input_that_holds(function: &Function, inst: &Inst, part: Option<SubRegIndex>) -> Option<Value> {
    let inserted_at =
        |index| Value::defined_at(inst, index).filter(|_| part_at(inst, index + 1) == part);
    match inst.opcode {
        op::COPY => Value::defined_at(inst, 1)?.narrowed(part).filter(|source| {
            let class = function.class_of(source.reg);
            part.is_none_or(|part| {
                class.is_some_and(|class| class.with_sub_reg(part) == Some(class))
            })
        }),
        op::REG_SEQUENCE => (1..inst.operands.len()).step_by(2).find_map(inserted_at),
        op::INSERT_SUBREG => inserted_at(2),
        op::SUBREG_TO_REG => inserted_at(2)?.narrowed(part),
        op::EXTRACT_SUBREG if part.is_none() => {
            Value::defined_at(inst, 1)?.narrowed(part_at(inst, 2))
        }
        op::PHI if inst.operands.len() == 3 => Value::defined_at(inst, 1),
        _ => None,
    }
}

fn can_share_a_register(function: &Function, a: Value, b: Value) -> bool {
    let common = |a_class: RegClass, b_class: RegClass| match (a.part, b.part) {
        (Some(part), None) => a_class.matching_super_class(b_class, part),
        (None, Some(part)) => b_class.matching_super_class(a_class, part),
        _ => a_class.common_sub_class(b_class),
    };
    let classes = function.class_of(a.reg).zip(function.class_of(b.reg));
    classes.and_then(|(a_class, b_class)| common(a_class, b_class)).is_some()
}
