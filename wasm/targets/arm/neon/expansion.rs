//! What both passes do with each pseudo: read its operands, and put real instructions in its place.

use passlens_base::trace::Reason;
use passlens_isa::{Opcode, PhysReg, SubRegIndex, Subtarget};
use passlens_mir::{
    At, BlockId, Function, Inst, InstId, Operand, RegFlags, RegOperand, close_bundle, print_reg,
};
use passlens_pass::{Context, Refusal};

pub type Outcome<T = Reason> = Result<T, Refusal>;

pub const EQUAL: i64 = 0;
pub const NOT_EQUAL: i64 = 1;
pub const ALWAYS: i64 = 14;

/// Runs `expand` on each instruction outside a bundle. It returns no reason for one that it skips.
pub fn expand_all(
    function: &mut Function,
    context: &mut Context,
    mut expand: impl FnMut(&mut Expansion) -> Outcome<Option<Reason>>,
) -> Outcome<()> {
    if let Some(reg) = function
        .all_insts()
        .find_map(|inst| function[inst].reg_operands().find_map(|operand| operand.reg.virt()))
    {
        let name = print_reg(function, reg);
        return Err(Refusal(format!(
            "the pass runs after register allocation, but `{name}` is virtual"
        )));
    }
    let blocks = function.blocks().iter();
    let heads = blocks.flat_map(|&block| function.top_level_insts(block));
    for id in heads.collect::<Vec<_>>() {
        let pseudo = function[id].clone();
        let subtarget = context.subtarget;
        let mut expansion =
            Expansion { function, subtarget, id, pseudo, made: vec![], stays: false };
        let Some(reason) = expand(&mut expansion)? else { continue };
        let Expansion { made, stays, .. } = expansion;
        if function.bundle(id).nth(1).is_some() {
            let name = function[id].opcode.name();
            return Err(Refusal(format!("`{name}` heads a bundle, and so cannot be expanded")));
        } else if !stays {
            function.remove(id);
        }
        context.reason(reason.about([id]).about(made));
    }
    Ok(())
}

pub struct Expansion<'a> {
    pub function: &'a mut Function,
    pub subtarget: &'a Subtarget,
    pub id: InstId,
    /// As it was before the expansion.
    pub pseudo: Inst,
    pub made: Vec<InstId>,
    stays: bool,
}

