//! The module at the top of a MIR file, whose machine functions refer to its metadata.

use rustc_hash::FxHashMap;

use super::slots::is_always_inline;
use super::{Printer, Renumbering};
use crate::{Metadata, Module};

/// `llc` drops debug information that does not state its version.
fn has_debug_version(module: &Module) -> bool {
    module.module_flags().any(|(name, _)| name == "Debug Info Version")
}

/// The module, and how `llc` spells each `!N` of the input in a machine function.
///
/// Nodes that the module does not use stay too, after the others, so the output can be read again.
pub fn print_embedded(module: &Module) -> (String, FxHashMap<u32, String>) {
    let keeps_debug_info = has_debug_version(module);
    let mut numbers =
        Renumbering::skipping(module, |node| node.kind.is_some() && !keeps_debug_info);
    let used = numbers.node_numbers.clone();
    let all: Vec<_> = module.metadata.keys().map(|&written| Metadata::Ref(written)).collect();
    numbers.number_nodes(module, all.iter().collect(), |_| false);

    let mut printer = Printer::outside_functions(module);
    printer.renumbering = Some(numbers);
    let spellings = module.metadata.iter().map(|(&written, node)| {
        let is_loose_location = node.is("DILocation") && !used.contains_key(&written);
        let text = printer.text(|printer| match is_loose_location || is_always_inline(node) {
            true => printer.node(node),
            false => printer.metadata(&Metadata::Ref(written)),
        });
        (written, text.trim_start_matches("distinct ").to_owned())
    });
    let spellings = spellings.collect();
    printer.module();
    (printer.out, spellings)
}
