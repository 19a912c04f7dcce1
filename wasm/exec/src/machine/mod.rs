//! Runs machine IR, with virtual registers or without.
//!
//! Loading decodes each instruction once, into a closure that its family of opcodes shares. An
//! opcode without one stops only the runs that reach it.

mod bench;
mod bundles;
mod calls;
mod cpu;
pub mod flags;
pub mod generic;
pub mod gisel;
pub mod leeway;
pub mod operands;
mod prologue;
pub mod registers;
mod routines;
mod run;
mod show;

use passlens_base::trace::Language;
use passlens_isa::{PhysReg, Target};
use passlens_mir::{
    Function, Inst, InstFlags, InstId, Operand, Reg, read_snapshot, storage_of_dump,
};
use rustc_hash::FxHashMap;
use std::any::Any;

pub use bench::{Bench, TouchedLine};
pub use calls::callee;
pub use cpu::Cpu;
use operands::{Operands, Resolver};
pub use prologue::Prologue;
use registers::Layout;
pub use registers::width_of;

use crate::lanes::Lane;
use crate::surroundings::Images;
use crate::{Processor, Roles, Stage, Surroundings};

pub type Semantics = Box<dyn Fn(&mut Cpu)>;

pub fn does(semantics: impl Fn(&mut Cpu) + 'static) -> Option<Semantics> {
    Some(Box::new(semantics))
}

/// An instruction, decoded.
struct Op {
    id: InstId,
    /// The first instruction of its bundle, or itself.
    bundle: InstId,
    /// A jump waits for an instruction that has this.
    ends_bundle: bool,
    operands: Operands,
    /// An error names what has none.
    semantics: Result<Semantics, String>,
}

#[derive(Default)]
struct Block {
    phis: Vec<Op>,
    /// Without those that leave no trace, such as debug instructions.
    ops: Vec<Op>,
}

pub struct Program {
    function: Function,
    target: Target,
    processor: &'static dyn Processor,
    roles: &'static Roles,
    blocks: Vec<Block>,
    layout: Layout,
    images: Images,
    jump_tables: Vec<Vec<usize>>,
    inputs: Vec<PhysReg>,
    prologue: Prologue,
    lanes: FxHashMap<Reg, Lane>,
    stack_inputs: Vec<u32>,
    assumes_offset_table: bool,
    new_state: Box<dyn Fn() -> Box<dyn Any>>,
}

impl Program {
    pub fn load(surroundings: &Surroundings, stage: &Stage) -> Result<Self, String> {
        let known = surroundings.target.zip(surroundings.processor());
        let (target, processor) = known.ok_or("the machine code of this target")?;
        let (function, faults) =
            read_snapshot(stage.snapshot, Some(&surroundings.triple)).ok_or("this language")?;
        if let Some(fault) = faults.iter().find(|fault| fault.is_error()) {
            return Err(format!("a line that cannot be read ({})", fault.message));
        }
        if let Some(obstacle) = function.unknown.obstacle() {
            return Err(format!("a function in which {obstacle}"));
        }
        if function.blocks().is_empty() {
            return Err("a function without a body".into());
        }
        let storage = match stage.snapshot.language {
            Language::MachineDump => storage_of_dump(&stage.snapshot.text),
            _ => stage.storage.cloned().unwrap_or_default(),
        };
        let mut resolver = Resolver::new(surroundings, (target, processor), &function, &storage);
        let mut blocks = vec![];
        for &id in function.blocks() {
            let mut block = Block::default();
            let mut head = None;
            for id in function.insts(id) {
                let bundle =
                    *head.insert(head.filter(|_| function.is_inside_bundle(id)).unwrap_or(id));
                if is_silent(processor, &function[id]) {
                    continue;
                }
                let (operands, fault) = resolver.operands(&function[id]);
                let name = function.names.opcode(function[id].opcode);
                let semantics = match fault {
                    Some(what) => Err(what),
                    None => decode(processor, name, &function[id])
                        .ok_or_else(|| refusal(processor, &function, &function[id])),
                };
                let list = if function[id].is_phi() { &mut block.phis } else { &mut block.ops };
                list.push(Op { id, bundle, ends_bundle: true, operands, semantics });
            }
            if !processor.runs_bundles_in_order() {
                bundles::arrange(&mut block.ops, &function, processor);
            }
            blocks.push(block);
        }
        let (jump_tables, stack_inputs) = (resolver.jump_tables(), resolver.stack_inputs());
        let (layout, images, assumes_offset_table) = resolver.finish();
        let inputs = inputs(&function, target, processor);
        let prologue = Prologue::of(&function, target, processor.roles());
        let new_state = processor.state_for(&function);
        let lanes = show::lanes_as_read(&function, processor);
        Ok(Self {
            function,
            target,
            processor,
            roles: processor.roles(),
            blocks,
            layout,
            images,
            jump_tables,
            inputs,
            prologue,
            lanes,
            stack_inputs,
            assumes_offset_table,
            new_state,
        })
    }