impl Expansion<'_> {
    pub fn name(&self) -> &'static str {
        self.pseudo.opcode.name()
    }

    pub fn refusal(&self, what_is_wrong: &str) -> Refusal {
        let place = self.pseudo.line.map(|line| format!(" on line {line}")).unwrap_or_default();
        Refusal(format!("`{}`{place} {what_is_wrong}", self.name()))
    }

    pub fn operand(&self, index: usize) -> Outcome<Operand> {
        let operand = self.pseudo.operands.get(index).cloned();
        operand.ok_or_else(|| self.refusal(&format!("has no operand {index}")))
    }

    pub fn operands(&self, range: std::ops::Range<usize>) -> Outcome<Vec<Operand>> {
        range.map(|index| self.operand(index)).collect()
    }

    /// A physical register, with its flags.
    pub fn reg(&self, index: usize) -> Outcome<(PhysReg, RegFlags)> {
        let operand = self.pseudo.reg_operand(index);
        let reg = operand.and_then(|operand| Some((operand.reg.phys()?, operand.flags)));
        reg.ok_or_else(|| self.refusal(&format!("needs a register as operand {index}")))
    }

    pub fn imm(&self, index: usize) -> Outcome<i64> {
        let value = self.pseudo.imm_at(index);
        value.ok_or_else(|| self.refusal(&format!("needs an immediate as operand {index}")))
    }

    pub fn part(&self, reg: PhysReg, index: SubRegIndex) -> Outcome<PhysReg> {
        let lacks = || self.refusal(&format!("needs `{}` of {}", index.name(), self.spell(reg)));
        reg.sub_reg(index).ok_or_else(lacks)
    }

    /// Starts an instruction that comes from the pseudo.
    pub fn start(&self, opcode: Opcode) -> Inst {
        self.function.derive(self.id, opcode)
    }

    pub fn emit(&mut self, inst: Inst) -> InstId {
        let id = self.function.insert(At::Before(self.id), inst);
        self.made.push(id);
        id
    }

    pub fn emit_all(&mut self, insts: impl IntoIterator<Item = Inst>) {
        insts.into_iter().for_each(|inst| _ = self.emit(inst));
    }

    pub fn append(&mut self, block: BlockId, inst: Inst) {
        self.made.push(self.function.insert(At::End(block), inst));
    }

    /// Bundles `first` and what was emitted after it.
    pub fn bundle_from(&mut self, first: InstId) {
        self.made.push(close_bundle(self.function, first, Some(self.id)));
    }

    /// Makes new blocks after the pseudo's, which then leads to the first. The last takes all that
    /// follows the pseudo.
    pub fn split_block<const N: usize>(&mut self) -> [BlockId; N] {
        let function = &mut *self.function;
        let original = function.block_of(self.id);
        let mut last = original;
        let blocks = [(); N].map(|()| {
            let block = function.add_block();
            function.move_block_after(block, std::mem::replace(&mut last, block));
            function[block].name = function[original].name.clone();
            function[block].attributes.unnamed_ir_block =
                function[original].attributes.unnamed_ir_block;
            block
        });
        let rest =
            function.insts_after(self.id).map(|inst| (inst, function.is_inside_bundle(inst)));
        for (inst, is_inside) in rest.collect::<Vec<_>>() {
            function.move_inst(inst, At::End(last));
            function.set_inside_bundle(inst, is_inside);
        }
        function.transfer_successors(original, last);
        function.add_successor(original, blocks[0], None);
        blocks
    }

    /// Changes the pseudo itself, in place of replacing it.
    pub fn edit(&mut self) -> &mut Inst {
        self.stays = true;
        &mut self.function[self.id]
    }

    /// Adds the implicit registers and the masks that the pseudo has beyond its declared operands.
    pub fn with_implicit(&self, inst: Inst) -> Inst {
        let extra = self.pseudo.operands.iter().skip(self.pseudo.opcode.operands().len());
        inst.operands(extra.filter(|operand| operand.is_implicit() || operand.is_reg_mask()))
    }

    pub fn with_memory(&self, inst: Inst) -> Inst {
        inst.with_memory(self.pseudo.memory.iter().cloned())
    }

    /// For a reason: `` `$q0` ``.
    pub fn spell(&self, reg: PhysReg) -> String {
        format!("`{}`", print_reg(self.function, reg))
    }

    /// For a reason: `` `$d0`, `$d2` and `$d4` ``.
    pub fn spell_all(&self, regs: &[PhysReg]) -> String {
        let names: Vec<_> = regs.iter().map(|&reg| self.spell(reg)).collect();
        match names.split_last() {
            Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
            _ => names.concat(),
        }
    }
}

/// The operands that ARM's instructions end in.
pub trait ArmOperands {
    /// The predicate "always".
    fn always(self) -> Self;
    /// An `S` bit that is clear.
    fn keeping_flags(self) -> Self;
}

impl ArmOperands for Inst {
    fn always(self) -> Self {
        self.imm(ALWAYS).operand(Operand::NO_REG)
    }

    fn keeping_flags(self) -> Self {
        self.operand(Operand::NO_REG)
    }
}

/// A definition that is `dead` if the one with these flags is.
pub fn def_like(flags: RegFlags) -> RegFlags {
    RegFlags::DEF | (flags & RegFlags::DEAD)
}

pub fn implicit((reg, flags): (PhysReg, RegFlags)) -> RegOperand {
    RegOperand::new(reg, flags | RegFlags::IMPLICIT)
}

/// Says that `whole` dies here, in place of saying so of its parts.
pub fn kill_whole(inst: &mut Inst, whole: PhysReg) {
    let is_killed = |it: &RegOperand| it.is_kill() && !it.is_undef();
    if inst.uses().any(|it| is_killed(it) && it.reg.covers(whole.into())) {
        return;
    }
    let is_killed_part =
        |it: &RegOperand| is_killed(it) && it.reg.phys().is_some_and(|r| whole.covers(r));
    for index in (0..inst.operands.len()).rev() {
        match inst.reg_operand_mut(index).filter(|it| is_killed_part(it)) {
            Some(part) if part.is_implicit() => _ = inst.remove_operand(index),
            Some(part) => part.flags.remove(RegFlags::KILL),
            None => {}
        }
    }
    let read = inst.reg_operands_mut().find(|it| it.is_use() && !it.is_undef() && it.reg == whole);
    match read {
        Some(operand) => operand.flags |= RegFlags::KILL,
        None => inst.add_operand(implicit((whole, RegFlags::KILL))),
    }
}
