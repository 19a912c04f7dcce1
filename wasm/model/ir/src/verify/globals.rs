//! Variables, aliases, comdats and the headers of functions.

use passlens_base::source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{self, List};
use super::{Checked, constants, is_listed, is_pointer, is_sized, require, scales};
use crate::{
    BlockId, ConstId, Constant, Function, Global, GlobalId, GlobalKind, Module, Name, Property,
    Signature, Type, TypeId, Value, Variable,
};

const LINKAGES: &str = "private internal available_externally linkonce linkonce_odr weak weak_odr \
    common appending extern_weak external";
const INTERPOSABLE: &str = "linkonce weak common extern_weak";
const NEVER_VARIADIC: &str = "fastcc coldcc intel_ocl_bicc ptx_kernel ptx_device";
/// A longer chain of aliases is not followed.
const LONGEST_CHAIN: usize = 128;

struct Globals<'a> {
    module: &'a Module,
    bodies: FxHashMap<GlobalId, &'a Function>,
    comdats: FxHashSet<&'a Name>,
}

pub fn faults(module: &Module) -> Vec<Diagnostic> {
    let bodies = module.functions.iter().map(|function| (function.global, function)).collect();
    let (mut comdats, mut faults) = (FxHashSet::default(), vec![]);
    for comdat in &module.comdats {
        let is_known =
            is_listed("any exactmatch largest nodeduplicate samesize", &comdat.selection);
        let checked = require(comdats.insert(&comdat.name), "a comdat is defined twice")
            .and(require(is_known, "a comdat has no such selection kind"));
        faults.extend(
            checked.err().map(|rule| Diagnostic::error(format!("{rule}: `${}`", comdat.name))),
        );
    }
    let mut layout = module.written_layout().into_iter().flat_map(|text| text.split('-'));
    let wrong = layout.find(|part| !is_valid_in_layout(part));
    faults.extend(
        wrong.map(|part| Diagnostic::error(format!("the data layout cannot have `{part}`"))),
    );
    let globals = Globals { module, bodies, comdats };
    for id in module.defined_globals() {
        let Global { name, location, .. } = &module.globals[id];
        let describe = |rule| Diagnostic::error(format!("{rule}: `@{name}`")).at(*location);
        faults.extend(globals.check(id).err().map(describe));
    }
    faults.extend(globals.block_addresses());
    faults
}

/// The reader has checked the form of the part.
fn is_valid_in_layout(part: &str) -> bool {
    let numbers: Vec<u32> = part.split(':').skip(1).filter_map(|it| it.parse().ok()).collect();
    match (part.split_at_checked(1), &numbers[..]) {
        (None, _) => false,
        (Some(("m", mode)), _) => is_listed(":e :l :m :o :x :w :a", mode),
        (Some(("i", _)), [abi, ..]) if part.starts_with("i8:") && *abi != 8 => false,
        (Some(("i" | "f" | "v" | "a", _)), [abi, preferred]) => abi <= preferred,
        (Some(("p", _)), [bits, abi, preferred, index @ ..]) => {
            abi <= preferred && index.iter().all(|index| index <= bits)
        }
        _ => true,
    }
}

fn linkage(global: &Global) -> &str {
    global.qualifiers.iter().find(|word| is_listed(LINKAGES, word)).map_or("external", |word| word)
}

