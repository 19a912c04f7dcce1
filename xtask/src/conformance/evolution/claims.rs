//! What we and LLVM say of each value and each loop of a function.

use std::collections::HashMap;

use passlens_analysis::{Evolution, IrLoops, LoopId, Range};
use passlens_ir::{Function, Module, Printer, Value};

use super::formula::Formula;

pub enum Subject {
    Value { range: Range, multiple: u64 },
    Loop { id: LoopId, most_backedges: Option<u64>, multiple: u64 },
}

pub struct Claim {
    /// Of the value, or of the loop's header.
    pub name: String,
    pub subject: Subject,
    pub ours: Option<Formula>,
    pub llvms: Option<Formula>,
    pub is_as_llvm_writes: bool,
    /// Of our formula, and of LLVM's.
    pub bits: [u32; 2],
}

impl Claim {
    fn new(
        name: String,
        subject: Subject,
        [ours, llvms]: [Option<Formula>; 2],
        bits: [u32; 2],
    ) -> Self {
        let both = ours.as_ref().zip(llvms.as_ref());
        let is_as_llvm_writes = both.is_some_and(|(ours, llvms)| ours.plain() == llvms.plain());
        Self { name, subject, ours, llvms, is_as_llvm_writes, bits }
    }
}

pub struct Claims {
    pub list: Vec<Claim>,
    pub loops: IrLoops,
    /// For each block, the claims of its values and of the loops that it is an exit of.
    pub due: Vec<Vec<usize>>,
}

/// `report` is what `opt` prints for the function.
pub fn of(module: &Module, function: &Function, report: &str) -> Claims {
    let loops = IrLoops::new(function);
    let (mut evolution, mut printer) =
        (Evolution::new(module, function, &loops), Printer::new(module, function));
    let (printed, pointer_bits) = (by_name(report), module.layout().pointer_bits(0));
    let parse = |text: &str| Formula::parse(text, pointer_bits);
    let (mut list, mut widths) = (vec![], HashMap::new());
    let mut due = vec![vec![]; function.blocks.len()];
    let params = (0..function.params.len() as u32).map(Value::Param);
    for value in params.chain(function.insts().map(Value::Inst)) {
        let Some(expr) = evolution.of(value) else { continue };
        let (name, bits) = (printer.value_text(value), evolution.bits(expr));
        widths.insert(name.clone(), bits);
        let Some(block) = evolution.block_of(value) else { continue };
        due[block.node().index()].push(list.len());
        let subject =
            Subject::Value { range: evolution.range(expr), multiple: evolution.multiple(expr) };
        let ours = parse(&evolution.text(expr, &mut printer));
        let llvms = printed.get(&*name).and_then(|text| parse(text));
        list.push(Claim::new(name, subject, [ours, llvms], [bits; 2]));
    }
    for id in loops.iter() {
        let (name, count) = (printer.block_text(loops.header(id)), evolution.trip_count(id));
        loops.exits(id).into_iter().for_each(|exit| due[exit.node().index()].push(list.len()));
        let subject = Subject::Loop {
            id,
            most_backedges: count.most_backedges,
            multiple: evolution.trip_multiple(id),
        };
        let ours = count.backedges.ok().and_then(|it| parse(&evolution.text(it, &mut printer)));
        let text = printed.get(&*name).copied().unwrap_or("");
        let typed = text.strip_prefix('i').and_then(|text| text.split_once(' '));
        let llvms = parse(typed.map_or(text, |(_, number)| number));
        let of_name = |name: &str| widths.get(name).copied().or(Some(pointer_bits));
        let llvms_bits = typed
            .and_then(|(bits, _)| bits.parse().ok())
            .or_else(|| llvms.as_ref()?.bits(&of_name));
        let our_bits = count.backedges.map_or(64, |it| evolution.bits(it));
        let bits = [our_bits, llvms_bits.unwrap_or(our_bits)];
        list.push(Claim::new(name, subject, [ours, llvms.filter(|_| bits[1] <= 64)], bits));
    }
    drop(evolution);
    Claims { list, loops, due }
}

/// The text from each value's expression on, and each loop's count by the name of its header.
fn by_name(report: &str) -> HashMap<&str, &str> {
    let (mut all, mut defined) = (HashMap::new(), "");
    for line in report.lines() {
        if let Some(expression) = line.strip_prefix("  -->  ") {
            all.insert(defined, expression);
        } else if let Some((header, rest)) =
            line.strip_prefix("Loop ").and_then(|it| it.split_once(": "))
        {
            let rest = rest.trim_start_matches("<multiple exits> ");
            all.extend(rest.strip_prefix("backedge-taken count is ").map(|count| (header, count)));
        } else if let Some((name, _)) = line.trim_start().split_once(" = ") {
            defined = name;
        }
    }
    all
}
