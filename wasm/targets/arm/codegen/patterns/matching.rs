//! Finds the pattern that covers most of the graph at a node.

use crate::arm::ArmSubtarget;
use cranelift_entity::SecondaryMap;
use passlens_isa::{Opcode, Subtarget};

use super::parse::{Pattern, Step, Tree};
use super::{TABLE, template};
use crate::arm::codegen::graph::{Graph, NodeId, Op, Ty};

pub struct Matcher<'a> {
    pub graph: &'a Graph,
    pub subtarget: &'a Subtarget,
    pub use_counts: &'a SecondaryMap<NodeId, u32>,
}

#[derive(Clone)]
pub struct Match {
    pub pattern: &'static str,
    pub instructions: Vec<Instruction>,
    /// The values that have to be in registers first.
    pub inputs: Vec<NodeId>,
    /// The operations that the instructions carry out, the root first.
    pub covered: Vec<NodeId>,
}

#[derive(Clone)]
pub struct Instruction {
    pub opcode: Opcode,
    pub arguments: Vec<Argument>,
    pub condition: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Value(NodeId),
    /// The result of the instruction before.
    Temporary,
    Immediate(i64),
    /// What the address is known to be a multiple of. The operand may promise less.
    Alignment(i64),
    StackObject(NodeId),
    NoRegister,
}

#[derive(Clone, Default)]
struct Bindings {
    names: Vec<(&'static str, Argument)>,
    covered: Vec<NodeId>,
}

impl Bindings {
    fn get(&self, name: &str) -> Option<Argument> {
        self.names.iter().find(|(known, _)| *known == name).map(|&(_, argument)| argument)
    }

    fn with(mut self, name: &'static str, argument: Argument) -> Option<Self> {
        match self.get(name) {
            Some(earlier) => (earlier == argument).then_some(self),
            None => {
                self.names.push((name, argument));
                Some(self)
            }
        }
    }
}

impl Matcher<'_> {
    /// The type that chooses among the groups of patterns, and spells their opcodes.
    pub fn subject(&self, root: NodeId) -> Ty {
        match (self.graph[root].ty, self.graph[root].args.first()) {
            (Ty::Nothing | Ty::Flags, Some(&first)) => self.graph[first].ty,
            (Ty::Nothing, None) => Ty::Word,
            (ty, _) => ty,
        }
    }

    pub fn best(&self, root: NodeId) -> Option<Match> {
        let patterns = TABLE.get(self.graph[root].op.name())?.iter();
        let mut patterns = patterns.filter(|row| (row.guard)(self.subject(root), self.subtarget));
        patterns.find_map(|pattern| {
            let ways = self.bind(&pattern.tree, root, root, Bindings::default());
            ways.into_iter().find_map(|bindings| self.instantiate(pattern, root, bindings))
        })
    }

    /// Every way in which `tree` matches at `id`.
    fn bind(&self, tree: &Tree, id: NodeId, root: NodeId, mut so_far: Bindings) -> Vec<Bindings> {
        let node = &self.graph[id];
        let bound = match *tree {
            Tree::Anything => Some(so_far),
            Tree::StackObject(name) => {
                so_far.with(name, Argument::StackObject(id)).filter(|_| node.op == Op::Frame)
            }
            Tree::Value { name, lane_bits } => so_far
                .with(name, Argument::Value(id))
                .filter(|_| lane_bits.is_none_or(|bits| bits == node.ty.elem().bits)),
            Tree::Immediate(name, kind) => {
                let wrap = if name == "align" { Argument::Alignment } else { Argument::Immediate };
                let value = kind.encode(self.graph, id, self.subtarget.is_thumb());
                value.and_then(|value| so_far.with(name, wrap(value)))
            }
            Tree::Node(op, ref trees) => {
                if op != node.op || trees.len() != node.args.len() || !self.can_fold(id, root) {
                    return vec![];
                }
                so_far.covered.push(id);
                let mut orders = vec![node.args.clone()];
                if op.is_commutative() {
                    orders.push(node.args.iter().rev().copied().collect());
                }
                let in_order = |args: &[NodeId]| {
                    trees.iter().zip(args).fold(vec![so_far.clone()], |ways, (tree, &arg)| {
                        ways.into_iter().flat_map(|way| self.bind(tree, arg, root, way)).collect()
                    })
                };
                return orders.iter().flat_map(|args| in_order(args)).collect();
            }
        };
        bound.into_iter().collect()
    }

