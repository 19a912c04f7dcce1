//! What `opt -S` does to a module besides running passes.
//!
//! [`print_as_opt`] does the common part, and [`difference_from_opt`] names the rest.

mod differences;
mod masked;
mod structs;

use std::collections::BTreeMap;

pub use differences::difference_from_opt;
pub(crate) use masked::expects_alignment_arguments;
use rustc_hash::FxHashMap;

use crate::limits::MAX_NESTING;
use crate::{GlobalKind, Metadata, Module, Node, Property, escape, print, unescape};

/// `input` is the file's name, or `<stdin>`.
pub fn print_as_opt(mut module: Module, input: &str) -> String {
    module.source_filename.get_or_insert_with(|| escape(input.as_bytes()));
    if module.expects_alignment_arguments {
        masked::restore_alignment_arguments(&mut module);
    }
    if !module.dialect.has_typed_pointers() {
        module.write_layout_of_triple();
        module.summary.clear();
        split_assembly(&mut module);
        merge_named_metadata(&mut module);
        for (&number, node) in &mut module.metadata {
            let names_itself = node.values().any(|it| *it == Metadata::Ref(number));
            node.distinct |= names_itself;
        }
        number_inline_nodes(&mut module);
        merge_equal_nodes(&mut module);
        keep_used_comdats(&mut module);
        structs::keep_used(&mut module);
    }
    format!("; ModuleID = '{input}'\n{}", print(&module))
}

/// Each line of the module's assembly gets a `module asm` of its own.
fn split_assembly(module: &mut Module) {
    let mut text = vec![];
    for piece in &module.assembly {
        text.extend(unescape(piece));
        text.extend(text.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
    }
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    module.assembly = lines.map(|line| escape(&line[..line.len() - 1])).collect();
}

fn merge_named_metadata(module: &mut Module) {
    let mut positions = FxHashMap::default();
    for (name, operands) in std::mem::take(&mut module.named_metadata) {
        let all = &mut module.named_metadata;
        let at = *positions.entry(name.clone()).or_insert(all.len());
        all.extend((at == all.len()).then_some((name, vec![])));
        all[at].1.extend(operands);
    }
}

/// `!{!{}}` becomes two numbered nodes.
fn number_inline_nodes(module: &mut Module) {
    fn hoist(metadata: &mut Metadata, nodes: &mut BTreeMap<u32, Node>, next: &mut u32) {
        let Metadata::Node(node) = metadata else { return };
        node.fields.iter_mut().for_each(|field| hoist(&mut field.value, nodes, next));
        if !print::is_always_inline(node) && !node.has_local_value() && *next < u32::MAX {
            nodes.insert(*next, (**node).clone());
            *metadata = Metadata::Ref(*next);
            *next += 1;
        }
    }
    let mut next = module.metadata.keys().next_back().map_or(0, |last| last.saturating_add(1));
    let mut nodes = BTreeMap::new();
    let mut visit = |metadata: &mut Metadata| hoist(metadata, &mut nodes, &mut next);
    module.metadata.values_mut().flat_map(|it| &mut it.fields).for_each(|it| visit(&mut it.value));
    module.globals.values_mut().flat_map(|it| &mut it.metadata).for_each(|it| visit(&mut it.node));
    module.named_metadata.iter_mut().flat_map(|(_, all)| all).for_each(&mut visit);
    for function in &mut module.functions {
        function.metadata.values_mut().for_each(&mut visit);
        for id in function.insts().collect::<Vec<_>>() {
            function[id].metadata.iter_mut().for_each(|it| visit(&mut it.node));
        }
    }
    module.metadata.append(&mut nodes);
}

/// The printer takes equal nodes for one. This makes those equal that refer to equal ones.
fn merge_equal_nodes(module: &mut Module) {
    for _ in 0..MAX_NESTING {
        let mut first = FxHashMap::default();
        let uniqued = module.metadata.iter().filter(|(_, node)| !node.distinct);
        let firsts = uniqued.map(|(&number, node)| (number, *first.entry(node).or_insert(number)));
        let merged: FxHashMap<u32, u32> =
            firsts.filter(|(number, first)| number != first).collect();
        let mut has_changed = false;
        for field in module.metadata.values_mut().flat_map(|node| &mut node.fields) {
            if let Metadata::Ref(number) = &mut field.value
                && let Some(&first) = merged.get(number)
            {
                (*number, has_changed) = (first, true);
            }
        }
        if !has_changed {
            return;
        }
    }
}

/// In the order of their first use, by functions and then by variables.
fn keep_used_comdats(module: &mut Module) {
    let all = std::mem::take(&mut module.comdats);
    let mut unused: FxHashMap<_, _> = all.into_iter().map(|it| (it.name.clone(), it)).collect();
    let mut users: Vec<_> = module.defined_globals().map(|id| &module.globals[id]).collect();
    users.sort_by_key(|global| !matches!(global.kind, GlobalKind::Function(_)));
    let used = users.iter().flat_map(|global| &global.properties).filter_map(|it| match it {
        Property::Comdat(name) => unused.remove(name),
        _ => None,
    });
    module.comdats = used.collect();
}
