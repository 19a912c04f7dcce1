//! The table that drives instruction selection.
//!
//! A row is a tree of [operations](crate::arm::codegen::graph::Op), and the instructions that compute it:
//!
//! ```text
//! ("add(a, {s}shr(b, #right))", "VSRA{s}{t} a b right")
//! ```
//!
//! In the tree, a name is a value in a register (`a:16` if its lanes must have 16 bits), `#kind`
//! is a constant that an [immediate](immediate) can encode, `@p` is a stack object, and `_` is
//! anything. `{s}` makes two
//! rows, one with `s` and one with `u`. In an opcode's name, `{…}` spells a [type](template): that
//! of the result, or `{a.…}` that of `a`. Results, `always` predicates and optional definitions
//! are implied; `?cond` is a predicate, and `x = …;` computes a temporary.
//!
//! The largest tree wins, and then the first row. A row applies only if its opcodes exist and
//! their operands have the size of the values, which is what limits it to the types NEON has.

pub mod immediate;
mod matching;
mod neon;
mod parse;
mod scalar;
mod template;

use crate::arm::ArmSubtarget;
use std::sync::LazyLock;

pub use matching::{Argument, Match, Matcher};
use parse::Pattern;
use passlens_isa::Subtarget;
use rustc_hash::FxHashMap;

use crate::arm::codegen::graph::{Elem, Op, Ty};

type Row = (&'static str, &'static str);

/// Takes the type of the result or, if there is none, of the first argument.
type Guard = fn(Ty, &Subtarget) -> bool;

const GROUPS: &[(Guard, &[Row])] = &[
    (|ty, _| ty == Ty::Word, scalar::WORD),
    (|ty, cpu| ty == Ty::Word && !cpu.is_thumb(), scalar::ARM),
    (|ty, cpu| ty == Ty::Word && cpu.is_thumb(), scalar::THUMB),
    (|ty, cpu| ty == Ty::Word && cpu.has("v6"), scalar::V6),
    (|ty, cpu| ty == Ty::Word && cpu.has("v6t2"), scalar::V6T2),
    (|ty, cpu| ty == Ty::Word && !cpu.has("v6"), scalar::BEFORE_V6),
    (|ty, cpu| ty == Ty::Word && can_divide(cpu), scalar::DIVIDE),
    (|ty, _| matches!(ty, Ty::Float(_)), scalar::FLOAT),
    (|ty, _| ty == Ty::Float(32), scalar::S_REGISTER),
    (|ty, _| ty.bits() == 64, neon::D_REGISTER),
    (|ty, _| ty == Elem::int(32).d(), neon::WORD_PAIR),
    (|ty, _| matches!(ty, Ty::Vector(..)), neon::ANY_VECTOR),
    (|ty, _| matches!(ty, Ty::Vector(elem, _) if !elem.float), neon::INTEGER_VECTOR),
    (|ty, _| matches!(ty, Ty::Vector(elem, _) if elem.float && elem.bits < 64), neon::FLOAT_VECTOR),
];

fn can_divide(cpu: &Subtarget) -> bool {
    cpu.has(if cpu.is_thumb() { "hwdiv" } else { "hwdiv-arm" })
}

/// The patterns for each root, in the order in which they are tried.
static TABLE: LazyLock<FxHashMap<&'static str, Vec<Pattern>>> = LazyLock::new(|| {
    let mut table: FxHashMap<_, Vec<Pattern>> = FxHashMap::default();
    for &(guard, rows) in GROUPS {
        for pattern in rows.iter().flat_map(|&row| Pattern::of_row(guard, row)) {
            table.entry(pattern.root().name()).or_default().push(pattern);
        }
    }
    for patterns in table.values_mut() {
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.size()));
    }
    table
});

/// The operation of `llvm.arm.neon.NAME`, if a pattern selects it.
pub fn intrinsic(name: &str) -> Option<Op> {
    TABLE.get(name).map(|patterns| patterns[0].root()).filter(|op| matches!(op, Op::Neon(_)))
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn every_row_spells_an_opcode_for_some_type() {
        crate::install();
        let elems = [8, 16, 32, 64].map(Elem::int).into_iter().chain([16, 32].map(Elem::float));
        let scalars = [Ty::Word, Ty::Float(32), Ty::Float(64)];
        let types: Vec<_> = elems.flat_map(|elem| [elem.d(), elem.q()]).chain(scalars).collect();
        let cpus = [("arm", ""), ("armv8a", ""), ("thumbv8a", "")];
        let cpus = cpus.map(|(triple, cpu)| Subtarget::new(triple, cpu, "+neon").unwrap());
        for pattern in TABLE.values().flatten() {
            let spells = |ty: Ty, operand: Ty, cpu: &Subtarget| {
                let name = |step: &parse::Step| {
                    template::spell(step.opcode, ty, cpu.is_thumb(), |_| operand)
                };
                (pattern.guard)(ty, cpu)
                    && pattern
                        .steps
                        .iter()
                        .all(|step| crate::arm::TARGET.opcode(&name(step)).is_some())
            };
            let applies = cpus
                .iter()
                .any(|cpu| types.iter().any(|&ty| types.iter().any(|&of| spells(ty, of, cpu))));
            assert!(applies, "{}", pattern.text);
        }
    }
}