    /// Computing a pure operation again costs no instruction, but a load must happen once, and
    /// with no store in between. It must also have the width of the lane that it goes to.
    fn can_fold(&self, id: NodeId, root: NodeId) -> bool {
        let (place, op) = (self.graph.places[id], self.graph[id].op);
        if id == root || !op.reads_memory() {
            return true;
        }
        let is_to_lane = matches!(self.graph[root].op, Op::Dup | Op::SetLane);
        let fits = !is_to_lane || self.graph.access_size(id) * 8 == self.graph[root].ty.elem().bits;
        fits && self.use_counts[id] == 1 && place.epoch == self.graph.places[root].epoch
    }

    fn instantiate(&self, pattern: &Pattern, root: NodeId, bindings: Bindings) -> Option<Match> {
        let steps =
            pattern.steps.iter().map(|step| self.instruction(pattern, step, root, &bindings));
        let instructions: Vec<_> = steps.collect::<Option<_>>()?;
        let (last, ty) = (instructions.last()?.opcode, self.graph[root].ty);
        let result = last.operands().first().and_then(|operand| operand.class());
        if !matches!(ty, Ty::Nothing | Ty::Flags) && !ty.fits(result?) {
            return None;
        }
        let inputs = bindings.names.iter().filter_map(|&(_, argument)| match argument {
            Argument::Value(id) => Some(id),
            _ => None,
        });
        let inputs = inputs.collect();
        Some(Match { pattern: pattern.text, instructions, inputs, covered: bindings.covered })
    }

    fn instruction(
        &self,
        pattern: &Pattern,
        step: &Step,
        root: NodeId,
        bindings: &Bindings,
    ) -> Option<Instruction> {
        let type_of = |name: &str| match bindings.get(name) {
            Some(Argument::Value(id)) => self.graph[id].ty,
            _ => unreachable!("`{}` has no value `{name}`", pattern.text),
        };
        let is_thumb = self.subtarget.is_thumb();
        let name = template::spell(step.opcode, self.subject(root), is_thumb, type_of);
        let opcode = crate::arm::TARGET.opcode(&name)?;
        let mut instruction = Instruction { opcode, arguments: vec![], condition: None };
        for &word in &step.operands {
            let argument = bindings.get(word.trim_start_matches('?'));
            match (argument, word.parse()) {
                (Some(Argument::Immediate(code)), _) if word.starts_with('?') => {
                    instruction.condition = Some(code);
                }
                (Some(argument), _) => instruction.arguments.push(argument),
                (None, Ok(number)) => instruction.arguments.push(Argument::Immediate(number)),
                _ if word == "$noreg" => instruction.arguments.push(Argument::NoRegister),
                _ if pattern.steps.iter().any(|step| step.temporary == Some(word)) => {
                    instruction.arguments.push(Argument::Temporary);
                }
                _ => unreachable!("`{}` has no operand `{word}`", pattern.text),
            }
        }
        self.operands_fit(&instruction).then_some(instruction)
    }

    fn operands_fit(&self, instruction: &Instruction) -> bool {
        let operands = &instruction.opcode.operands()[instruction.opcode.def_count()..];
        instruction.arguments.iter().zip(operands).all(|(argument, operand)| {
            match (argument, operand.class()) {
                (&Argument::Value(id), Some(class)) => self.graph[id].ty.fits(class),
                _ => true,
            }
        })
    }
}
