//! From IR to the [graph](crate::arm::codegen::graph): types are cut to fit registers, and operations that NEON
//! lacks are spelled with those that it has.

mod abi;
mod arithmetic;
mod casts;
mod compare;
mod control;
mod intrinsics;
mod memory;
mod neon;
mod value;
mod vector;

use crate::arm::ArmSubtarget;
use passlens_ir::{self as ir, InstId, Op as IrOp};
use passlens_isa::{PhysReg, Subtarget};
use passlens_mir::{Frame, FrameIndex};
use passlens_pass::{Context, Refusal};
use rustc_hash::FxHashMap;
use value::Value;

use crate::arm::codegen::graph::{Graph, NodeId};

/// Above this, allocation would take longer than anyone waits in a browser.
const MOST_INSTRUCTIONS: usize = 20_000;

type Result<T> = std::result::Result<T, Refusal>;

#[derive(Default)]
pub struct Lowered {
    pub graph: Graph,
    pub blocks: Vec<Block>,
    /// Each block comes after those that dominate it.
    pub order: Vec<usize>,
    pub phis: Vec<Phi>,
    pub arguments: Vec<(PhysReg, NodeId)>,
    pub frame: Frame,
    pub stack_objects: Vec<FrameIndex>,
    pub symbols: Vec<String>,
}

#[derive(Default)]
pub struct Block {
    /// Sorts the blocks into the order of the text.
    pub position: (u32, usize),
    pub exit: Exit,
    pub exit_source: Option<InstId>,
}

#[derive(Default)]
pub enum Exit {
    Jump(usize),
    Branch {
        flags: NodeId,
        condition: u32,
        then: usize,
        otherwise: usize,
    },
    Return(Vec<(PhysReg, NodeId)>),
    #[default]
    Unreachable,
}

pub struct Phi {
    pub block: usize,
    pub node: NodeId,
    pub incoming: Vec<(NodeId, usize)>,
    pub source: InstId,
}

impl Lowered {
    pub fn exit_values(&self) -> impl Iterator<Item = NodeId> {
        self.blocks.iter().flat_map(|block| match &block.exit {
            Exit::Branch { flags, .. } => vec![*flags],
            Exit::Return(results) => results.iter().map(|result| result.1).collect(),
            Exit::Jump(_) | Exit::Unreachable => vec![],
        })
    }
}

struct Lowering<'a> {
    module: &'a ir::Module,
    function: &'a ir::Function,
    subtarget: &'a Subtarget,
    convention: abi::Convention,
    relocation_model: &'a str,
    graph: Graph,
    lowered: Lowered,
    values: FxHashMap<ir::Value, Value>,
    blocks: FxHashMap<ir::BlockId, usize>,
    /// Where the PHIs of each IR PHI start in `lowered.phis`.
    first_phis: FxHashMap<InstId, usize>,
    /// Where the caller wants a result that does not fit the registers.
    result_address: Option<NodeId>,
}

fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(Refusal(format!("{what} is not supported")))
}

pub fn lower(module: &ir::Module, function: &ir::Function, context: &Context) -> Result<Lowered> {
    let subtarget = context.subtarget;
    if !subtarget.has("neon") || subtarget.is_thumb1_only() || subtarget.has("soft-float") {
        return unsupported("a processor without NEON (`-mattr=+neon`)");
    }
    if subtarget.is_big_endian() || subtarget.is_windows() {
        return unsupported("a big-endian or Windows target");
    }
    if function.insts().count() > MOST_INSTRUCTIONS {
        return unsupported(format!("a function of over {MOST_INSTRUCTIONS} instructions"));
    }
    let by_default = if subtarget.is_mach_o() { "pic" } else { "static" };
    let mut lowering = Lowering {
        module,
        function,
        subtarget,
        convention: abi::Convention::of(module, function, context)?,
        relocation_model: context.options.value("relocation-model").unwrap_or(by_default),
        graph: Graph::default(),
        lowered: Lowered::default(),
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        first_phis: FxHashMap::default(),
        result_address: None,
    };
    lowering.body()?;
    Ok(Lowered { graph: lowering.graph, ..lowering.lowered })
}

impl Lowering<'_> {
    fn body(&mut self) -> Result<()> {
        let order = self.function.cfg().reverse_post_order().into_iter().map(ir::BlockId::from);
        let order: Vec<_> = order.collect();
        for &block in &order {
            let index = self.add_block(block);
            self.blocks.insert(block, index);
        }
        for block in order {
            self.enter(self.blocks[&block]);
            if block == ir::BlockId::ENTRY {
                self.receive_arguments()?;
            }
            for id in self.function.insts_of(block) {
                self.graph.here.source = Some(id);
                self.graph.here.is_volatile = self.function[id].flags.contains(ir::Flags::VOLATILE);
                let value = self.instruction(id).map_err(|refusal| self.located(id, refusal))?;
                self.values.insert(id.into(), value);
            }
        }
        Ok(())
    }

    fn located(&self, id: InstId, Refusal(cause): Refusal) -> Refusal {
        let line = self.function.location(id).map(|place| format!(" on line {}", place.line));
        Refusal(format!(
            "{cause} (the `{}`{})",
            self.function[id].op.keyword(),
            line.unwrap_or_default()
        ))
    }

    fn instruction(&mut self, id: InstId) -> Result<Value> {
        let inst = &self.function[id];
        match &inst.op {
            IrOp::Phi(_) => self.phi(id),
            IrOp::Alloca { .. } | IrOp::Load { .. } | IrOp::Store { .. } => self.memory(id),
            op if op.is_terminator() => self.terminator(id).map(|()| Value::NOTHING),
            op => self.operation(op, inst.ty),
        }
    }

    /// What an instruction and a constant expression have in common.
    fn operation(&mut self, op: &IrOp, ty: ir::TypeId) -> Result<Value> {
        match *op {
            IrOp::Binary { op, lhs, rhs } => self.binary(op, lhs, rhs),
            IrOp::FNeg(value) => {
                self.float_operation(crate::arm::codegen::graph::Op::FNeg, &[value])
            }
            IrOp::Freeze(value) => self.freeze(value),
            IrOp::Cast { op, value } => self.cast(op, value, ty),
            IrOp::ICmp { predicate, lhs, rhs } => self.compare_integers(predicate, lhs, rhs),
            IrOp::FCmp { predicate, lhs, rhs } => self.compare_floats(predicate, lhs, rhs),
            IrOp::Select { condition, if_true, if_false } => {
                self.select(condition, if_true, if_false)
            }
            IrOp::ExtractElement { vector, index } => self.extract_element(vector, index),
            IrOp::InsertElement { vector, element, index } => {
                self.insert_element(vector, element, index)
            }
            IrOp::Shuffle { lhs, rhs, ref mask } => self.shuffle(lhs, rhs, mask),
            IrOp::ExtractValue { aggregate, ref indices } => {
                self.value(aggregate)?.member(indices).cloned()
            }
            IrOp::InsertValue { aggregate, element, ref indices } => {
                let mut whole = self.value(aggregate)?;
                *whole.member(indices)? = self.value(element)?;
                Ok(whole)
            }
            IrOp::Gep { source, base, ref indices } => self.element_address(source, base, indices),
            IrOp::Call(ref call) => self.call(call, ty),
            IrOp::Debug { .. } => Ok(Value::NOTHING),
            _ => unsupported("this instruction"),
        }
    }

    fn require(&self, feature: &str, what: &str) -> Result<()> {
        if self.subtarget.has(feature) {
            return Ok(());
        }
        unsupported(format!("{what} without `-mattr=+{feature}`"))
    }
}