    pub fn processor(&self) -> &'static dyn Processor {
        self.processor
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn vector_sizes(&self) -> &'static [u32] {
        self.processor.vector_sizes(&self.function)
    }

    /// It takes a symbol for an entry of the global offset table, which the code does not say.
    pub fn assumes_offset_table(&self) -> bool {
        self.assumes_offset_table
    }

    pub fn labels(&self) -> Vec<String> {
        self.function.blocks().iter().map(|&block| self.function[block].label()).collect()
    }

    pub fn makes_calls(&self) -> bool {
        self.function.all_insts().any(|id| self.function[id].opcode.is_call())
    }

    /// Without the routines that it runs.
    pub fn callees(&self) -> Vec<String> {
        let calls = self.function.all_insts().map(|id| &self.function[id]);
        let is_event = |inst: &&Inst| inst.opcode.is_call() && self.routine(inst, false).is_none();
        calls.filter(is_event).filter_map(calls::callee).collect()
    }

    pub fn immediates(&self) -> impl Iterator<Item = i64> {
        let operands = self.function.all_insts().flat_map(|id| &self.function[id].operands);
        operands.filter_map(|operand| match operand {
            Operand::Imm(number) => Some(*number),
            Operand::TypedImm(text) => text.rsplit(' ').next()?.parse().ok(),
            _ => None,
        })
    }

    pub fn prologue(&self) -> &Prologue {
        &self.prologue
    }

    /// The registers that bring arguments.
    pub fn inputs(&self) -> &[PhysReg] {
        &self.inputs
    }

    /// The offsets of the words on the stack that bring arguments.
    pub fn stack_inputs(&self) -> &[u32] {
        &self.stack_inputs
    }
}

fn decode(processor: &dyn Processor, name: &str, inst: &Inst) -> Option<Semantics> {
    if name.contains("ADJCALLSTACK") {
        calls::adjust_stack(name)
    } else {
        processor.decode(name, inst)
    }
}

/// Names an instruction that has no semantics.
fn refusal(processor: &dyn Processor, function: &Function, inst: &Inst) -> String {
    let name = gisel::intrinsic(inst).unwrap_or(function.names.opcode(inst.opcode));
    match processor.extension_without_semantics(inst) {
        Some(extension) => format!("{extension} (`{name}`)"),
        None => format!("`{name}`"),
    }
}

fn is_silent(processor: &dyn Processor, inst: &Inst) -> bool {
    generic::is_silent(inst) || processor.constant_island() == Some(inst.opcode)
}

/// The live-ins, and what the first block reads unannounced, but for what is only saved.
fn inputs(function: &Function, target: Target, processor: &dyn Processor) -> Vec<PhysReg> {
    let entry = function.blocks()[0];
    let mut inputs: Vec<_> = function[entry].live_ins.iter().map(|live_in| live_in.reg).collect();
    let mut written: Vec<PhysReg> = vec![];
    for inst in
        function.insts(entry).map(|id| &function[id]).filter(|inst| !is_silent(processor, inst))
    {
        let is_new = |reg: &PhysReg| !written.iter().chain(&inputs).any(|it| it.overlaps(*reg));
        let reads =
            inst.uses().filter(|it| it.reads() && !it.is_implicit()).filter_map(|it| it.reg.phys());
        inputs.extend(reads.filter(is_new).collect::<Vec<_>>());
        let defs = inst.defs().filter_map(|def| def.reg.phys());
        written.extend(defs.filter(|reg| !written.contains(reg)).collect::<Vec<_>>());
    }
    let insts = function.all_insts().map(|id| &function[id]);
    let setup: Vec<_> = insts.filter(|inst| inst.flags.contains(InstFlags::FRAME_SETUP)).collect();
    let is_saved =
        |reg: PhysReg| calls::is_callee_saved(target, reg) && setup.iter().any(|it| it.reads(reg));
    inputs.retain(|&reg| !is_saved(reg) && !processor.roles().is_plumbing(reg));
    inputs.sort_by_key(|&reg| registers::rank(reg));
    inputs.dedup();
    inputs
}
