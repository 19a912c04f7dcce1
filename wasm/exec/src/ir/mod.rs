//! Runs LLVM IR.
//!
//! A value is a list of lanes: one for each scalar in it. Loading decodes each instruction once,
//! and one without semantics stops only the runs that reach it.

mod bench;
mod calls;
mod constants;
mod control;
mod decode;
pub mod floats;
mod instruction;
mod integers;
pub mod intrinsics;
pub mod layout;
mod memory;
pub mod poison;
mod promises;
mod run;
mod source;
pub mod step;

use passlens_ir::{Function, GlobalKind, Module, Op, Printer, Value};

pub use bench::{IrBench, Outputs};
use decode::Decoder;
use instruction::Instruction;
use memory::Objects;
use promises::Argument;
pub use source::ModuleIndex;

use crate::surroundings::Images;
use crate::{Stage, Surroundings};

/// An instruction where it stands in the snapshot.
struct Line {
    number: Option<u32>,
    /// Where its result goes.
    slot: usize,
    /// An error names what has no semantics.
    instruction: Result<Instruction, String>,
}

#[derive(Default)]
struct Block {
    /// Each with the block that each of its operands comes from.
    phis: Vec<(Line, Vec<usize>)>,
    lines: Vec<Line>,
}

pub struct Program {
    pub module: Module,
    pub function: Function,
    labels: Vec<String>,
    blocks: Vec<Block>,
    arguments: Vec<Argument>,
    /// For each slot: the parameters, then the instructions. What the snapshot lacks has none.
    names: Vec<Option<String>>,
    images: Images,
    globals: Objects,
    /// Something of which a pass over the whole module may know more than the snapshot shows.
    pub unseen: Option<&'static str>,
}

impl Program {
    pub fn load(surroundings: &Surroundings, stage: &Stage) -> Result<Self, String> {
        let mut module = surroundings.index.dumps.read(&stage.snapshot.text)?;
        let (labels, mut names) = labels_and_parameters(&module, &module.functions[0]);
        passlens_ir::modernize(&mut module);
        let function = module.functions.swap_remove(0);
        // A snapshot lacks the attribute groups, which the module's own text has.
        let original = source::original(surroundings, &function.name);
        let in_groups = || source::unknown_in_groups(&surroundings.module, original?);
        module.unknown_in_header(function.global).or_else(in_groups).map_or(Ok(()), Err)?;
        let text: Vec<&str> = stage.snapshot.text.lines().collect();

        let mut decoder = Decoder::new(surroundings, &module, &function);
        let arguments = (0..function.params.len()).map(|index| Argument::new(&mut decoder, index));
        let arguments = arguments.collect::<Result<_, _>>()?;
        let mut blocks = vec![];
        for block in function.blocks.keys() {
            let mut decoded = Block::default();
            for id in function.insts_of(block) {
                let (place, op) = (function.location(id), &function[id].op);
                let number = place.and_then(|place| place.line.checked_sub(1));
                // An old instruction may have become several, of which the last has its name.
                let is_last = function.next(id).is_none_or(|next| function.location(next) != place);
                let written = number.and_then(|number| text.get(number as usize));
                let slot = names.len();
                names.push(written.filter(|_| is_last).and_then(|line| source::defined_by(line)));
                if matches!(op, Op::Debug { .. }) {
                    continue;
                }
                let line = Line { number, slot, instruction: decoder.instruction(&function[id]) };
                match op {
                    Op::Phi(incoming) if line.instruction.is_ok() => {
                        let sources = incoming.iter().map(|(_, from)| from.node().index());
                        decoded.phis.push((line, sources.collect()));
                    }
                    _ => decoded.lines.push(line),
                }
            }
            blocks.push(decoded);
        }
        let named: Vec<_> = module.globals.values().map(|global| global.name.plain()).collect();
        let (globals, unseen) =
            (Objects::of_globals(surroundings, &named), unseen(surroundings, &function, &named));
        let images = surroundings.images(named);
        Ok(Self { module, function, labels, blocks, arguments, names, images, globals, unseen })
    }

    pub fn labels(&self) -> Vec<String> {
        self.labels.clone()
    }

    pub fn callees(&self) -> Vec<String> {
        let calls = self.function.insts().filter_map(|id| self.function[id].op.as_call());
        let callees = calls.filter_map(|call| self.module.callee(call));
        let callees = callees.filter(|&id| self.module.reserved_name(id).is_none());
        callees.map(|id| format!("@{}", self.module.globals[id].name.plain())).collect()
    }
}

fn labels_and_parameters(module: &Module, of: &Function) -> (Vec<String>, Vec<Option<String>>) {
    let mut printer = Printer::new(module, of);
    let labels = of.blocks.keys().map(|block| printer.block_text(block)).collect();
    let parameters = (0..of.params.len() as u32).map(Value::Param);
    (labels, parameters.map(|it| Some(printer.value_text(it))).collect())
}

fn unseen(around: &Surroundings, function: &Function, named: &[String]) -> Option<&'static str> {
    let of_global = |name: &String| {
        let global = around.module.global(name).map(|id| &around.module.globals[id]);
        match global.map(|global| (&global.kind, global.is_local())) {
            _ if name.starts_with("llvm.") => None,
            Some((_, true)) if *name == function.name => Some("the callers of a local function"),
            _ if *name == function.name => None,
            Some((GlobalKind::Variable(variable), true)) if !variable.is_constant => {
                Some("what other functions do with a local variable")
            }
            Some((GlobalKind::Variable(_), _)) => None,
            Some((GlobalKind::Function(_), _)) => Some("what LLVM knows of a called function"),
            _ => Some("a global that the module does not define"),
        }
    };
    named.iter().find_map(of_global)
}
