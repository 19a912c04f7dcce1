//! LLVM prints only the named structs that something uses, in the order in which it meets them.

use rustc_hash::FxHashSet;

use crate::print::printed_globals;
use crate::{
    Attribute, AttrsId, ConstId, Constant, Function, GlobalKind, Metadata, Module, Name, Op,
    Property, StructId, Type, TypeId, Value,
};

struct Finder<'a> {
    module: &'a Module,
    found: Vec<StructId>,
    types: FxHashSet<TypeId>,
    constants: FxHashSet<ConstId>,
    nodes: FxHashSet<u32>,
}

/// Those without a name come first, and are numbered anew.
pub fn keep_used(module: &mut Module) {
    let (types, constants, nodes) = Default::default();
    let mut finder = Finder { module, found: vec![], types, constants, nodes };
    finder.module();
    let (mut found, structs) = (finder.found, &mut module.types.structs);
    found.sort_by_key(|&id| structs[id].name.text().is_some());
    for (number, &id) in (0..).zip(&found) {
        if let Name::Number(own) = &mut structs[id].name {
            *own = number;
        }
    }
    module.printed_structs = Some(found);
}

impl<'a> Finder<'a> {
    fn module(&mut self) {
        let module = self.module;
        let mut bodies = module.functions.iter().peekable();
        for id in printed_globals(module) {
            let global = &module.globals[id];
            self.ty(global.ty);
            match &global.kind {
                GlobalKind::Variable(variable) => {
                    variable.initializer.into_iter().for_each(|it| self.constant(it))
                }
                GlobalKind::Alias(target) | GlobalKind::IFunc(target) => self.constant(*target),
                GlobalKind::Function(signature) => {
                    signature.param_attributes.iter().for_each(|&it| self.attributes(it))
                }
                GlobalKind::Missing => {}
            }
            for property in &global.properties {
                if let Property::Constant(_, value) = property {
                    self.constant(*value);
                }
            }
            bodies.next_if(|body| body.global == id).into_iter().for_each(|body| self.body(body));
        }
        module.named_metadata.iter().flat_map(|(_, all)| all).for_each(|it| self.metadata(it));
        // LLVM overlooks these, and prints text that cannot be read again.
        module.attachments().for_each(|it| self.metadata(&it.node));
    }

    fn body(&mut self, function: &'a Function) {
        for inst in function.insts().map(|id| &function[id]) {
            self.ty(inst.ty);
            inst.op
                .operands()
                .into_iter()
                .filter_map(Value::as_const)
                .for_each(|it| self.constant(it));
            inst.op
                .metadata_operands()
                .into_iter()
                .for_each(|id| self.metadata(&function.metadata[id]));
            match &inst.op {
                Op::Gep { source: ty, .. } | Op::Alloca { allocated: ty, .. } => self.ty(*ty),
                Op::LandingPad { clauses, .. } => {
                    use crate::Clause::{Catch, Filter};
                    clauses.iter().for_each(|&(Catch(it) | Filter(it))| self.constant(it));
                }
                _ => {}
            }
            if let Some(call) = inst.op.as_call() {
                self.attributes(call.attributes);
                call.args.iter().for_each(|argument| self.attributes(argument.attributes));
            }
            inst.metadata.iter().for_each(|it| self.metadata(&it.node));
        }
    }

    fn ty(&mut self, ty: TypeId) {
        let types = &self.module.types;
        let mut stack = Vec::from_iter(self.types.insert(ty).then_some(ty));
        while let Some(ty) = stack.pop() {
            let mut parts: Vec<_> = types[ty].parts().collect();
            if let Type::Named(id) = types[ty] {
                self.found.push(id);
                parts.extend(types.as_struct(ty).into_iter().flat_map(|body| &body.fields));
            }
            stack.extend(parts.into_iter().rev().filter(|&part| self.types.insert(part)));
        }
    }

    fn attributes(&mut self, set: AttrsId) {
        for attribute in &self.module.attributes[set].0 {
            if let Attribute::Type(_, ty) = attribute {
                self.ty(*ty);
            }
        }
    }

    fn constant(&mut self, id: ConstId) {
        if !self.constants.insert(id) {
            return;
        }
        let constant = &self.module.constants[id];
        self.ty(self.module.constants.type_of(id));
        if let Constant::Expr(expr) = constant
            && let Op::Gep { source, .. } = expr.op
        {
            self.ty(source);
        }
        constant.parts().into_iter().for_each(|part| self.constant(part));
    }

    fn metadata(&mut self, metadata: &'a Metadata) {
        let mut stack = vec![metadata];
        while let Some(metadata) = stack.pop() {
            match *metadata {
                Metadata::Value(Value::Const(id)) => self.constant(id),
                Metadata::Ref(number) if !self.nodes.insert(number) => {}
                _ => stack.extend(
                    self.module.node(metadata).into_iter().flat_map(|it| it.values().rev()),
                ),
            }
        }
    }
}
