//! Simplifies an instruction whose result is not constant, but one of whose operands is.

use crate::hexagon::op;
use passlens_base::trace::{Reason, Rule};
use passlens_isa::op as generic;
use passlens_mir::{At, Inst, InstId, RegFlags, RegOperand, VReg};
use passlens_pass::Refusal;

use super::Rewriter;
use crate::hexagon::rules;

/// The operands of `M2_maci`: `result = sum + a * b`.
const SUM: usize = 1;
const FACTORS: [usize; 2] = [2, 3];

impl Rewriter<'_> {
    pub(super) fn simplify_operands(&mut self, inst: InstId, result: VReg) -> Result<(), Refusal> {
        let mut inputs = self.inputs(inst);
        let other = |side: usize| 3 - side;
        match inputs.inst.opcode {
            op::M2_maci => {
                match FACTORS.into_iter().find(|&factor| inputs.cell(factor).is_zero()) {
                    Some(zero) => self.forward(
                        inst,
                        result,
                        SUM,
                        (&rules::OPERAND_MULTIPLY_BY_ZERO, zero, "zero"),
                    ),
                    None => self.use_immediate_factor(inst, result),
                }
            }
            op::A2_and => {
                // A quirk of LLVM's `rewriteHexConstUses`: it tries only the first operand that is
                // a constant.
                let mask =
                    [1, 2].into_iter().find_map(|side| Some((side, inputs.cell(side).single()?)));
                mask.filter(|(_, mask)| mask.signed() == -1).map_or(Ok(()), |(side, _)| {
                    self.forward(
                        inst,
                        result,
                        other(side),
                        (&rules::OPERAND_AND_WITH_ONES, side, "all ones"),
                    )
                })
            }
            op::A2_or => [1, 2].into_iter().find(|&side| inputs.cell(side).is_zero()).map_or(
                Ok(()),
                |side| {
                    self.forward(
                        inst,
                        result,
                        other(side),
                        (&rules::OPERAND_OR_WITH_ZERO, side, "zero"),
                    )
                },
            ),
            _ => Ok(()),
        }
    }

    /// The result equals the operand at `index`, because the one at `neutral` has that value.
    fn forward(
        &mut self,
        inst: InstId,
        result: VReg,
        index: usize,
        (rule, neutral, value): (&Rule, usize, &str),
    ) -> Result<(), Refusal> {
        let source = self.source(inst, index)?;
        let (holder, copy) = match (source.sub_reg, source.reg.virt()) {
            (None, Some(reg)) => (reg, None),
            (None, None) => {
                let (opcode, name) =
                    (self.function[inst].opcode.name(), self.operand_name(inst, index));
                return Err(Refusal(format!(
                    "`{opcode}` would be replaced by the physical register `{name}`, on which LLVM \
                     asserts"
                )));
            }
            (Some(_), _) => {
                let copy = self.function.derive(inst, generic::COPY);
                let (reg, copy) =
                    self.define_before(inst, result, |reg| copy.def(reg).operand(source))?;
                (reg, Some(copy))
            }
        };
        self.function.replace_uses(result, holder);
        self.function.clear_kill_flags(holder);
        let [neutral, source] = [neutral, index].map(|index| self.operand_name(inst, index));
        let message = format!(
            "`{neutral}` is {value}, so `{}` equals `{source}`, which its uses now read.",
            self.name(result)
        );
        self.note(inst, Reason::applied(rule, message).about(copy));
        Ok(())
    }

    fn use_immediate_factor(&mut self, inst: InstId, result: VReg) -> Result<(), Refusal> {
        let [a, b] = FACTORS;
        let mut inputs = self.inputs(inst);
        let constant = |(known, other)| Some((known, other, inputs.cell(known).single()?.signed()));
        let Some((known, other, factor)) = [(b, a), (a, b)].into_iter().find_map(constant) else {
            return Ok(());
        };
        let finding = format!("`{}` is always {factor}", self.operand_name(inst, known));
        if i8::try_from(factor).is_err() {
            let reason = Reason::declined(
                &rules::OPERAND_FACTOR_TOO_LARGE,
                format!(
                    "{finding}, but `M2_maci` stays: LLVM makes an immediate only of a signed \
                    8-bit factor."
                ),
            );
            self.note(inst, reason);
            return Ok(());
        }
        let opcode = if factor < 0 { op::M2_macsin } else { op::M2_macsip };
        let (start, sources) = (
            self.function.derive(inst, opcode),
            [self.source(inst, SUM)?, self.source(inst, other)?],
        );
        let (product, new) = self.define_before(inst, result, |reg| {
            start.def(reg).operands(sources).imm(factor.abs())
        })?;
        self.function.replace_uses(result, product);
        let message = format!(
            "{finding}, so a new `{}` multiplies by an immediate, and replaces `{}`.",
            opcode.name(),
            self.name(result)
        );
        self.note(inst, Reason::applied(&rules::OPERAND_IMMEDIATE_FACTOR, message).about([new]));
        Ok(())
    }

    /// An operand for a new instruction. The old one stays below it, so nothing is killed here.
    fn source(&self, inst: InstId, index: usize) -> Result<RegOperand, Refusal> {
        let inst = &self.function[inst];
        let operand = inst.reg_operand(index).ok_or_else(|| {
            Refusal(format!("operand {index} of `{}` is not a register", inst.opcode.name()))
        })?;
        Ok(RegOperand { flags: operand.flags - RegFlags::KILL, ..*operand })
    }

    /// Inserts the definition of a new register that is of the class of `result`.
    fn define_before(
        &mut self,
        inst: InstId,
        result: VReg,
        definition: impl FnOnce(VReg) -> Inst,
    ) -> Result<(VReg, InstId), Refusal> {
        let class = self.function.class_of(result);
        let class = class
            .ok_or_else(|| Refusal(format!("`{}` has no register class", self.name(result))))?;
        let reg = self.function.new_vreg(class);
        Ok((reg, self.function.insert(At::Before(inst), definition(reg))))
    }
}
