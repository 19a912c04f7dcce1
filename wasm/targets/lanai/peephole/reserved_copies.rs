//! Copies of registers that the allocator never hands out, such as `$r0` and `$sp`.

use std::collections::{BTreeMap, HashMap, HashSet};

use passlens_analysis::Reserved;
use passlens_base::trace::Reason;
use passlens_isa::PhysReg;
use passlens_mir::{Function, Inst, InstId, Reg, print_reg};
use passlens_pass::Context;

use super::rules;

pub const DISABLE: &str = "disable-non-allocatable-phys-copy-opt";

pub struct ReservedCopies {
    drops_restores: bool,
    unallocatable: HashSet<PhysReg>,
    /// How often the function defines each physical register.
    definitions: HashMap<PhysReg, usize>,
    saves: BTreeMap<PhysReg, Save>,
}

/// A copy of a reserved register into a virtual one.
struct Save {
    copy: InstId,
    /// The first instruction since then that may have changed the reserved register.
    clobber: Option<InstId>,
}

impl ReservedCopies {
    pub fn new(function: &Function, context: &Context) -> Self {
        let mut definitions = HashMap::new();
        let operands = function.all_insts().flat_map(|inst| function[inst].defs());
        for reg in operands.filter_map(|operand| operand.reg.phys()) {
            *definitions.entry(reg).or_default() += 1;
        }
        let reserved = Reserved::new(function, context.subtarget);
        let is_unallocatable =
            |&reg: &PhysReg| reserved.contains(reg) || !reg.is_in_allocatable_class();
        Self {
            drops_restores: !context.options.switch(DISABLE, false),
            unallocatable: crate::lanai::TARGET.regs().filter(is_unallocatable).collect(),
            definitions,
            saves: BTreeMap::new(),
        }
    }

    pub fn enter_block(&mut self) {
        self.saves.clear();
    }

    /// Whether neither the function nor the allocator will ever write the register.
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        let is_unwritten = |reg| self.definitions.get(reg).is_none_or(|&count| count == 0);
        reg.aliases()
            .iter()
            .chain([&reg])
            .all(|reg| self.unallocatable.contains(reg) && is_unwritten(reg))
    }

    pub fn note_clobbers(&mut self, inst: &Inst, id: InstId) {
        let is_opaque = !inst.is_position() && (inst.is_inline_asm() || inst.has_side_effects());
        for (&reg, save) in &mut self.saves {
            // A quirk of LLVM's `PeepholeOptimizer::foldRedundantNAPhysCopy`: it goes by a
            // register's name, so `$sp` and its alias `$r4` count as two registers.
            if is_opaque || inst.clobbers(reg) || inst.defs().any(|operand| operand.reg == reg) {
                save.clobber.get_or_insert(id);
            }
        }
    }

    pub fn visit_copy(&mut self, function: &mut Function, copy: InstId, context: &mut Context) {
        match (function[copy].reg_at(0), function[copy].reg_at(1)) {
            (Reg::Virt(_), Reg::Phys(reg))
                if self.drops_restores
                    && self.unallocatable.contains(&reg)
                    && self.saves.get(&reg).is_none_or(|save| save.clobber.is_some()) =>
            {
                self.saves.insert(reg, Save { copy, clobber: None });
            }
            (Reg::Phys(reg), Reg::Virt(_)) => {
                if let Some(reason) = self.drop_restore(function, copy, reg) {
                    context.reason(reason);
                }
            }
            _ => {}
        }
    }

    fn drop_restore(
        &mut self,
        function: &mut Function,
        copy: InstId,
        reg: PhysReg,
    ) -> Option<Reason> {
        let save = self.saves.get_mut(&reg)?;
        let value = function[copy].reg_at(1);
        if function[save.copy].reg_at(0) != value {
            save.clobber.get_or_insert(copy);
            return None;
        }
        let [name, value] = [reg.into(), value].map(|reg| print_reg(function, reg));
        if let Some(clobber) = save.clobber {
            let culprit = function[clobber].opcode.name();
            let reason = Reason::declined(
                &rules::COPY_RESTORE_NEEDED,
                format!(
                    "The copy back to `{name}` stays: `{culprit}` may have changed `{name}` \
                    since it was saved in `{value}`."
                ),
            )
            .with_remedy(format!(
                "Nothing between the two copies may write `{name}` or have side effects."
            ));
            return Some(reason.about([copy, clobber, save.copy]));
        }
        function.remove(copy);
        self.definitions.entry(reg).and_modify(|count| *count -= 1);
        let message =
            format!("`{name}` still holds what was saved in `{value}`, so the copy back goes.");
        Some(Reason::applied(&rules::COPY_NEEDLESS_RESTORE, message).about([copy, save.copy]))
    }
}