impl Globals<'_> {
    fn is_declaration(&self, id: GlobalId) -> bool {
        match &self.module.globals[id].kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(_) => !self.bodies.contains_key(&id),
            _ => false,
        }
    }

    fn check(&self, id: GlobalId) -> Checked {
        let global = &self.module.globals[id];
        self.qualifiers(id, global)?;
        for property in &global.properties {
            match property {
                Property::Comdat(name) => {
                    require(self.comdats.contains(name), "its comdat is never defined")?;
                    let is_defined =
                        !self.is_declaration(id) && linkage(global) != "available_externally";
                    require(is_defined, "a declaration cannot be in a comdat")?;
                    require(
                        linkage(global) != "common",
                        "a `common` global cannot be in a comdat",
                    )?;
                }
                Property::Constant(word, value) => {
                    let is_needless = *word == "personality" && self.is_declaration(id);
                    require(!is_needless, "a declaration has no `personality`")?;
                    constants::constant(self.module, *value)?;
                }
                _ => {}
            }
        }
        match &global.kind {
            GlobalKind::Variable(variable) => self.variable(global, variable),
            GlobalKind::Function(signature) => self.function(id, global, signature),
            GlobalKind::Alias(target) => self.alias(id, global, *target),
            GlobalKind::IFunc(resolver) => self.ifunc(*resolver),
            GlobalKind::Missing => Ok(()),
        }
    }

    fn qualifiers(&self, id: GlobalId, global: &Global) -> Checked {
        let count = |list| global.qualifiers.iter().filter(|word| is_listed(list, word)).count();
        let (visibility, storage) = (count("hidden protected"), count("dllimport dllexport"));
        require(
            count(LINKAGES).max(visibility).max(storage) < 2,
            "two qualifiers contradict each other",
        )?;
        require(
            !global.is_local() || visibility + storage == 0,
            "a local global has no visibility or DLL storage",
        )?;
        let groups = [LINKAGES, "dso_local", "hidden protected", "dllimport dllexport"];
        let places = global
            .qualifiers
            .iter()
            .filter_map(|word| groups.iter().position(|it| is_listed(it, word)));
        require(places.is_sorted(), "the order is linkage, `dso_local`, visibility, DLL storage")?;
        require(count("hidden dllexport") < 2, "an exported global cannot be hidden")?;
        let (linkage, is_declaration) = (linkage(global), self.is_declaration(id));
        if global.has_qualifier("dllimport") {
            require(
                count("hidden protected dso_local") == 0,
                "an imported global is not local to its DSO",
            )?;
            let is_elsewhere = is_declaration || linkage == "available_externally";
            require(is_elsewhere, "an imported global cannot be defined here")?;
        }
        let is_variable = matches!(global.kind, GlobalKind::Variable(_));
        let fits = match linkage {
            "external" => true,
            "extern_weak" => is_declaration,
            "common" | "appending" => is_variable,
            _ => !is_declaration,
        };
        require(fits, "it cannot have this linkage")
    }

    fn variable(&self, global: &Global, variable: &Variable) -> Checked {
        let (module, types) = (self.module, &self.module.types);
        let is_abstract = matches!(
            types[global.ty],
            Type::Void
                | Type::Label
                | Type::Metadata
                | Type::Token
                | Type::X86Amx
                | Type::Function { .. }
        );
        require(!is_abstract && !scales(module, global.ty), "a global cannot have this type")?;
        let is_array = matches!(types[global.ty], Type::Array { .. });
        require(is_array || linkage(global) != "appending", "only an array can be `appending`")?;
        let Some(value) = variable.initializer else { return Ok(()) };
        require(is_sized(module, global.ty), "the type must have a size")?;
        require(
            linkage(global) != "common" || module.constants.is_zero(value) && !variable.is_constant,
            "a `common` global must start as zero, and cannot be constant",
        )?;
        constants::constant(module, value)?;
        let element = types.member(global.ty, 0).filter(|_| is_array);
        let fits = match global.name.text() {
            Some("llvm.used" | "llvm.compiler.used") => {
                let is_named = |&part: &ConstId| {
                    self.named_by(part).is_some_and(|id| module.globals[id].name.text().is_some())
                };
                element.is_some_and(|ty| is_pointer(types, ty))
                    && matches!(&module.constants[value], Constant::Aggregate(all) if all.iter().all(is_named))
            }
            Some("llvm.global_ctors" | "llvm.global_dtors") => {
                let fields =
                    element.and_then(|ty| types.as_struct(ty)).map(|body| &body.fields[..]);
                matches!(fields, Some(&[priority, function, data])
                    if priority == TypeId::I32 && is_pointer(types, function) && is_pointer(types, data))
            }
            _ => return Ok(()),
        };
        require(fits, "this list does not have the entries that LLVM expects")?;
        require(linkage(global) == "appending", "this list must be `appending`")
    }

    /// The global that a constant is the address of, behind casts and offsets.
    fn named_by(&self, id: ConstId) -> Option<GlobalId> {
        match &self.module.constants[id] {
            Constant::Global(id) => Some(*id),
            other => other.parts().into_iter().find_map(|part| self.named_by(part)),
        }
    }

    fn alias(&self, id: GlobalId, global: &Global, target: ConstId) -> Checked {
        let module = self.module;
        constants::constant(module, target)?;
        require(global.ty != TypeId::VOID, "a global cannot have this type")?;
        let is_address =
            matches!(module.constants[target], Constant::Global(_) | Constant::Expr(_));
        require(
            is_address && is_pointer(&module.types, module.constants.type_of(target)),
            "an alias must point to a global",
        )?;
        let aliasee = |&id: &GlobalId| match module.globals[id].kind {
            GlobalKind::Alias(target) => self.named_by(target),
            _ => None,
        };
        for next in std::iter::successors(aliasee(&id), aliasee).take(LONGEST_CHAIN) {
            let (own, other) = (linkage(global), &module.globals[next]);
            require(next != id, "aliases cannot form a cycle")?;
            let is_elsewhere = linkage(other) == "available_externally";
            require(
                !self.is_declaration(next) && is_elsewhere == (own == "available_externally"),
                "an alias must point to a definition",
            )?;
            require(
                !matches!(other.kind, GlobalKind::Alias(_))
                    || !is_listed(INTERPOSABLE, linkage(other)),
                "an alias cannot point to one that the linker may replace",
            )?;
        }
        Ok(())
    }

    fn ifunc(&self, resolver: ConstId) -> Checked {
        let module = self.module;
        let fits = self.named_by(resolver).is_some_and(|id| match module.globals[id].kind {
            GlobalKind::Alias(_) => true,
            _ => self
                .bodies
                .get(&id)
                .is_some_and(|it| is_pointer(&module.types, module.result_type(it))),
        });
        require(fits, "a resolver must be a defined function that returns a pointer")
    }

    fn function(&self, id: GlobalId, global: &Global, signature: &Signature) -> Checked {
        let (module, types) = (self.module, &self.module.types);
        let Some((result, params, variadic)) = types.as_function(global.ty) else { return Ok(()) };
        let params: Vec<_> =
            signature.param_attributes.iter().copied().zip(params.iter().copied()).collect();
        let list = List {
            function: global.attributes,
            result: (signature.result_attributes, result),
            params: &params,
        };
        attributes::check(module, &list)?;

        let (own, body) = (&module.attributes[global.attributes], self.bodies.get(&id));
        let is_intrinsic = module.reserved_name(id).is_some();
        let has = |word| params.iter().any(|it| module.attributes[it.0].has(word));
        require(
            !is_intrinsic || body.is_none(),
            "a name that starts with `llvm.` cannot be defined",
        )?;
        require(is_intrinsic || !has("immarg"), "`immarg` is only for intrinsics")?;
        require(
            !has("elementtype") && !own.has("builtin"),
            "`elementtype` and `builtin` are only for calls",
        )?;
        require(
            result == TypeId::VOID || !has("sret"),
            "a function with `sret` must return `void`",
        )?;
        require(
            !own.has("jumptable") || global.has_qualifier("unnamed_addr"),
            "`jumptable` needs `unnamed_addr`",
        )?;
        let is_special = |ty| matches!(types[ty], Type::Metadata | Type::Token | Type::X86Amx);
        let mut parts = types[global.ty].parts();
        require(
            !parts.any(|ty| types[ty] == Type::Label || !is_intrinsic && is_special(ty)),
            "a function cannot take or give a value of this type",
        )?;
        let convention = signature.convention.as_deref().unwrap_or("ccc");
        require(
            !variadic || !is_listed(NEVER_VARIADIC, convention),
            "this convention has no `...`",
        )?;
        let uses_parameter = |body: &&Function| {
            body.insts()
                .flat_map(|id| body[id].op.operands())
                .any(|it| matches!(it, Value::Param(_)))
        };
        require(
            !own.has("naked") || !body.is_some_and(uses_parameter),
            "a `naked` function cannot use its parameters",
        )
    }

    fn block_addresses(&self) -> Vec<Diagnostic> {
        let (mut labels, mut faults) = (FxHashMap::default(), vec![]);
        for constant in self.module.constants.all() {
            let Constant::BlockAddress { function, label } = constant else { continue };
            let known: &FxHashSet<Name> = labels.entry(*function).or_insert_with(|| {
                let blocks = self.bodies.get(function).into_iter().flat_map(|body| &body.blocks);
                let later = blocks.filter(|(id, _)| *id != BlockId::ENTRY);
                later.filter_map(|(_, block)| block.label()).collect()
            });
            if !known.contains(label) {
                let Global { name, location, .. } = &self.module.globals[*function];
                let message = format!(
                    "`blockaddress` names `%{label}`, which is no later block of `@{name}`"
                );
                faults.push(Diagnostic::error(message).at(*location));
            }
        }
        faults
    }
}
