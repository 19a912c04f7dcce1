//! A module: everything in one file.

use std::collections::BTreeMap;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::{
    Attachment, AttributeSets, Attributes, Call, CastOp, Comdat, Constant, Constants, DataLayout,
    Function, Global, GlobalId, Metadata, Name, Node, Op, StructId, Type, TypeId, Types, Unknown,
    Value, triples,
};

/// How the input spells things, and so how the output does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Opaque pointers, printed as LLVM 22 prints.
    #[default]
    Current,
    /// `i8*`, with `undef` in masks, no `splat`, and alignments only where they were written.
    TypedPointers {
        /// Unnamed blocks are introduced by `; <label>:3`, as before LLVM 9.
        label_comments: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub dialect: Dialect,
    /// A test of LLVM 21 or before, whose CHECK lines have the alignment of a masked access as an
    /// argument. `opt` then prints it so.
    pub expects_alignment_arguments: bool,
    pub source_filename: Option<String>,
    triple: Option<String>,
    written_layout: Option<String>,
    pub(super) layout: DataLayout,
    pub assembly: Vec<String>,
    pub types: Types,
    pub(crate) named_types: FxHashMap<Name, TypeId>,
    pub constants: Constants,
    pub attributes: AttributeSets,
    pub comdats: Vec<Comdat>,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The globals that the module has, in the order of their definitions.
    pub(crate) order: Vec<GlobalId>,
    /// The intrinsics that the input calls and does not declare, by name. They are not in `order`.
    pub(crate) undeclared: Vec<GlobalId>,
    pub(crate) by_name: FxHashMap<Name, GlobalId>,
    /// The functions that have a body, in the order of the text.
    pub functions: Vec<Function>,
    pub named_metadata: Vec<(String, Vec<Metadata>)>,
    pub metadata: BTreeMap<u32, Node>,
    /// The `^0 = …` entries of a ThinLTO summary, as written.
    pub summary: Vec<String>,
    /// The input has `uselistorder` directives, which are not kept.
    pub(crate) orders_use_lists: bool,
    /// Without it, all are printed, in the order of the text.
    pub(crate) printed_structs: Option<Vec<StructId>>,
    /// What the input spells and LLVM 22 does not have, in the order of the text.
    pub unknown: Vec<Unknown>,
    pub(crate) unknown_flags: Vec<String>,
    /// The floats that the input spells as LLVM 22 cannot, by their type and bits.
    pub(crate) written_floats: FxHashMap<(TypeId, u128), String>,
}

impl Dialect {
    pub fn has_typed_pointers(self) -> bool {
        self != Self::Current
    }
}

impl Module {
    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    /// Sets the triple, as `-mtriple` does. It gives the layout if the input states none.
    pub fn set_triple(&mut self, triple: &str) {
        self.triple = Some(triple.to_owned());
        if self.written_layout.is_none() {
            let known = triples::layout_of(triple).and_then(|text| DataLayout::parse(&text).ok());
            self.layout = known.unwrap_or_else(DataLayout::guessed);
        }
    }

    /// States the layout that the triple gives, as `opt` does, where it is known.
    pub fn write_layout_of_triple(&mut self) {
        if self.written_layout.is_none() {
            let known = self.triple().and_then(triples::layout_of);
            self.written_layout = known.filter(|layout| !layout.is_empty());
        }
    }

    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// False if the layout is only a guess, for a triple whose own is not known.
    pub fn knows_layout(&self) -> bool {
        self.written_layout.is_some()
            || self.triple().is_none_or(|it| triples::layout_of(it).is_some())
    }

    /// The input's `target datalayout`.
    pub fn written_layout(&self) -> Option<&str> {
        self.written_layout.as_deref()
    }

    pub fn set_layout(&mut self, text: &str) -> Result<(), String> {
        if !text.is_empty() {
            self.layout = DataLayout::parse(text)?;
            self.written_layout = Some(text.to_owned());
        }
        Ok(())
    }

    /// Lends the module and one of its functions together, as a pass needs them.
    pub fn edit<T>(&mut self, index: usize, work: impl FnOnce(&mut Self, &mut Function) -> T) -> T {
        let mut function = std::mem::take(&mut self.functions[index]);
        self.functions[index].global = function.global;
        let result = work(self, &mut function);
        self.functions[index] = function;
        result
    }

