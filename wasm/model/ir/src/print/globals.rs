//! The module, and its global variables.

use rustc_hash::FxHashMap;

use super::slots::printed_globals;
use super::{Printer, Slots};
use crate::{
    Attribute, AttrsId, Comdat, Constant, Global, GlobalId, GlobalKind, Intrinsic, Property,
};

impl Printer<'_> {
    pub(super) fn module(&mut self) {
        let module = self.module;
        self.settings();
        self.section(|printer| {
            module.assembly.iter().for_each(|line| put!(printer, "module asm \"{line}\"\n"));
        });
        self.section(Self::struct_definitions);
        for Comdat { name, selection } in &module.comdats {
            self.section(|printer| put!(printer, "${name} = comdat {selection}\n"));
        }
        let (functions, others): (Vec<_>, Vec<_>) = printed_globals(module)
            .into_iter()
            .partition(|&id| module.globals[id].signature().is_some());
        let kind = |&id: &GlobalId| std::mem::discriminant(&module.globals[id].kind);
        for of_one_kind in others.chunk_by(|a, b| kind(a) == kind(b)) {
            self.section(|printer| {
                for &id in of_one_kind {
                    printer.variable(id);
                    printer.put("\n");
                }
            });
        }
        self.functions(&functions);
        self.section(Self::groups);
        self.section(Self::named_metadata);
        self.section(Self::numbered_metadata);
        self.section(|printer| module.summary.iter().for_each(|entry| put!(printer, "{entry}\n")));
    }

    /// Sets apart whatever `write` prints by an empty line.
    fn section(&mut self, write: impl FnOnce(&mut Self)) {
        let before = self.out.len();
        self.put_if(before > 0, "\n");
        let start = self.out.len();
        write(self);
        if self.out.len() == start {
            self.out.truncate(before);
        }
    }

    fn settings(&mut self) {
        let module = self.module;
        let settings = [
            ("source_filename", module.source_filename.as_deref()),
            ("target datalayout", module.written_layout()),
            ("target triple", module.triple()),
        ];
        for (name, value) in settings {
            value
                .into_iter()
                .filter(|it| !it.is_empty())
                .for_each(|value| put!(self, "{name} = \"{value}\"\n"));
        }
    }

    fn struct_definitions(&mut self) {
        let structs = &self.module.types.structs;
        let printed =
            self.module.printed_structs.clone().unwrap_or_else(|| structs.keys().collect());
        for named in printed.into_iter().map(|id| &structs[id]) {
            put!(self, "%{} = type ", named.name);
            match &named.body {
                Some(body) => self.struct_body(body),
                None => self.put("opaque"),
            }
            self.put("\n");
        }
    }

    fn functions(&mut self, all: &[GlobalId]) {
        let bodies: FxHashMap<_, _> = self.module.functions.iter().map(|f| (f.global, f)).collect();
        for id in all {
            self.function = bodies.get(id).copied();
            self.slots = self.function.map(Slots::new).unwrap_or_default();
            self.section(|printer| {
                printer.attribute_comment(printer.module.globals[*id].attributes);
                let name = printer.module.reserved_name(*id).filter(|_| !printer.is_old());
                printer.put_if(name.is_some_and(Intrinsic::is_unknown), "; Unknown intrinsic\n");
                match printer.function {
                    Some(function) => printer.definition(function),
                    None => printer.list(("", "\n"), [*id], Self::header),
                }
            });
        }
    }

    fn attribute_comment(&mut self, set: AttrsId) {
        let all = &self.module.attributes[set].0;
        if all.iter().any(|attribute| !matches!(attribute, Attribute::Text { .. })) {
            let text = self.text(|printer| printer.attributes(set));
            put!(self, "; Function Attrs:{}\n", text.split(" \"").next().unwrap_or(""));
        }
    }

    /// A variable, an alias or an ifunc.
    pub(crate) fn variable(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        self.global_name(id);
        self.put(" =");
        global.qualifiers.iter().for_each(|word| put!(self, " {word}"));
        match &global.kind {
            GlobalKind::Variable(variable) => {
                self.address_space(global.space);
                self.put_if(variable.externally_initialized, " externally_initialized");
                self.put(if variable.is_constant { " constant " } else { " global " });
                match variable.initializer {
                    Some(initializer) => self.typed(initializer),
                    None => self.ty(global.ty),
                }
            }
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.put(if let GlobalKind::Alias(_) = global.kind {
                    " alias "
                } else {
                    " ifunc "
                });
                self.list(("", ", "), [global.ty], Self::ty);
                if let Constant::Expr(_) = self.module.constants[*target] {
                    self.value((*target).into());
                } else {
                    self.typed(*target);
                }
            }
            GlobalKind::Function(_) | GlobalKind::Missing => {}
        }
        self.properties(global, ", ");
        self.attachments(&global.metadata, ", ");
        self.function_attributes(global.attributes);
    }

    pub(super) fn properties(&mut self, global: &Global, separator: &str) {
        let is_late = |p: &&Property| {
            matches!(p, Property::Text("gc", _) | Property::Constant(..) | Property::Unknown(_))
        };
        let (late, mut early): (Vec<_>, Vec<_>) = global.properties.iter().partition(is_late);
        early.retain(|it| !matches!(it, Property::Text(_, text) if text.is_empty()));
        early.sort_by_key(|property| match property {
            Property::Text("section", _) => 0,
            Property::Text("partition", _) => 1,
            Property::Text(..) => 2,
            Property::Flag(_) => 3,
            _ => 4,
        });
        early.into_iter().for_each(|property| self.property(global, property, separator));
        global.align.into_iter().for_each(|align| put!(self, "{separator}align {align}"));
        late.into_iter().for_each(|property| self.property(global, property, separator));
    }

    fn property(&mut self, global: &Global, property: &Property, separator: &str) {
        self.put(separator);
        match property {
            Property::Flag(word) => self.put(word),
            Property::Unknown(text) => self.put(text),
            Property::Text(word, text) => put!(self, "{word} \"{text}\""),
            Property::Constant(word, value) => {
                self.list((&format!("{word} "), ""), [*value], Self::typed)
            }
            Property::Comdat(name) if *name == global.name => self.put("comdat"),
            Property::Comdat(name) => put!(self, "comdat(${name})"),
        }
    }
}
