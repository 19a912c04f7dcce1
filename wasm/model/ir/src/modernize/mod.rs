//! Brings a module's meaning up to LLVM 22.
//!
//! An instruction that changes keeps its id and its name; what it needs is put before it.

mod constructors;
mod debug_info;
mod declarations;
mod expressions;
mod pointees;
mod retired;
mod signatures;

use rustc_hash::FxHashMap;

pub(crate) use expressions::removed_operation;
pub use retired::expand_retired;
pub(crate) use retired::is_retired;
pub(crate) use signatures::current as current_intrinsic;

use crate::verify::are_placed;
use crate::{Dialect, Function, GlobalId, GlobalKind, Intrinsic, Module};

/// For each declaration that has gone, the one that stands for it.
pub(crate) type Successors = FxHashMap<GlobalId, Option<GlobalId>>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// Just what LLVM 22's reader does, down to the names and hints that it drops.
    Llvm,
    /// Also what LLVM no longer converts; and nothing is dropped that can stay.
    Sparing,
}

/// Gives a module of any era today's intrinsics, constants and debug records, and the current
/// dialect. A code generator or an interpreter calls it once, first.
pub fn modernize(module: &mut Module) {
    respell(module);
    give_intrinsics_their_attributes(module);
}

/// [`modernize`], but declarations keep the attributes that they were written with.
pub(crate) fn respell(module: &mut Module) -> Successors {
    pointees::spell_out(module);
    module.dialect = Dialect::Current;
    debug_info::update_nodes(module);
    constructors::add_third_field(module);
    expressions::rewrite(module, Manner::Sparing);
    for_each_function(module, |module, function| {
        for id in function.insts().collect::<Vec<_>>() {
            expand_retired(module, function, id);
        }
    });
    declarations::update(module, Manner::Sparing)
}

/// Does what LLVM 22's own reader does, and no more.
pub(crate) fn upgrade_as_llvm_does(module: &mut Module) {
    expressions::rewrite(module, Manner::Llvm);
    declarations::update(module, Manner::Llvm);
    drop_implied_qualifiers(module);
    give_intrinsics_their_attributes(module);
}

/// What only this module or its DSO can see is `dso_local` without saying so.
fn drop_implied_qualifiers(module: &mut Module) {
    for global in module.globals.values_mut() {
        let is_hidden = global.has_qualifier("hidden") || global.has_qualifier("protected");
        if global.is_local() || is_hidden && !global.has_qualifier("extern_weak") {
            global.qualifiers.retain(|word| word != "dso_local");
        }
    }
}

/// A declaration that is wrong keeps its own, for the verifier to see.
fn give_intrinsics_their_attributes(module: &mut Module) {
    for id in module.order.clone() {
        let (known, ty) =
            (module.reserved_name(id).and_then(Intrinsic::find), module.globals[id].ty);
        let Some(known) = known.filter(|known| {
            known.fits(&module.types, ty) && are_placed(module, &module.globals[id])
        }) else {
            continue;
        };
        module.globals[id].attributes = known.attributes(module);
        let mut sets = known.value_attributes(module, ty);
        if let GlobalKind::Function(signature) = &mut module.globals[id].kind {
            signature.result_attributes = sets.remove(0);
            signature.param_attributes = sets;
        }
    }
}

/// What this makes is part of reading, so it leaves no origins.
fn for_each_function(module: &mut Module, mut work: impl FnMut(&mut Module, &mut Function)) {
    for index in 0..module.functions.len() {
        module.edit(index, |module, function| {
            work(module, function);
            function.take_origins();
        });
    }
}
