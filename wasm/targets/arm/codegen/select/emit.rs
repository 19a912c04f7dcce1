//! Writes the instructions of one node.

use crate::arm::op;
use cranelift_entity::SecondaryMap;
use passlens_base::trace::{Reason, Rule};
use passlens_isa::{Opcode, RegClass, SubRegIndex, op as generic};
use passlens_mir::{
    At, BlockId, Function, Inst, InstId, MemFlags, MemOperand, Operand, Reg, RegFlags, VReg,
};
use passlens_pass::{Context, Refusal};
use smallvec::SmallVec;

use super::cover::Cover;
use super::rules;
use crate::arm::codegen::graph::{NodeId, Op, Ty};
use crate::arm::codegen::lanes;
use crate::arm::codegen::lower::Lowered;
use crate::arm::codegen::modes::{ALWAYS, by_mode, completed};
use crate::arm::codegen::patterns::{Argument, Match};

pub type Results = SmallVec<[VReg; 2]>;

pub struct Emitter<'a, 'c> {
    pub function: Function,
    pub lowered: &'a Lowered,
    pub cover: &'a Cover,
    pub context: &'a mut Context<'c>,
    pub block: BlockId,
    /// The IR instructions that the next machine instructions come from.
    pub sources: Vec<InstId>,
    results: SecondaryMap<NodeId, Results>,
    /// The compare whose result the flags hold.
    flags: Option<NodeId>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(
        function: Function,
        lowered: &'a Lowered,
        cover: &'a Cover,
        context: &'a mut Context<'c>,
        block: BlockId,
    ) -> Self {
        let results = SecondaryMap::new();
        Self { function, lowered, cover, context, block, sources: vec![], results, flags: None }
    }

    pub fn enter(&mut self, block: BlockId) {
        (self.block, self.flags) = (block, None);
    }

    /// The register of a node that has been emitted, or of an input.
    pub fn value(&mut self, id: NodeId) -> VReg {
        if self.results[id].is_empty() {
            let fresh = self.function.new_vreg(self.lowered.graph[id].ty.class());
            self.results[id].push(fresh);
        }
        self.results[id][0]
    }

    pub fn push(&mut self, inst: Inst) -> InstId {
        self.function.insert(At::End(self.block), inst.made_from(self.sources.iter().copied()))
    }

    pub fn node(&mut self, id: NodeId) -> Result<(), Refusal> {
        let graph = &self.lowered.graph;
        let node = &graph[id];
        self.sources = graph.places[id].source.into_iter().collect();
        let result = match node.op {
            // A compare stands right before each instruction that reads its flags.
            Op::Input | Op::Compare => return Ok(()),
            Op::Cast => self.value(node.args[0]),
            Op::Result => self.results[node.args[0]][graph.number_of(id) as usize],
            Op::Undef => self.undefined(node.ty.class()),
            Op::Const => self.constant(node.ty, node.constant),
            Op::Symbol => self.symbol(&self.lowered.symbols[node.constant as usize]),
            Op::Frame => {
                let add = by_mode(self.context.subtarget, op::ADDri, op::t2ADDri);
                self.instruction(add, [self.stack_object(id), Operand::Imm(0)])[0]
            }
            Op::Part | Op::Join | Op::SetPart => self.sub_registers(id),
            Op::Structured(access) => {
                self.results[id] = self.structured(id, access)?;
                return Ok(());
            }
            _ => {
                self.results[id] = self.matched(id, &self.cover.matches[&id]);
                return Ok(());
            }
        };
        self.results[id].push(result);
        Ok(())
    }

    fn stack_object(&self, id: NodeId) -> Operand {
        Operand::Frame(self.lowered.stack_objects[self.lowered.graph[id].constant as usize])
    }

    pub fn set_flags(&mut self, compare: NodeId) {
        if self.flags.replace(compare) != Some(compare) {
            let sources = std::mem::take(&mut self.sources);
            self.matched(compare, &self.cover.matches[&compare]);
            self.sources = sources;
        }
    }

    fn matched(&mut self, root: NodeId, found: &Match) -> Results {
        let graph = &self.lowered.graph;
        if let Some(&flags) = found.inputs.iter().find(|&&input| graph[input].ty == Ty::Flags) {
            self.set_flags(flags);
        }
        self.sources = found.covered.iter().filter_map(|&id| graph.places[id].source).collect();
        let touches_memory =
            |&&id: &&NodeId| graph[id].op.reads_memory() || graph[id].op.has_effect();
        let access = found.covered.iter().find(touches_memory).copied();
        let mut results = Results::new();
        for instruction in &found.instructions {
            let operand = |argument: &Argument| match *argument {
                Argument::Value(id) => used(self.value(id)),
                Argument::Temporary => used(results[0]),
                Argument::Immediate(value) => Operand::Imm(value),
                Argument::Alignment(bytes) => {
                    let size = access.map_or(0, |id| graph.access_size(id).into());
                    Operand::Imm(if bytes >= size && size > 1 { size } else { 0 })
                }
                Argument::StackObject(id) => self.stack_object(id),
                Argument::NoRegister => Operand::NO_REG,
            };
            let operands: Vec<_> = instruction.arguments.iter().map(operand).collect();
            let opcode = instruction.opcode;
            results = self.predicated(opcode, operands, instruction.condition.unwrap_or(ALWAYS));
            if let Some(access) = access.filter(|&id| graph[id].op != Op::Trap)
                && (opcode.may_load() || opcode.may_store())
            {
                self.describe_access(access, graph.access_size(access));
            }
        }
        let names: Vec<_> = found.instructions.iter().map(|step| step.opcode.name()).collect();
        let (pattern, names) = (found.pattern, names.join("`, then `"));
        self.explain(&rules::PATTERN, || match graph[root].ty {
            Ty::Nothing | Ty::Flags => format!("The pattern `{pattern}` gives `{names}`."),
            ty => format!("The pattern `{pattern}` gives `{names}` for `{ty}`."),
        });
        results
    }

