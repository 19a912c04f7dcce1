//! The numbers of unnamed things.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::{
    Attachment, AttrsId, BlockId, Function, GlobalId, GlobalKind, Metadata, Module, Name, Node,
    TypeId, Value,
};

/// Those of a function's values and blocks.
#[derive(Clone, Default)]
pub struct Slots {
    pub values: FxHashMap<Value, u32>,
    pub blocks: SecondaryMap<BlockId, u32>,
}

impl Slots {
    pub fn new(function: &Function) -> Self {
        let (mut slots, mut numbers) = (Self::default(), 0..);
        let unnamed = (0..).zip(&function.params).filter(|(_, param)| param.name.is_none());
        slots.values.extend(unnamed.map(|(index, _)| Value::Param(index)).zip(&mut numbers));
        for (id, block) in &function.blocks {
            if block.name.is_none() {
                slots.blocks[id] = numbers.next().unwrap_or_default();
            }
            let results = function.insts_of(id).filter(|&id| function[id].ty != TypeId::VOID);
            let unnamed = results.filter(|&id| function[id].name.is_none());
            slots.values.extend(unnamed.map(Value::Inst).zip(&mut numbers));
        }
        slots
    }
}

/// Those of a module's globals, attribute groups and metadata, in LLVM's order.
#[derive(Default)]
pub struct Renumbering {
    pub globals: FxHashMap<GlobalId, usize>,
    pub groups: Vec<AttrsId>,
    pub group_numbers: FxHashMap<AttrsId, usize>,
    /// The input's numbers of the nodes that are in use, in their new order.
    pub nodes: Vec<u32>,
    pub node_numbers: FxHashMap<u32, u32>,
    node_count: u32,
}

/// The globals in the order that they are printed.
pub fn printed_globals(module: &Module) -> Vec<GlobalId> {
    let mut globals: Vec<_> = module.defined_globals().collect();
    globals.sort_by_key(|&id| match module.globals[id].kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) | GlobalKind::Missing => 3,
    });
    globals
}

impl Renumbering {
    pub fn new(module: &Module) -> Self {
        Self::skipping(module, |_| false)
    }

    /// Leaves out the nodes that `skips` names, and all that only they refer to.
    pub fn skipping(module: &Module, skips: impl Fn(&Node) -> bool) -> Self {
        let mut this = Self::default();
        let globals = printed_globals(module);
        let is_unnamed = |id: &&GlobalId| matches!(module.globals[**id].name, Name::Number(_));
        this.globals = globals.iter().filter(is_unnamed).copied().zip(0..).collect();
        let insts = module.functions.iter().flat_map(|f| f.insts().map(move |id| &f[id]));
        let calls = insts.filter_map(|inst| Some(inst.op.as_call()?.attributes));
        for set in globals.iter().map(|&id| module.globals[id].attributes).chain(calls) {
            if set != AttrsId::NONE && !this.group_numbers.contains_key(&set) {
                this.group_numbers.insert(set, this.groups.len());
                this.groups.push(set);
            }
        }
        this.number_nodes(module, roots(module, &globals), skips);
        this
    }

    /// Depth first. Equal nodes that are not `distinct` are one node. One that is written inline
    /// stays so, and uses up the number that LLVM gives it.
    pub fn number_nodes<'a>(
        &mut self,
        module: &'a Module,
        mut stack: Vec<&'a Metadata>,
        skips: impl Fn(&Node) -> bool,
    ) {
        let mut uniqued: FxHashMap<&Node, u32> = FxHashMap::default();
        stack.reverse();
        while let Some(metadata) = stack.pop() {
            let written = if let Metadata::Ref(written) = *metadata { Some(written) } else { None };
            let is_numbered = written.is_some_and(|it| self.node_numbers.contains_key(&it));
            let Some(node) = module.node(metadata).filter(|node| !is_numbered && !skips(node))
            else {
                continue;
            };
            let next = self.node_count;
            let is_unique = node.distinct || node.values().next() == Some(metadata);
            let number = if is_unique { next } else { *uniqued.entry(node).or_insert(next) };
            if !is_always_inline(node) {
                self.node_count += u32::from(number == next);
                self.node_numbers.extend(written.map(|written| (written, number)));
                self.nodes.extend(written.filter(|_| number == next));
            }
            stack.extend(in_operand_order(node).into_iter().rev());
        }
    }
}

pub fn is_always_inline(node: &Node) -> bool {
    node.is("DIExpression") || node.is("DIArgList")
}

/// The fields of debug information, in the order in which LLVM stores and so numbers them.
fn in_operand_order(node: &Node) -> Vec<&Metadata> {
    const SCOPE_FIRST: [&str; 5] =
        ["DILocalVariable", "DIGlobalVariable", "DILabel", "DIImportedEntity", "DICommonBlock"];
    const ORDER: &str = "entity file scope inlinedAt var type baseType elements unit declaration \
        retainedNodes variables containingType vtableHolder templateParams thrownTypes";
    let is_scope_first = SCOPE_FIRST.iter().any(|kind| node.is(kind));
    let mut fields: Vec<_> = node.fields.iter().collect();
    fields.sort_by_key(|field| match field.label.as_deref() {
        Some("scope") if is_scope_first => 0,
        Some(label) => ORDER.split(' ').position(|it| it == label).map_or(usize::MAX, |it| it + 1),
        None => usize::MAX,
    });
    fields.into_iter().map(|field| &field.value).collect()
}

/// The metadata that something other than a node refers to.
fn roots<'a>(module: &'a Module, globals: &[GlobalId]) -> Vec<&'a Metadata> {
    let nodes = |attachments: &'a [Attachment]| {
        super::metadata::in_order(attachments).into_iter().map(|attachment| &attachment.node)
    };
    let bodies: FxHashMap<_, _> = module.functions.iter().map(|f| (f.global, f)).collect();
    let (functions, others): (Vec<GlobalId>, Vec<GlobalId>) =
        globals.iter().partition(|&&id| module.globals[id].signature().is_some());
    let mut roots: Vec<_> =
        others.iter().flat_map(|&id| nodes(&module.globals[id].metadata)).collect();
    roots.extend(module.named_metadata.iter().flat_map(|(_, operands)| operands));
    for id in functions {
        roots.extend(nodes(&module.globals[id].metadata));
        let Some(function) = bodies.get(&id) else { continue };
        for inst in function.insts().map(|id| &function[id]) {
            roots.extend(inst.op.metadata_operands().into_iter().map(|id| &function.metadata[id]));
            roots.extend(nodes(&inst.metadata));
        }
    }
    roots
}