    /// The function of this name, if it has a body. It takes a search.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// The global of this name, given without `@` or escapes.
    pub fn global(&self, name: &str) -> Option<GlobalId> {
        let text = self.by_name.get(&Name::Text(super::escape(name.as_bytes())));
        text.or_else(|| self.by_name.get(&Name::Number(name.parse().ok()?))).copied()
    }

    /// The globals, in the order of their definitions.
    pub fn defined_globals(&self) -> impl Iterator<Item = GlobalId> {
        self.order.iter().copied()
    }

    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let name = global.name.clone();
        let id = self.globals.push(global);
        self.by_name.insert(name, id);
        self.order.push(id);
        id
    }

    /// The attributes of a function: `"target-features"`, `optnone` and so on.
    pub fn attributes_of(&self, function: &Function) -> &Attributes {
        &self.attributes[self.globals[function.global].attributes]
    }

    pub fn result_type(&self, function: &Function) -> TypeId {
        let signature = self.types.as_function(self.globals[function.global].ty);
        signature.map_or(TypeId::VOID, |(result, ..)| result)
    }

    pub fn type_of(&self, function: &Function, value: Value) -> TypeId {
        match value {
            Value::Inst(id) => function[id].ty,
            Value::Param(index) => function.params[index as usize].ty,
            Value::Const(id) => self.constants.type_of(id),
            Value::Metadata(_) => TypeId::METADATA,
        }
    }

    /// A pointer, which old text spells `pointee*`.
    pub fn pointer_to(&mut self, pointee: TypeId, space: u32) -> TypeId {
        if self.dialect.has_typed_pointers() {
            self.types.pointer_to(pointee, space)
        } else {
            self.types.intern(Type::Ptr { space })
        }
    }

    /// The global that a call names, through the casts that typed pointers needed.
    pub fn callee(&self, call: &Call) -> Option<GlobalId> {
        let mut callee = call.callee;
        loop {
            match self.as_constant(callee)? {
                Constant::Global(id) => return Some(*id),
                Constant::Expr(expr) => match expr.op {
                    Op::Cast { op: CastOp::Bitcast, value } => callee = value,
                    _ => return None,
                },
                _ => return None,
            }
        }
    }

    /// The operands of every `!name = !{…}` of this name.
    pub(crate) fn named_nodes(&self, name: &str) -> impl Iterator<Item = &Metadata> {
        self.named_metadata.iter().filter(move |(own, _)| own == name).flat_map(|(_, all)| all)
    }

    /// The name and the node of each module flag.
    pub(crate) fn module_flags(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.named_nodes("llvm.module.flags").filter_map(|flag| {
            let node = self.node(flag)?;
            if let Metadata::Text(name) = node.values().nth(1)? {
                Some((&**name, node))
            } else {
                None
            }
        })
    }

    /// The attachments of all globals and instructions.
    pub(crate) fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let insts = self.functions.iter().flat_map(|it| it.insts().map(move |id| &it[id]));
        let of_globals = self.defined_globals().flat_map(|id| &self.globals[id].metadata);
        of_globals.chain(insts.flat_map(|inst| &inst.metadata))
    }

    pub(crate) fn has_debug_info(&self) -> bool {
        let is_debug = |it: &Metadata| matches!(it, Metadata::Node(node) if node.kind.is_some());
        self.metadata.values().any(|node| node.kind.is_some() || node.values().any(is_debug))
            || self.attachments().any(|it| it.kind == "dbg" || is_debug(&it.node))
            || self
                .named_metadata
                .iter()
                .any(|(name, all)| name == "llvm.dbg.cu" || all.iter().any(is_debug))
            || self.functions.iter().flat_map(|it| it.metadata.values()).any(is_debug)
    }

    /// The node that a piece of metadata is, or refers to.
    pub fn node<'a>(&'a self, metadata: &'a Metadata) -> Option<&'a Node> {
        match metadata {
            Metadata::Ref(number) => self.metadata.get(number),
            Metadata::Node(node) => Some(node),
            _ => None,
        }
    }
}