    /// Gives a reason for the last instruction.
    pub fn explain(&mut self, rule: &Rule, message: impl FnOnce() -> String) {
        if self.context.wants_reasons() {
            let about = self.function.last_inst(self.block).into_iter().chain(self.sources.clone());
            self.context.reason(Reason::applied(rule, message()).about(about));
        }
    }

    /// Gives the last instruction its memory operand.
    pub fn describe_access(&mut self, access: NodeId, bytes: u32) {
        let graph = &self.lowered.graph;
        let mut flags =
            if graph[access].op.has_effect() { MemFlags::STORE } else { MemFlags::LOAD };
        flags.set(MemFlags::VOLATILE, graph.places[access].is_volatile);
        let alignment = u64::from(graph.number_of(access)).min(1 << bytes.trailing_zeros());
        if let Some(last) = self.function.last_inst(self.block) {
            self.function[last].memory.push(MemOperand::new(flags, bytes, None, alignment));
        }
    }

    pub fn instruction(
        &mut self,
        opcode: Opcode,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Results {
        self.predicated(opcode, operands, ALWAYS)
    }

    fn predicated(
        &mut self,
        opcode: Opcode,
        operands: impl IntoIterator<Item = Operand>,
        condition: i64,
    ) -> Results {
        let (defs, uses) = opcode.operands().split_at(opcode.def_count());
        let classes = defs.iter().filter_map(|def| def.class()).map(lanes::allocatable_part);
        let results: Results = classes.map(|class| self.function.new_vreg(class)).collect();
        let mut inst = results.iter().fold(Inst::new(opcode), |inst, &result| inst.def(result));
        for (operand, declared) in operands.into_iter().zip(uses) {
            inst.add_operand(match (operand.reg(), declared.class()) {
                (Some(Reg::Virt(value)), Some(class)) => used(self.in_class(value, class)),
                _ => operand,
            });
        }
        self.push(completed(inst, condition));
        results
    }

    /// A copy, and not a narrower class for the value itself: the allocator can tell better
    /// whether there is room for all its life among the few registers that qualify.
    fn in_class(&mut self, value: VReg, wanted: RegClass) -> VReg {
        let own = self.function.class_of(value).unwrap_or(wanted);
        if wanted.has_sub_class_eq(own) {
            return value;
        }
        let copy = self.function.new_vreg(own.common_sub_class(wanted).unwrap_or(wanted));
        self.push(Inst::new(generic::COPY).def(copy).reg(value));
        copy
    }

    pub fn undefined(&mut self, class: RegClass) -> VReg {
        let result = self.function.new_vreg(class);
        self.push(Inst::new(generic::IMPLICIT_DEF).def(result));
        result
    }

    fn sub_registers(&mut self, id: NodeId) -> VReg {
        let graph = &self.lowered.graph;
        let (node, number) = (&graph[id], graph.number_of(id));
        match node.op {
            Op::Part => {
                let index = lanes::part(node.ty.bits(), number);
                let whole = self.with_part(node.args[0], index);
                let result = self.function.new_vreg(node.ty.class());
                let copy = Inst::new(generic::COPY).def(result);
                self.push(copy.sub_reg(whole, Some(index), RegFlags::empty()));
                result
            }
            Op::SetPart => {
                let index = lanes::part(32, number);
                let (whole, part) = (self.with_part(node.args[0], index), self.value(node.args[1]));
                let result = self.function.new_vreg(lanes::having(node.ty.class(), index));
                let insert = Inst::new(generic::INSERT_SUBREG).def(result).reg(whole).reg(part);
                self.push(insert.operand(Operand::SubRegIndex(index)));
                result
            }
            _ => {
                let parts =
                    node.args.iter().zip(0..).filter(|&(&arg, _)| graph[arg].op != Op::Undef);
                let parts = parts
                    .map(|(&arg, at)| (self.value(arg), lanes::part(graph[arg].ty.bits(), at)));
                let parts: Vec<_> = parts.collect();
                self.sequence(node.ty.class(), &parts)
            }
        }
    }

    fn with_part(&mut self, whole: NodeId, index: SubRegIndex) -> VReg {
        let value = self.value(whole);
        self.in_class(value, lanes::having(self.lowered.graph[whole].ty.class(), index))
    }

    pub fn sequence(&mut self, class: RegClass, parts: &[(VReg, SubRegIndex)]) -> VReg {
        let Some(&(_, last)) = parts.last() else { return self.undefined(class) };
        let result = self.function.new_vreg(lanes::having(class, last));
        let add = |inst: Inst, &(part, index)| inst.reg(part).operand(Operand::SubRegIndex(index));
        self.push(parts.iter().fold(Inst::new(generic::REG_SEQUENCE).def(result), add));
        result
    }
}

pub fn used(value: VReg) -> Operand {
    Operand::register(value, RegFlags::empty())
}
