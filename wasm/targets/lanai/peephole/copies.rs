//! The clean-ups of copies that every target gets: skip a copy of a copy, and drop a repeat.

use std::collections::{BTreeSet, HashMap};

use passlens_base::trace::Reason;
use passlens_isa::{SubRegIndex, op};
use passlens_mir::{Function, InstId, Operand, Reg, VReg, print_reg};
use passlens_pass::Context;

use super::copy_source::{Value, earlier_source, part_at};
use super::reserved_copies::ReservedCopies;
use super::rules;

pub const DISABLE_ADVANCED: &str = "disable-adv-copy-opt";

pub struct Copies {
    /// Whether the instructions that build and split registers count as copies.
    advanced: bool,
    reserved: ReservedCopies,
    /// The block's first copy of each source that cannot change.
    first_copies: HashMap<(Reg, Option<SubRegIndex>), InstId>,
    /// Registers that have gained uses, so that their kill flags can no longer be trusted.
    extended: BTreeSet<VReg>,
}

impl Copies {
    pub fn new(function: &Function, context: &Context) -> Self {
        Self {
            advanced: !context.options.switch(DISABLE_ADVANCED, false),
            reserved: ReservedCopies::new(function, context),
            first_copies: HashMap::new(),
            extended: BTreeSet::new(),
        }
    }

    pub fn enter_block(&mut self) {
        self.first_copies = HashMap::new();
        self.reserved.enter_block();
    }

    /// Takes in the next instruction of the block, and may rewrite or remove it.
    pub fn visit(&mut self, function: &mut Function, inst: InstId, context: &mut Context) {
        let is_copy = function[inst].opcode == op::COPY;
        if !is_copy {
            self.reserved.note_clobbers(&function[inst], inst);
        }
        let is_done = self.skip_earlier_copies(function, inst, context);
        if is_copy && !is_done && !self.drop_repeat(function, inst, context) {
            self.reserved.visit_copy(function, inst, context);
        }
    }

    pub fn clear_outdated_kills(self, function: &mut Function) {
        self.extended.into_iter().for_each(|reg| function.clear_kill_flags(reg));
    }

    fn skip_earlier_copies(
        &mut self,
        function: &mut Function,
        inst: InstId,
        context: &mut Context,
    ) -> bool {
        let inputs = match function[inst].opcode {
            op::COPY => 1..2,
            op::EXTRACT_SUBREG if self.advanced => 1..2,
            op::INSERT_SUBREG if self.advanced => 2..3,
            op::REG_SEQUENCE if self.advanced => 1..function[inst].operands.len(),
            _ => return false,
        };
        let mut changed = false;
        for index in inputs.step_by(2) {
            if let Some(reason) = self.skip_earlier_copy(function, inst, index) {
                context.reason(reason);
                changed = true;
            }
        }
        changed
    }

    fn skip_earlier_copy(
        &mut self,
        function: &mut Function,
        id: InstId,
        index: usize,
    ) -> Option<Reason> {
        let inst = &function[id];
        let (result, input, part) =
            (Value::at(inst, 0)?, Value::at(inst, index)?, part_at(inst, index + 1));
        let (destination, value) = match inst.opcode {
            op::EXTRACT_SUBREG => (result, input.narrowed(part)?),
            _ => (result.narrowed(part)?, input),
        };
        let (source, skipped) = earlier_source(function, value, destination, self.advanced)?;
        if let Some(part) = source.part {
            function
                .constrain_class(source.reg, function.class_of(source.reg)?.with_sub_reg(part)?)?;
        }
        let [result, old, new] =
            [result, input, source].map(|value| print_reg(function, value.reg));
        let message = format!(
            "`{old}` only passes on the value of `{new}`, so `{result}` now takes it from \
                there, and no use of `{new}` stays `killed`."
        );
        read_from(function, id, index, source);
        self.extended.insert(source.reg);
        Some(Reason::applied(&rules::COPY_EARLIER_SOURCE, message).about([id, skipped]))
    }

    fn drop_repeat(
        &mut self,
        function: &mut Function,
        copy: InstId,
        context: &mut Context,
    ) -> bool {
        let Some((first, repeated, kept)) = self.first_copy_like(function, copy) else {
            return false;
        };
        let [source, repeated_name, kept_name] =
            [function[copy].reg_at(1), repeated.into(), kept.into()]
                .map(|reg| print_reg(function, reg));
        let same_class = function.class_of(repeated) == function.class_of(kept);
        let reason = if same_class {
            function.remove(copy);
            function.replace_uses(repeated, kept);
            self.extended.insert(kept);
            let message = format!(
                "`{kept_name}` is already a copy of `{source}`, so it replaces \
                    `{repeated_name}`, and no use of it stays `killed`."
            );
            Reason::applied(&rules::COPY_REPEATED, message)
        } else {
            Reason::declined(
                &rules::COPY_OTHER_CLASS,
                format!(
                    "The second copy of `{source}` stays: `{repeated_name}` is not of the same \
                    class as `{kept_name}`."
                ),
            )
        };
        context.reason(reason.about([copy, first]));
        same_class
    }

    /// An earlier copy of the same source, with the results of `copy` and of that one.
    fn first_copy_like(
        &mut self,
        function: &Function,
        copy: InstId,
    ) -> Option<(InstId, VReg, VReg)> {
        let (result, source) = (function[copy].reg_at(0).virt()?, function[copy].reg_operand(1)?);
        let is_stable = source.reg.phys().is_none_or(|reg| self.reserved.is_constant(reg));
        let key = is_stable.then_some((source.reg, source.sub_reg))?;
        let first =
            Some(*self.first_copies.entry(key).or_insert(copy)).filter(|&first| first != copy)?;
        Some((first, result, function[first].reg_at(0).virt()?))
    }
}

fn read_from(function: &mut Function, inst: InstId, index: usize, source: Value) {
    let inst = &mut function[inst];
    let extracts = inst.opcode == op::EXTRACT_SUBREG;
    if let Some(operand) = inst.reg_operand_mut(index) {
        operand.set_reg(source.reg);
        operand.sub_reg = source.part.filter(|_| !extracts);
    }
    if extracts && source.part.is_none() {
        inst.opcode = op::COPY;
        inst.operands.retain(|operand| !matches!(operand, Operand::SubRegIndex(_)));
    }
}
