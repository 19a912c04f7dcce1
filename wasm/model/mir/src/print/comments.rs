//! The comments that explain an immediate: a target's own, and inline assembly's words.

use super::Printer;
use crate::{AsmGroup, Change, Inst, rules_of};

const ASM_PROPERTIES: [(i64, &str); 6] = [
    (1, "sideeffect"),
    (8, "mayload"),
    (16, "maystore"),
    (32, "isconvergent"),
    (2, "alignstack"),
    (64, "unwind"),
];
const INTEL_DIALECT: i64 = 4;

const MEMORY_CONSTRAINTS: [&str; 29] = [
    "?", "es", "i", "k", "m", "o", "v", "A", "Q", "R", "S", "T", "Um", "Un", "Uq", "Us", "Ut",
    "Uv", "Uy", "X", "Z", "ZB", "ZC", "Zy", "p", "ZQ", "ZR", "ZS", "ZT",
];

impl Printer<'_> {
    pub(super) fn comment(&mut self, inst: &Inst, index: usize) {
        let Some(value) = inst.imm_at(index).filter(|_| self.has(Change::OperandComments)) else {
            return;
        };
        if !inst.is_inline_asm() {
            let rules = rules_of(inst.opcode.target());
            if let Some(comment) = rules.comment(inst.opcode, index, value) {
                self.out.extend([" /* ", &comment, " */"]);
            }
        } else if index == 1 {
            self.push(" /*");
            for (_, word) in ASM_PROPERTIES.iter().filter(|row| value & row.0 != 0) {
                self.out.extend([" ", word]);
            }
            self.push(if value & INTEL_DIALECT == 0 {
                " attdialect */"
            } else {
                " inteldialect */"
            });
        } else if let Some((_, group)) = inst.asm_groups().find(|group| group.0 == index) {
            self.asm_group(group);
        }
    }

    fn asm_group(&mut self, group: AsmGroup) {
        put!(self, " /* {}", group.kind());
        let class = group.class_number().zip(self.function.target);
        if let Some(class) = class.and_then(|(number, target)| target.class_by_number(number)) {
            put!(self, ":{}", class.llvm_name());
        }
        if let Some(code) = group.memory_constraint() {
            // LLVM 15 put `k` third.
            let code = code + u32::from(self.dialect.release() < 15 && code >= 3);
            put!(self, ":{}", MEMORY_CONSTRAINTS.get(code as usize).unwrap_or(&"?"));
        }
        if let Some(def) = group.tied_to() {
            put!(self, " tiedto:${def}");
        }
        self.push(if group.may_be_folded() { " foldable */" } else { " */" });
    }
}
