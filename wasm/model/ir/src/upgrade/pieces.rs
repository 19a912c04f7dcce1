//! Finds the pieces that modernising has changed, and prints them anew.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::indentation;
use crate::modernize::Successors;
use crate::print::Slots;
use crate::read::{Edit, FunctionSource, SourceMap};
use crate::{Dialect, Function, GlobalId, Module, Printer, TypeId};

/// A new instruction cannot have a number, or all later ones would change.
pub fn name_new_values(module: &mut Module, source: &SourceMap) {
    for (function, source) in module.functions.iter_mut().zip(&source.functions) {
        for id in function.insts().collect::<Vec<_>>() {
            let is_anonymous =
                function[id].name.is_none() && !source.numbers.contains_key(&id.into());
            if is_anonymous && function[id].ty != TypeId::VOID {
                function[id].name = Some(function.fresh_name(function[id].op.keyword()));
            }
        }
    }
}

pub fn changed(
    text: &str,
    old: &Module,
    new: &Module,
    source: &SourceMap,
    gone: &Successors,
) -> Vec<Edit> {
    let mut edits = vec![];
    for ((before, after), source) in old.functions.iter().zip(&new.functions).zip(&source.functions)
    {
        let printers = [printer(old, before, source), printer(new, after, source)];
        if old.dialect != Dialect::Current {
            edits.extend(labels(text, after, source));
        }
        edits.extend(instructions(text, printers, after, source));
    }
    edits.extend(globals(text, [old, new], source, gone));
    for (number, span) in &source.nodes {
        let [before, after] = [old, new].map(|module| {
            Printer::in_place(module, None, Slots::default())
                .text(|p| p.node(&module.metadata[number]))
        });
        edits.extend(replacing(span, &before, after));
    }
    edits
}

fn replacing(span: &Range<usize>, before: &str, after: String) -> Option<Edit> {
    (before != after).then(|| Edit { span: span.clone(), text: after })
}

fn printer<'a>(module: &'a Module, function: &'a Function, source: &FunctionSource) -> Printer<'a> {
    let mut slots = Slots { values: source.numbers.clone(), ..Slots::default() };
    for (id, block) in &function.blocks {
        slots.blocks[id] = block.written_number.unwrap_or_default();
    }
    Printer::in_place(module, Some(function), slots)
}

fn instructions(
    text: &str,
    printers: [Printer; 2],
    after: &Function,
    source: &FunctionSource,
) -> Vec<Edit> {
    let [mut old, mut new] = printers;
    let spans: FxHashMap<_, _> = source.insts.iter().map(|(id, span)| (*id, span)).collect();
    let (mut edits, mut added) = (vec![], vec![]);
    for id in after.insts() {
        let Some(span) = spans.get(&id) else {
            added.push(new.inst_text(id));
            continue;
        };
        let indentation = indentation(text, span.start);
        let lines = added.drain(..).map(|line| format!("{line}\n{indentation}"));
        edits.extend(replacing(&(span.start..span.start), "", lines.collect()));
        edits.extend(replacing(span, &old.inst_text(id), new.inst_text(id)));
    }
    let removed = source.insts.iter().filter(|(id, _)| after.block_of(*id).is_none());
    edits.extend(removed.map(|(_, span)| Edit { span: span.clone(), text: String::new() }));
    edits
}

/// Old text shows the number of a block only in a comment, if at all.
fn labels(text: &str, function: &Function, source: &FunctionSource) -> Vec<Edit> {
    let label = |&(block, start): &(_, usize)| {
        let line = start - indentation(text, start).len();
        let number = function.blocks[block].written_number?;
        let has_own_line = text[..line].ends_with('\n');
        has_own_line.then(|| Edit { span: line..line, text: format!("{number}:\n") })
    };
    source.unlabelled.iter().filter_map(label).collect()
}

fn globals(
    text: &str,
    [old, new]: [&Module; 2],
    source: &SourceMap,
    gone: &Successors,
) -> Vec<Edit> {
    let bodies: FxHashMap<_, _> =
        new.functions.iter().map(|function| function.global).zip(0..).collect();
    let print = |module: &Module, id: GlobalId| {
        let mut printer = match bodies.get(&id) {
            Some(&index) => printer(module, &module.functions[index], &source.functions[index]),
            None => Printer::in_place(module, None, Slots::default()),
        };
        let is_function = module.globals[id].signature().is_some();
        printer.text(|printer| if is_function { printer.header(id) } else { printer.variable(id) })
    };
    let mut unwritten: FxHashSet<_> = new.globals.keys().skip(old.globals.len()).collect();
    let mut edits = vec![];
    for (id, span) in &source.globals {
        let stands_here =
            gone.get(id).map_or(Some(*id), |next| next.filter(|next| unwritten.remove(next)));
        let after = stands_here.map(|id| print(new, id)).unwrap_or_default();
        edits.extend(replacing(span, &print(old, *id), after));
    }
    let others = new.defined_globals().filter(|id| unwritten.contains(id));
    let others: String = others.map(|id| print(new, id) + "\n").collect();
    let start = if text.ends_with('\n') || others.is_empty() { "" } else { "\n" };
    edits.extend(replacing(&(text.len()..text.len()), "", format!("{start}{others}")));
    edits
}
