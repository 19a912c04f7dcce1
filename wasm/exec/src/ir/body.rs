//! A function that has been decoded. An instruction without semantics stops only the runs that
//! reach it.

use std::rc::Rc;

use passlens_ir::{Function, Inst, Module, Op, local_names};

use super::attributes::{Header, unknown_in_header};
use super::decode::Decoder;
use super::instruction::Instruction;
use super::layout::Layout;
use super::memory::AliasNote;
use super::promises::Promise;
use super::unit::Unit;

/// Metadata whose promises no run checks.
const UNCHECKED: [&str; 4] =
    ["invariant.group", "llvm.access.group", "llvm.mem.parallel_loop_access", "noalias.addrspace"];

/// An instruction where it stands in the snapshot.
pub struct Line {
    pub number: Option<u32>,
    /// Where its result goes.
    pub slot: usize,
    /// An error names what has no semantics.
    pub instruction: Result<Instruction, String>,
    pub note: Option<Rc<AliasNote>>,
    /// Why a difference proves nothing once this has run.
    pub doubt: Option<String>,
    /// It compares or branches, so an input may make it go either way.
    pub is_decision: bool,
}

#[derive(Default)]
pub struct Block {
    /// Each with the block that each of its operands comes from.
    pub phis: Vec<(Line, Vec<usize>)>,
    pub lines: Vec<Line>,
}

pub struct Body {
    pub header: Header,
    pub parameters: Vec<Rc<Layout>>,
    pub result: Rc<Layout>,
    pub blocks: Vec<Block>,
    /// For each slot: the parameters, then the instructions. What the snapshot lacks has none.
    pub names: Vec<Option<Rc<str>>>,
    pub is_null_valid: bool,
    pub is_variadic: bool,
    pub has_notes: bool,
}

impl Body {
    /// `text` has the lines of its snapshot, if it is the function under test.
    pub fn new(
        unit: &Unit,
        module: &Module,
        function: &Function,
        text: &[&str],
    ) -> Result<Self, String> {
        let mut decoder = Decoder::new(unit, module, function);
        let mut header = Header::of_function(module, function.global).unwrap_or_default();
        unknown_in_header(module, function.global).map_or(Ok(()), Err)?;
        if let Some((stale, id)) = decoder.original {
            unknown_in_header(stale, id).map_or(Ok(()), Err)?;
            header.manner.add(Header::of_function(stale, id).unwrap_or_default().manner);
        }
        let parameters = function.params.iter().map(|it| decoder.layout(it.ty));
        let parameters = parameters.collect::<Result<_, _>>()?;
        let mut numbers = 0..;
        let name = |it: &passlens_ir::Param| {
            let name = it.name.clone().or_else(|| Some(numbers.next()?.to_string()))?;
            Some(format!("%{name}").into())
        };
        let mut names: Vec<Option<Rc<str>>> = function.params.iter().map(name).collect();
        let (mut blocks, mut has_notes) = (vec![], false);
        for block in function.blocks.keys() {
            let mut decoded = Block::default();
            for id in function.insts_of(block) {
                let (place, inst) = (function.location(id), &function[id]);
                let number = place.and_then(|place| place.line.checked_sub(1));
                // An old instruction may have become several, of which the last has its name.
                let is_last = function.next(id).is_none_or(|next| function.location(next) != place);
                let written = number.and_then(|number| text.get(number as usize));
                let slot = names.len();
                names.push(written.filter(|_| is_last).and_then(|line| defined_by(line)));
                if matches!(inst.op, Op::Debug { .. }) {
                    continue;
                }
                decoder.name = names[slot]
                    .clone()
                    .or_else(|| Some(format!("%{}", inst.name.as_ref()?).into()));
                let instruction = decoder.instruction(inst, Some(id));
                let doubt = decoder.doubt.take().or_else(|| doubt(unit, module, inst, written));
                let note = AliasNote::of(module, inst).map(Rc::new);
                has_notes |= note.is_some();
                let is_decision = matches!(
                    inst.op,
                    Op::ICmp { .. } | Op::FCmp { .. } | Op::CondBr { .. } | Op::Switch { .. }
                );
                let line = Line { number, slot, instruction, note, doubt, is_decision };
                match &inst.op {
                    Op::Phi(incoming) if line.instruction.is_ok() => {
                        let sources = incoming.iter().map(|(_, from)| from.node().index());
                        decoded.phis.push((line, sources.collect()));
                    }
                    _ => decoded.lines.push(line),
                }
            }
            blocks.push(decoded);
        }
        Ok(Self {
            header,
            parameters,
            result: decoder.layout(module.result_type(function))?,
            blocks,
            names,
            is_null_valid: decoder.attributes().any(|it| it.has("null_pointer_is_valid")),
            is_variadic: module
                .types
                .as_function(module.globals[function.global].ty)
                .is_some_and(|it| it.2),
            has_notes,
        })
    }

    /// Each slot that can get a value, with the layout of that.
    pub fn layouts(&self) -> impl Iterator<Item = (usize, &Rc<Layout>)> {
        let results =
            self.lines().filter_map(|it| Some((it.slot, &it.instruction.as_ref().ok()?.result)));
        self.parameters.iter().enumerate().chain(results)
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.blocks.iter().flat_map(|it| it.phis.iter().map(|phi| &phi.0).chain(&it.lines))
    }
}

/// The name that a line gives to its result.
fn defined_by(line: &str) -> Option<Rc<str>> {
    let name = local_names(line).next().filter(|_| line.trim_start().starts_with('%'))?;
    Some(format!("%{name}").into())
}

fn doubt(unit: &Unit, module: &Module, inst: &Inst, written: Option<&&str>) -> Option<String> {
    if let Some(it) = inst.metadata.iter().find(|it| UNCHECKED.contains(&&*it.kind)) {
        return Some(format!("passlens does not check what `!{}` promises", it.kind));
    }
    if let (_, Some(kind)) = Promise::of_metadata(module, inst) {
        return Some(format!("the dump lacks the node of a `!{kind}`"));
    }
    let call = inst.op.as_call().filter(|call| module.intrinsic(call).is_none())?;
    let has_group =
        written.is_some_and(|line| line.rsplit(')').next().is_some_and(|it| it.contains('#')));
    let is_lost = unit.stale.is_some() && module.attributes[call.attributes].0.is_empty();
    (has_group && is_lost).then(|| "the dump lacks the attributes of a call".into())
}
